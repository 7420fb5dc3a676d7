/* Node's reports, the commands of its test runners, and the calls of tsc. The reports are real,
 * less Node's own frames. */
#include "lang/frameworks/javascript_tests.h"
#include "lang/lang.h"

#include <sys/wait.h>

#define PLACE "/p/m.js:3\n  x\n  ^\n\n"
#define VERSION "\n\nNode.js v20.20.2\n"
#define WRAPPER "RangeError: cannot load\n    at load (/p/m.js:9:1) {\n"

static void check_summary(const char *text, const char *expected) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    g_autoptr(Failure) failure =
        failure_classify(&(Trace){.events = none}, NULL, W_EXITCODE(1, 0), text);
    failure_locate(failure, "/p", files, none);
    g_autofree char *summary = failure_summary(failure, "prog");
    g_assert_cmpstr(summary, ==, expected);
}

static void test_causes(void) {
    check_summary(PLACE "Error: top\n    at run (/p/m.js:12:1)\n"
                        "    ... 5 lines matching cause stack trace ...\n"
                        "    at main (/p/m.js:20:1) {\n  code: 7,\n"
                        "  [cause]: RangeError: in\n  two lines\n      at load (/p/m.js:9:1) {\n"
                        "    [cause]: TypeError: x\n        at parse (/p/m.js:3:1)\n  }\n}" VERSION,
                  "TypeError in parse (m.js:3)");
    check_summary(PLACE WRAPPER
                  "  cause: TypeError: x\n      at parse (/p/m.js:3:1),\n  n: 1\n}" VERSION,
                  "TypeError in parse (m.js:3)");
    check_summary(PLACE WRAPPER
                  "  [cause]: Error: connect ECONNREFUSED\n"
                  "      at afterConnect (node:net:1611:16) {\n    errno: -111\n  }\n}" VERSION,
                  "Error in load (m.js:9)");
    check_summary(PLACE WRAPPER "  [cause]: 'a text'\n}" VERSION, "RangeError in load (m.js:9)");
    check_summary(PLACE WRAPPER "  [cause]: [Circular *1]\n}" VERSION,
                  "RangeError in load (m.js:9)");
}

static void test_other_forms(void) {
    check_summary("/p/m.ts:1\nx\n ^\nTypeError: x\n    at last (/p/m.ts:1:48)\n",
                  "TypeError in last (m.ts:1)");
    check_summary(PLACE "TypeError: x\n    at <anonymous> (/p/m.ts:2:1)" VERSION,
                  "TypeError (m.ts:2)");
    check_summary(PLACE "TypeError: x\n    at null.f (/p/m.ts:2:1)" VERSION,
                  "TypeError in f (m.ts:2)");
    /* One that was only logged. */
    check_summary("TypeError: x\n    at last (/p/m.js:1:48)\nno settings\n",
                  "prog exits 1: no settings");
}

static bool is_compile_error(char *text) {
    return failure_is_compile_error(&(Failure){.errors = text});
}

static void test_syntax_errors(void) {
    g_assert_true(is_compile_error("SyntaxError [ERR_INVALID_TYPESCRIPT_SYNTAX]: Expected ','\n"));
    g_assert_true(is_compile_error("SyntaxError [ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX]: enum\n"));
    g_assert_true(is_compile_error("TSError: \u2a2f Unable to compile TypeScript:\n"));
    g_assert_true(
        is_compile_error("Error: Transform failed with 1 error:\n    at f (/p/x.js:1:1) {\n"
                         "  name: 'TransformError'\n}\n"));
    g_assert_false(
        is_compile_error("Error: Transform failed with 1 error:\n    at f (/p/x.js:1:1)\n"));
    g_assert_false(
        is_compile_error("SyntaxError: Unexpected token\n    at JSON.parse (<anonymous>)\n"));
}

