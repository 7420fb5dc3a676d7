/* Python: its tracebacks, its modules and its virtual environments. */
#include "lang/language.h"

#include <sys/wait.h>

#define HEADER "Traceback (most recent call last):\n"
#define TRACEBACK "Traceback \\(most recent call last\\):\\n(?:  .*\\n)*+.*\\n"
#define CAUSED "\nThe above exception was the direct cause of the following exception:\n\n"
#define HANDLED "\nDuring handling of the above exception, another exception occurred:\n\n"

static const KnownNames names = {
    .interpreters = "python pypy ",
    .loaded_extensions = "py ",
    .value_options = "-W -X ",
    .public_extensions = "py pyc ",
    .package_folders = "site-packages dist-packages ",
    .library_paths = "/lib/python ",
    .environment_marks = "pyvenv.cfg ",
};

static GMatchInfo *find_headline(const char *traceback) {
    static GRegex *headline;
    return report_search(&headline, "", "^([A-Za-z_][\\w.<>]*)(?:: (.*))?$", traceback);
}

/* Puts the traceback's frames before those that the failure has, and returns the source line of the
 * innermost. */
static char *read_stack(const char *traceback, const GMatchInfo *headline, Failure *failure) {
    static GRegex *line;
    g_autofree char *own = g_strndup(traceback, (gsize)(report_rest(headline) - traceback));
    g_autoptr(GMatchInfo) match = report_search(
        &line, "  File ", "^  File \"(.*)\", line (\\d+)(?:, in (.*))?$(?:\\n    (.*))?", own);
    char *source = NULL;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        report_add_frame(failure, report_group(match, 3), report_group(match, 1),
                         report_number(match, 2));
        /* Python prints the innermost last. */
        g_ptr_array_insert(failure->frames, 0,
                           g_ptr_array_steal_index(failure->frames, failure->frames->len - 1));
        string_replace(&source, report_group(match, 4));
    }
    return source;
}

/* The condition of an `assert` without its message or comment, or the call of one of unittest's
 * checks. NULL if the line is neither, or only the start of one. */
static char *expression_of(const char *source) {
    static GRegex *statement;
    g_autoptr(GMatchInfo) match = report_search(
        &statement, "assert",
        "(?(DEFINE)(?<text>\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+')"
        "(?<nest>[(\\[{](?:[^][(){}\"']|(?&text)|(?&nest))*+[])}]))"
        "(?|(?:\\A|[:;] *)assert\\b *((?:[^][(){}\"',#;]|(?&text)|(?&nest))++)(?![(\\[{])|"
        "\\A(self\\.assert\\w+(?&nest)))",
        source);
    return match ? g_strstrip(g_match_info_fetch(match, 3)) : NULL;
}

static bool follows(const char *text, const char *start, const char *words) {
    return (size_t)(start - text) > strlen(words) && g_str_has_prefix(start - strlen(words), words);
}

/* The traceback of the exception that the one at `start` wraps, or NULL. `source` is the line that
 * raised it. A handler that fails without a `raise` has a bug of its own. */
static const char *cause_of(const char *text, const char *start, const char *source) {
    bool wraps = follows(text, start, CAUSED) ||
                 (follows(text, start, HANDLED) && source && g_str_has_prefix(source, "raise "));
    return wraps ? g_strrstr_len(text, start - text, HEADER) : NULL;
}

static char *line_before(const char *text, const char *start) {
    const char *newline = start > text ? g_strrstr_len(text, start - text - 1, "\n") : NULL;
    const char *first = newline ? newline + 1 : text;
    return g_strndup(first, (gsize)(start - first));
}

/* Passes over the exceptions that Python has ignored, such as those of `__del__`. Only the end of
 * stderr is kept, so the traceback of a long recursion may have lost its header. */
