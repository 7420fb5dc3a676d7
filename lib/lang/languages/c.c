/* C, and the calls of gcc and clang, which C++ shares. */
#include "base/sandbox_paths.h"
#include "lang/language.h"

#include <fnmatch.h>

#define WRAP(hook) ",--wrap=__sanitizer_cov_trace_" #hook
#define WRAP_SIZES(hook) WRAP(hook##1) WRAP(hook##2) WRAP(hook##4) WRAP(hook##8)
#define WRAP_COMPARISONS                                                                           \
    "-Wl" WRAP_SIZES(cmp) WRAP_SIZES(const_cmp) WRAP(cmpf) WRAP(cmpd) WRAP(switch)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The groups are the expression, the file, the function and the line. */
#define MUSL_ASSERTION "Assertion failed: (.*) \\((.+): (\\S+): (\\d+)\\)$"
/* A quotation mark, or how it is spelled in ASCII. One that is not in UTF-8 has become U+FFFD. */
#define QUOTE "(?:[`'\"«»„“”‘’『』\\x{fffd}]|<<|>>|,,)"
/* glibc translates its message, but each translation starts with the place, quotes the expression
 * and ends with a full stop. The mark in "l'assertion" is no quote. */
#define TRANSLATED_ASSERTION                                                                       \
    "\\.\\w+\\h?:\\d+\\h?[:：].*?: [^:\\n]*?(?<![A-Za-z])" QUOTE "\\h?(.*\\H)\\h?" QUOTE           \
    "(?![A-Za-z]).*[.。]\\n\\z"

static const KnownNames names = {
    .compilers = "gcc clang ",
    .system_compilers = "cc tcc ",
    .binary_extensions = "gch pch ",
    .header_extensions = "h inc ",
    .public_extensions = "c h inc def y l ",
};

/* Profiles for gcov and llvm-cov. */
static bool is_runtime_file(const char *path) {
    return path_has_extension(path, "gcda profraw ");
}

/* Reads a failed assertion as glibc, libstdc++, GLib and musl word it. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *message;
    g_autoptr(GMatchInfo) match = report_search(
        &message, "ssertion ",
        "Assertion [`'](.*)' failed\\.$|: assertion failed:? \\((.*?)\\)(?:: .*)?$|" MUSL_ASSERTION,
        text);
    if (!match || !report_has_aborted(failure))
        return false;
    failure->kind = KIND_ASSERTION;
    for (int group = 1; !failure->title && group <= 3; group++)
        failure->title = report_group(match, group);
    return true;
}

/* Whether a function on the stack starts with `prefix`. */
static bool has_function(const Failure *failure, const char *prefix) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->function && g_str_has_prefix(frame->function, prefix))
            return true;
    return false;
}

/* A program's own message may look like such a translation, so the stack has to agree, unless it
 * has no names. */
static void read_translated_assertion(Failure *failure) {
    static GRegex *message;
    g_autoptr(GMatchInfo) match =
        has_function(failure, "__assert_fail") || !has_function(failure, "")
            ? report_search(&message, "", TRANSLATED_ASSERTION, failure->errors)
            : NULL;
    if (!match)
        return;
    failure->kind = KIND_ASSERTION;
    failure->title = report_group(match, 1);
}

/* musl has no tables for unwinding, so the stack may end before the function that asserted. */
static void add_asserting_frame(Failure *failure) {
    static GRegex *message;
    g_autoptr(GMatchInfo) match =
        report_search(&message, "Assertion failed: ", MUSL_ASSERTION, failure->errors);
    g_autofree char *function = match ? report_group(match, 3) : NULL;
    FOR_EACH (const Frame, frame, failure->frames)
        if (g_strcmp0(frame->function, function) == 0)
            return;
    if (function)
        report_add_frame(failure, g_steal_pointer(&function), report_group(match, 2),
                         report_number(match, 4));
}

static void read_with_stack(Failure *failure) {
    if (!failure->errors || !report_has_aborted(failure))
        return;
    if (failure->kind == KIND_SIGNAL)
        read_translated_assertion(failure);
    else if (failure->kind == KIND_ASSERTION)
        add_asserting_frame(failure);
}

/* The name of a header counts as part of its #include, not as a string. */
static size_t directive_length(const char *text, size_t size) {
    if (*text != '#')
        return 0;
    size_t length = 1;
    while (length < size && g_ascii_islower(text[length]))
        length++;
    size_t start = strlen("#include \"");
    if (size < start || memcmp(text, "#include \"", start) != 0)
        return word_list_has("include define undef if ifdef ifndef elif else endif pragma ",
                             text + 1, length - 1)
                   ? length
                   : 0;
    for (length = start; length < size && text[length] != '\n';)
        if (text[length++] == '"')
            break;
    return length;
}

static void remove_words(GPtrArray *words, const char *const *patterns) {
    for (; *patterns; patterns++)
        for (guint i = words->len; i-- > 1;)
            if (fnmatch(*patterns, words->pdata[i], 0) == 0)
                g_ptr_array_remove_index(words, i);
}

static void add_words(GPtrArray *words, const char *const *more) {
    for (; *more; more++)
        g_ptr_array_add(words, (char *)*more);
}

