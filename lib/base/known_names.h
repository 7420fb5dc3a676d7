/* The names of each language's programs and files, for code that may use libc alone.
 *
 * The wrapper and the preload library must recognise compilers, interpreters and scripts, but
 * cannot link lib/lang. So each file in lib/lang/languages and lib/lang/frameworks states its names
 * as `static const KnownNames names = {...};`, and cmake/known_names.cmake copies those
 * initializers into the array `known_names`. They may therefore hold only literals.
 *
 * Every string is a word list (base/str.h), or NULL for an empty one. Extensions have no dot. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    /* Programs, by name without version or target. ToolRole in tools.h explains the roles. */
    const char *compilers;
    const char *system_compilers; /* short names such as cc, which count only where installed */
    const char *drivers;
    const char *packers;
    const char *build_systems;
    const char *debuggers;
    const char *commands; /* other programs that build or test, which the shell hook wraps */

    /* The interpreter, if the language has one. */
    const char *interpreters;      /* without version: "python " covers python3.11 */
    const char *loaded_extensions; /* of its modules; see Language.loads_by_plain_open */
    const char *value_options;     /* its options that take the next argument as their value */
    bool starts_by_class;          /* its first argument does not name a script */
    bool is_shell;
    const char *compiler_scripts; /* endings of the paths of its scripts that are compilers */

    /* Files. */
    const char *binary_extensions; /* of what the compiler writes */
    const char *header_extensions;
    const char *public_extensions; /* of code, which is stored even in a folder such as secrets/ */
    const char *project_files;     /* that describe a project to its build tool */

    /* Installed libraries, which are not the project's code. */
    const char *package_folders;     /* names of folders that hold packages */
    const char *own_package_folders; /* the same, but the name is also a common word */
    const char *library_paths;       /* parts of the path of the standard library */
    const char *environment_marks;   /* files at the top of a virtual environment */

    /* A driver's own files. */
    const char *helper_paths;        /* parts of the paths of the tools that it starts to build */
    const char *cache_paths;         /* parts of the paths of its caches and settings */
    const char *cache_entry_endings; /* what follows a SHA-256 in the name of a cached file */

    /* Owners of ELF notes that mark a program which makes system calls without libc. */
    const char *elf_notes;
} KnownNames;

/* First the languages, in the order of their table, and then the test frameworks. */
extern const KnownNames known_names[];
extern const size_t known_names_count;

/* The first row whose list `member` has the word, or NULL. */
#define NAMES_WITH_WORD(member, word, length)                                                      \
    known_names_with_word(offsetof(KnownNames, member), word, length)
const KnownNames *known_names_with_word(size_t member, const char *word, size_t length);

/* The place in the text where a word of any row's list `member` occurs, or NULL. */
#define NAMES_FIND_IN(member, text) known_names_find_in(offsetof(KnownNames, member), text)
const char *known_names_find_in(size_t member, const char *text);