/* The command of the replay, with the reporters' folder left out. NULL if nothing was asked for. */
static void check_command(const char *typed, const char *only, const char *expected) {
    g_autoptr(Case) test_case = case_new();
    g_ptr_array_add(test_case->code,
                    record_copy(&code_schema, &(Code){.path = "/p/a.js", .kind = CODE_SCRIPT}));
    g_auto(GStrv) words = g_strsplit(typed, " ", -1);
    for (char **word = words; *word; word++)
        g_ptr_array_add(test_case->argv, g_strdup(*word));
    g_autoptr(GPtrArray) names = strings_new();
    g_ptr_array_add(names, g_strdup(only));
    g_autoptr(GHashTable) files = table_new(g_free);
    TestCommand command = {.test_case = test_case,
                           .only = only ? names : NULL,
                           .argv = test_case->argv,
                           .files = files};
    bool is_asked = test_results_ask(&command);
    g_strfreev(command.variables);
    g_autofree char **vector = strings_as_vector(command.argv);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *joined = g_strjoinv(" ", vector);
    g_string_replace(g_string_append(line, joined), JAVASCRIPT_REPORTERS "/", "", 0);
    g_assert_cmpstr(is_asked ? line->str : NULL, ==, expected);
}

static void test_commands(void) {
    check_command("node --no-warnings /p/.bin/jest --reporters x -- a", "[id].test.js > t",
                  "node --no-warnings /p/.bin/jest .id..test.js --reporters x --reporters=jest.cjs "
                  "--passWithNoTests --no-watchman -- a");
    check_command("vitest", "a.test.ts > group > f(1) (2)",
                  "vitest --reporter=default --reporter=vitest.mjs --run "
                  "--testNamePattern=(?:f\\(1\\)) a.test.ts");
    check_command("vitest --run -t x --reporter=dot", "(unhandled errors)",
                  "vitest --run -t x --reporter=dot --reporter=vitest.mjs");
    check_command("node --test-reporter dot --test", "a.js > group > t",
                  "node --test-name-pattern=(?:group|t) --require=node_test_preload.cjs "
                  "--test-reporter=node_test.cjs --test-reporter-destination=stdout "
                  "--test-reporter-destination=stdout --test-reporter dot --test");
    check_command("node app.js --test", NULL, NULL);
    check_command("node app.js jest", NULL, NULL);
}

static ToolRole role_of(const char *command) {
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    return tool_role_of_command("/usr/bin/node", words);
}

static void test_compiler(void) {
    g_assert_cmpint(role_of("node /p/node_modules/.bin/tsc -b"), ==, TOOL_COMPILER);
    g_assert_cmpint(role_of("node /p/node_modules/.bin/tsc --watch"), ==, TOOL_NONE);
    g_assert_cmpint(role_of("node tsc.js"), ==, TOOL_NONE);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    char *paths[] = {"/p/src/index.ts", "/p/src/a/index.ts", "/p/src/a/reindex.ts",
                     "/p/src/b.d.ts"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        g_ptr_array_add(sources, paths[i]);
    g_assert_cmpint(javascript_language.find_source("/p/dist/index.js", sources), ==, 0);
    g_assert_cmpint(javascript_language.find_source("/p/dist/a/index.js.map", sources), ==, 1);
    g_assert_cmpint(javascript_language.find_source("/p/dist/b.js", sources), ==, -1);
}

static void test_caches(void) {
    g_assert_true(language_is_runtime_file("/p/node_modules/.vite/vitest/results.json"));
    g_assert_true(language_is_runtime_file("/tmp/tsx-1000/17-abc"));
    g_assert_false(language_is_runtime_file("/p/node_modules/.bin/vitest"));
    g_assert_false(language_is_runtime_file("/p/.cache/a.js"));
    g_assert_false(language_is_runtime_file("/p/tsx-demo/haste-map-a.js"));
    g_assert_false(language_is_runtime_file("/p/tsx-cafe/a.js"));
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/javascript/causes", test_causes);
    g_test_add_func("/javascript/other-forms", test_other_forms);
    g_test_add_func("/javascript/syntax-errors", test_syntax_errors);
    g_test_add_func("/javascript/commands", test_commands);
    g_test_add_func("/javascript/compiler", test_compiler);
    g_test_add_func("/javascript/caches", test_caches);
    return g_test_run();
}