static const char *last_traceback(const char *text) {
    const char *start = g_strrstr(text, HEADER);
    if (!start)
        return strstr(text, "\nRecursionError: ") ? strstr(text, "\n  File \"") : NULL;
    for (; start; start = g_strrstr_len(text, start - text, HEADER)) {
        g_autofree char *before = line_before(text, start);
        if (!g_str_has_prefix(before, "Exception ignored"))
            break;
    }
    return start;
}

/* Whether the exception has ended the process, and was not only logged. Its traceback then starts
 * at the top of a module or a thread, and not in a function that caught it. At the top of a module,
 * it was logged if a log's line comes before it and more output after. */
static bool has_ended_process(const char *text, const char *start, const Failure *failure) {
    static GRegex *top;
    static GRegex *logged;
    g_autofree char *before = line_before(text, start);
    g_autoptr(GMatchInfo) headline = find_headline(start);
    const char *rest = headline ? report_rest(headline) : "";
    bool is_followed = rest[strspn(rest, "\n")] && !g_str_has_prefix(rest, "\nException ignored");
    bool is_member = strstr(text, "Exception Group " HEADER);
    return (failure->status == W_EXITCODE(1, 0) || failure->status == W_EXITCODE(120, 0)) &&
           (is_member || !g_str_has_prefix(start, HEADER) ||
            text_matches(&top,
                         "\\A.*\\n  File .*, in (?:<module>|_run_module_as_main|_bootstrap\\w*)$",
                         start)) &&
           !(is_followed && text_matches(&logged, "\\b(?:ERROR|WARNING|CRITICAL)\\b", before));
}

/* The fault lies with the deepest cause of the last exception. */
static bool read_tracebacks(const char *text, Failure *failure) {
    g_autofree char *source = NULL;
    const char *last = last_traceback(text);
    if (!last || (failure->tests->len == 0 && !has_ended_process(text, last, failure)))
        return false;
    for (const char *start = last; start; start = cause_of(text, start, source)) {
        g_autoptr(GMatchInfo) match = find_headline(start);
        if (!match)
            break;
        /* A cause's stack ends in the function that caught it. */
        if (failure->frames->len > 0)
            g_ptr_array_remove_index(failure->frames, 0);
        string_replace(&failure->title, report_group(match, 1));
        string_replace(&failure->detail, report_group(match, 2));
        string_replace(&source, read_stack(start, match, failure));
    }
    if (!failure->title)
        return false;
    failure->kind = strcmp(failure->title, "AssertionError") == 0 ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "RecursionError") == 0;
    char *expression = failure->kind == KIND_ASSERTION && source ? expression_of(source) : NULL;
    if (expression)
        string_replace(&failure->title, expression);
    if (failure->frames->len > REPORT_MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, REPORT_MAX_FRAMES);
    return true;
}

/* Python draws boxes around the members of an exception group, which are removed first. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *margin;
    g_autofree char *plain =
        strstr(text, "Exception Group " HEADER)
            ? g_regex_replace_literal(text_pattern(&margin, "^ +\\| ?"), text, -1, 0, "", 0, NULL)
            : NULL;
    return read_tracebacks(plain ? plain : text, failure);
}

static bool is_runtime_file(const char *path) {
    return strstr(path, "/__pycache__") || strstr(path, "/.pytest_cache") ||
           path_has_extension(path, "pyc ");
}

/* The cache of a/b.py is a/__pycache__/b.TAG.pyc. */
static char *source_of_cache(const char *path) {
    const char *folder = g_strrstr(path, "/__pycache__/");
    const char *name = path_name(path);
    return folder && path_has_extension(path, "pyc ")
               ? g_strdup_printf("%.*s/%.*s.py", (int)(folder - path), path,
                                 (int)strcspn(name, "."), name)
               : NULL;
}

/* The header is a magic number, flags that are 0 unless a hash is used, and the source's time and
 * size. A cache also holds the source's path, which it puts into stacks. */
