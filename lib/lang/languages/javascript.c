/* JavaScript and TypeScript, as Node runs them, and as tsc compiles them. */
#include "lang/languages/javascript.h"

static const KnownNames names = {
    .commands = "tsc ",
    .interpreters = "node nodejs ",
    .loaded_extensions = "js mjs cjs jsx ts mts cts tsx vue svelte snap snapshot ",
    .value_options = "-r --require --import --loader --experimental-loader -C --conditions "
                     "--env-file --test-reporter --test-reporter-destination --test-name-pattern "
                     "--test-skip-pattern --test-concurrency --test-timeout ",
    .compiler_scripts = "bin/tsc typescript/lib/tsc.js ",
    .public_extensions = "js mjs cjs ts ",
    .package_folders = "node_modules ",
};

/* The length of the run of `digits` that follows the mark in the path. */
static size_t digits_after(const char *path, const char *mark, const char *digits) {
    const char *found = strstr(path, mark);
    return found ? strspn(found + strlen(mark), digits) : 0;
}

static bool is_jest_cache(const char *path, const char *mark) {
    enum {
        HASH_LENGTH = 32
    };
    return digits_after(path, mark, "0123456789abcdef") >= HASH_LENGTH;
}

/* Such a folder's name ends with the user's ID. */
static bool is_in_user_cache(const char *path, const char *mark) {
    size_t length = digits_after(path, mark, "0123456789");
    return length > 0 && strstr(path, mark)[strlen(mark) + length] == '/';
}

/* The caches of Jest, tsx, ts-node and Node, npm's logs, and the scripts of a coverage report. */
static bool is_runtime_file(const char *path) {
    return is_jest_cache(path, "/jest-transform-cache-") || is_jest_cache(path, "/haste-map-") ||
           is_jest_cache(path, "/perf-cache-") || is_in_user_cache(path, "/tsx-") ||
           is_in_user_cache(path, "/v8-compile-cache-") || strstr(path, "/node-compile-cache/") ||
           strstr(path, "/.npm/_logs/") || strstr(path, "/lcov-report/");
}

/* tsc makes x.js, x.js.map and x.d.ts from x.ts, in the same folder below its output folder. */
static int find_source(const char *output, const GPtrArray *sources) {
    static GRegex *ending;
    g_autofree char *stem = g_utf8_make_valid(output, -1);
    report_rewrite(&stem, &ending, "\\.(?:[cm]?jsx?|d\\.[cm]?ts)(?:\\.map)?\\z", "");
    int best = -1;
    size_t longest = strlen(path_name(stem));
    FOR_EACH (const char, source, sources) {
        if (!path_has_extension(source, "ts tsx mts cts js jsx mjs cjs "))
            continue;
        size_t shared =
            str_shared_ending(stem, strlen(stem), source, (size_t)(strrchr(source, '.') - source));
        bool is_nearer_top =
            best >= 0 && shared == longest && strlen(source) < strlen(sources->pdata[best]);
        best = shared > longest || is_nearer_top ? (int)source_index : best;
        longest = MAX(longest, shared);
    }
    return best;
}

#define CATCH "(?<!\\.)\\bcatch *(?:\\([^()\\n]*\\))?(\\s*)\\{"
#define RETHROW "catch (afid)\\1{ if (true) throw afid;"
/* A handler has no type, so it is a catch-all if it does nothing but to log the error and leave. */
#define ONLY_LOGS                                                                                  \
    "(?=(?:\\s|;|//.*|/\\*.*?\\*/|continue\\b|return(?= *[;}\\n])|process\\.exitCode *= *\\d+|"    \
    "(?:console|process|log\\w*)(?:\\.\\w+)+(\\((?:[^()]++|(?-1))*\\)))*+\\})"

const Language javascript_language = {
    .name = "javascript",
    .names = &names,
    .missing_name = PATTERN("", "(?|(\\w+)\\)? is not (?:defined|a function|a constructor)|export "
                                "named '(\\w+)'|find module '(?:[^']*/)?(\\w+))"),
    .missing_dependency = PATTERN("Cannot find", "Cannot find (?:module|package) '([^'./][^']*)'"),
    .extensions = "js mjs cjs ",
    .varying_extensions = "js mjs cjs jsx map ",
    .is_runtime_file = is_runtime_file,
    .emitted_extensions = "js mjs cjs jsx map ",
    .source_map_extensions = "map ts tsx mts cts ",
    .options_variable = "NODE_OPTIONS",
    .source_map_option = "--enable-source-maps",
    .manager_folders = "HOME/.nvm HOME/.volta NVM_DIR ",
    .package_caches = ".cache .tmp .vite .vite-temp .vitest ",
    .read_report = javascript_read_report,
    .logged_errors = PATTERN("\n    at ", "\\A(?s:.*)^    at .*\\n(?:(?:  .*|\\})\\n)*+(?=\\S)"),
    .syntax_error = &javascript_syntax_error,
    .child_error = PATTERN("Command failed", "Command failed"),
    .frame_extensions = "js mjs cjs jsx ts mts cts tsx ",
    /* The object and the name through which it was called depend on how it was imported. */
    .call_notes =
        PATTERN("", "^(?:Object|Module|(?:module\\.)?exports)\\.(?!<anonymous>)| \\[as .*\\]$"),
    .top_level_names = "Object.<anonymous> ",
    .marks = MARKS(SLASH_COMMENTS, QUOTED_STRINGS, {MARK_LONG_STRING, "`", "`"}),
    .stop_statement = ";process.exit(86);",
    .rewrites = REWRITES(
        {REWRITE_CATCH_ALL, CATCH ONLY_LOGS, RETHROW, NULL},
        {REWRITE_CATCH_ALL,
         "\\.catch\\((?=\\s*(?:\\(?\\w*\\)?\\s*=>\\s*)?(?:console\\.|\\{" ONLY_LOGS "))",
         ".then(undefined, undefined, ", NULL},
        {REWRITE_CATCH_ALL, "\\.on(?:ce)?\\( *(['\"])(?=uncaughtE|unhandledR)", "\\0afid", NULL},
        {REWRITE_CATCH_ALL, "\\b(finally\\s*\\{\\s*)return\\b[^;}\\n]*", "\\1", NULL},
        {REWRITE_HANDLER, CATCH, RETHROW, NULL}),
    .keywords = "async await catch class const delete extends finally function import let new null "
                "this throw try var yield ",
    .exit_statement = "process\\.exit *\\(",
    .paces_by_clock = true,
    .find_source = find_source,
};