static void add_coverage(bool is_clang, Instrumentation instrumentation, GPtrArray *words) {
    remove_words(words, WORDS("-f*-prefix-map=*", "-flto*"));
    add_words(words, WORDS("-g", "-w", "-Wl,--build-id," SANDBOX_COUNTER));
    /* With -fsanitize-coverage, clang would link a runtime of its own, which catches signals. */
    add_words(words, is_clang ? WORDS("-Qunused-arguments", "-Xclang", "-fsanitize-coverage-type=2",
                                      "-Xclang", "-fsanitize-coverage-trace-pc", "-Xclang",
                                      "-fsanitize-coverage-no-prune")
                              : WORDS("-fsanitize-coverage=trace-pc"));
    if (instrumentation != INSTRUMENT_COMPARISONS)
        return;
    add_words(words, WORDS("-O0", WRAP_COMPARISONS));
    add_words(words, is_clang ? WORDS("-Xclang", "-fsanitize-coverage-trace-cmp")
                              : WORDS("-fsanitize-coverage=trace-cmp"));
}

/* Removes the options that strip, also from a list such as -Wl,-O1,-s. */
static void keep_symbols(GPtrArray *words) {
    static GRegex *option;
    for (guint i = words->len; i-- > 1;) {
        const char *word = words->pdata[i];
        if (g_str_has_prefix(word, "-Wl,") && g_utf8_validate(word, -1, NULL)) {
            g_autofree char *list = g_strdup(word);
            report_rewrite(&list, &option, ",(?:-[sS]|--?strip-(?:all|debug))(?=,|\\z)", "");
            if (strcmp(list, word) != 0)
                words->pdata[i] = (char *)g_intern_string(list);
        } else if (strcmp(words->pdata[i - 1], "-Xlinker") == 0 &&
                   (strcmp(word, "-s") == 0 || strcmp(word, "--strip-all") == 0)) {
            g_ptr_array_remove_range(words, --i, 2);
        }
    }
    remove_words(words, WORDS("-s", "-Wl"));
}

static void adapt_call(const char *tool, Instrumentation instrumentation, GPtrArray *words) {
    keep_symbols(words);
    if (instrumentation == INSTRUMENT_ADDRESSES) {
        remove_words(words, WORDS("-static"));
        add_words(words, WORDS("-fsanitize=address", "-fsanitize-recover=address", "-g", "-w"));
    } else if (instrumentation != INSTRUMENT_NOTHING) {
        add_coverage(strstr(path_name(tool), "clang") != NULL, instrumentation, words);
    }
}

static bool has_sanitizer(const GPtrArray *words) {
    FOR_EACH (const char, word, words)
        if (g_str_has_prefix(word, "-fsanitize=") &&
            (strstr(word, "address") || strstr(word, "thread") || strstr(word, "memory")))
            return true;
    return false;
}

const Language c_language = {
    .name = "c",
    .names = &names,
    .missing_dependency =
        PATTERN("", "(?|\\d: fatal error: (\\S+): No such file|fatal error: '(\\S+)' "
                    "file not found|cannot find (-l[^\\s:]+))"),
    .extensions = "c ",
    .compiled_extensions = "c m ",
    .unit_extensions = "c ",
    .archive_extensions = "a ",
    .is_runtime_file = is_runtime_file,
    .read_report = read_report,
    .read_with_stack = read_with_stack,
    .main_functions = "main ",
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS),
    .needs_semicolons = true,
    .stop_statement = "__builtin_trap();",
    .rewrites = REWRITES(
        {REWRITE_SWITCH,
         "^[ \\t]*#[ \\t]*(?:define[ \\t]+(?:NDEBUG|assert)|undef[ \\t]+assert)\\b.*", "", NULL},
        {REWRITE_SWITCH,
         "\\b_*(?:no_sanitize\\w*|no_address_safety_analysis|disable_sanitizer_instrumentation)\\b"
         "(?: *\\([^()\\n]*\\))?",
         "unused", NULL},
        {REWRITE_QUICK_EXIT, "\\b(?:_[eE]xit|quick_exit)(?= *\\()", "exit", NULL},
        {REWRITE_SWITCH, "\\b__\\w+san_(?:default_\\w+|is_turned_off)\\b", "afid\\0", NULL},
        {REWRITE_SWITCH,
         "(?<!void "
         ")\\b(?:__lsan_(?:disable|ignore_object)|__asan_unpoison_\\w+|ASAN_UNPOISON_\\w+) *"
         "\\([^;\\n]*\\)(?= *;)",
         "(void)0", NULL}),
    .keywords = "NULL auto bool break case char const continue default do double else enum extern "
                "false float for goto if inline int long return short signed sizeof static struct "
                "switch true typedef union unsigned void volatile while ",
    .directive_length = directive_length,
    .flag_prefixes = "-D -U -O -f -m -std= ",
    .split_flags = "-D -U ",
    .build_variables = "CC CPP CPATH C*_INCLUDE_PATH COMPILER_PATH GCC_EXEC_PREFIX ",
    .adapted_tools = "gcc g++ clang clang++ ",
    .adapt_call = adapt_call,
    .has_sanitizer = has_sanitizer,
};
