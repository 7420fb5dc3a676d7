/* The table of languages. ROW(name) stands for `name_language` in name.c of this folder.
 *
 * Add new rows at the end. The order decides which language is asked first to read a report, and
 * so stored signatures depend on it. */
ROW(c)
ROW(cxx)
ROW(rust)
ROW(go)
ROW(java)
ROW(shell)
ROW(python)
ROW(javascript)
ROW(ruby)
ROW(perl)
ROW(assembly)
ROW(fortran)