static bool redate_cache(GByteArray *cache, const char *path, const Stamp *source, int64_t time) {
    guint32 header[4];
    if (cache->len < sizeof header || !memmem(cache->data, cache->len, path, strlen(path)))
        return false;
    memcpy(header, cache->data, sizeof header);
    if (header[1] != 0 || GUINT32_FROM_LE(header[2]) != (guint32)(source->mtime / NS_PER_S) ||
        GUINT32_FROM_LE(header[3]) != source->size)
        return false;
    header[2] = GUINT32_TO_LE((guint32)(time / NS_PER_S));
    memcpy(cache->data, header, sizeof header);
    return true;
}

static const ModuleCache module_cache = {"__pycache__", source_of_cache, redate_cache};

/* Python looks for a module in a folder's listing and never tries to open a missing one. So only
 * its message tells which file it wanted. */
static GStrv missing_module_files(const Failure *failure) {
    const char *quoted = failure->detail ? str_after(failure->detail, "No module named '") : NULL;
    if (!quoted)
        return NULL;
    g_autofree char *name = g_strdelimit(g_strndup(quoted, strcspn(quoted, "'")), ".", '/');
    GStrv files = g_new0(char *, 3);
    files[0] = g_strconcat(name, ".py", NULL);
    files[1] = g_strconcat(name, "/__init__.py", NULL);
    return files;
}

const Language python_language = {
    .name = "python",
    .names = &names,
    .package_stores = "HOME/.local/lib VIRTUAL_ENV ",
    .missing_name = PATTERN("", "(?:no attribute|import name|module named|\\bname|keyword "
                                "argument|not have the attribute) '(?:[\\w.]*\\.)?(\\w+)'"),
    .missing_dependency = PATTERN("No module named", "No module named '?([\\w.]+)"),
    .extensions = "py ",
    .is_runtime_file = is_runtime_file,
    .manager_folders = "HOME/.pyenv HOME/.local/share/uv PYENV_ROOT ",
    .store_names = "uv ",
    .read_report = read_report,
    .ignored_errors = PATTERN("Exception ignored", "^Exception ignored.*\\n(?:" TRACEBACK ")?"),
    .logged_errors = PATTERN(HEADER, "\\A(?s:.*)^" TRACEBACK "(?=\\S)"),
    .syntax_error = PATTERN("Error: ", "^  File \"[^<\\n].*\", line \\d+\\n(?:    .*\\n)*"
                                       "(?:Syntax|Indentation|Tab)Error: .*\\n\\z"),
    .child_error = PATTERN("CalledProcessError", "CalledProcessError"),
    .missing_module_files = missing_module_files,
    .top_level_names = "<module> ",
    .marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS, {MARK_LONG_STRING, "'''", "'''"},
                   {MARK_LONG_STRING, "\"\"\"", "\"\"\""}),
    .stop_statement = "__import__('os')._exit(86)",
    .rewrites = REWRITES(
        {REWRITE_CATCH_ALL,
         "\\bexcept(?: *| [^:\\n]*\\b(?:Base)?Exception\\b[^:\\n]*):", "except ():", NULL},
        {REWRITE_CATCH_ALL, "\\bsuppress\\([^()\\n]*\\b(?:Base)?Exception\\b[^()\\n]*\\)",
         "suppress()", NULL},
        {REWRITE_CATCH_ALL, "\\b(finally:\\s+)(?:return\\b.*|break|continue)", "\\1pass", NULL},
        {REWRITE_CATCH_ALL, "\\.excepthook(?= *=[^=])", ".afid_hook", NULL},
        {REWRITE_HANDLER, "\\bexcept\\b[^:\\n]*:", "except ():", NULL},
        {REWRITE_HANDLER, "\\bsuppress\\([^()\\n]*\\)", "suppress()", NULL}),
    .keywords = "False None True and as assert async await class def elif else except finally for "
                "from if import in lambda not or pass raise return self try while with yield ",
    .exit_statement = "(?:sys|os)\\._?exit *\\(|raise SystemExit\\b",
    .has_indented_blocks = true,
    .module_cache_extensions = "pyc ",
    .module_cache = &module_cache,
    .runs_modules = true,
};
