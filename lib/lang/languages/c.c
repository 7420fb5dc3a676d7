/* C, and the calls of gcc and clang, which C++ shares. */
#include "base/sandbox_paths.h"
#include "lang/language.h"

#include <fnmatch.h>

#define WRAP(hook) ",--wrap=__sanitizer_cov_trace_" #hook
#define WRAP_SIZES(hook) WRAP(hook##1) WRAP(hook##2) WRAP(hook##4) WRAP(hook##8)
#define WRAP_COMPARISONS                                                                           \
    "-Wl" WRAP_SIZES(cmp) WRAP_SIZES(const_cmp) WRAP(cmpf) WRAP(cmpd) WRAP(switch)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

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

/* Reads a failed assertion as glibc, libstdc++ and GLib word it. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *message;
    g_autoptr(GMatchInfo) match = report_search(
        &message, "ssertion ",
        "Assertion [`'](.*)' failed\\.$|: assertion failed:? \\((.*?)\\)(?:: .*)?$", text);
    if (!match || !report_has_aborted(failure))
        return false;
    failure->kind = KIND_ASSERTION;
    failure->title = report_group(match, g_match_info_get_match_count(match) - 1);
    return true;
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
    remove_words(words, WORDS("-s", "-Wl,-s", "-Wl,--strip-*", "-f*-prefix-map=*", "-flto*"));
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

static void adapt_call(const char *tool, Instrumentation instrumentation, GPtrArray *words) {
    if (instrumentation == INSTRUMENT_ADDRESSES) {
        remove_words(words, WORDS("-static", "-s"));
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
    .extensions = "c ",
    .compiled_extensions = "c m ",
    .unit_extensions = "c ",
    .archive_extensions = "a ",
    .is_runtime_file = is_runtime_file,
    .read_report = read_report,
    .main_functions = "main ",
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS),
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
