/* The tables of languages and test frameworks, and the lexer that they drive. */
#include "base/paths.h"
#include "lang/lang.h"

static void test_rows(void) {
    FOR_EACH_LANGUAGE (language) {
        const KnownNames *names = language->names;
        const KnownNames *copy = &known_names[language_row - languages];
        g_assert_cmpstr(copy->compilers, ==, names->compilers);
        g_assert_cmpstr(copy->interpreters, ==, names->interpreters);
    }
}

static void test_programs(void) {
    g_assert_true(language_of_interpreter(tool_interpreter("/usr/bin/python3.11")) ==
                  &python_language);
    g_assert_true(interpreter_is_shell(tool_interpreter("/usr/bin/dash")));
    g_assert_null(tool_interpreter("/home/me/shell/bin/bash"));
    g_assert_cmpint(tool_role("/home/me/sdk/bin/go"), ==, TOOL_DRIVER);
    g_assert_cmpint(tool_role("/home/me/game/go"), ==, TOOL_NONE);
    g_assert_true(tool_is_build_system("cargo"));
    g_assert_true(language_of_tool("/usr/bin/x86_64-linux-gnu-g++-12") == &c_language);
    g_assert_null(language_of_tool("/usr/bin/ld"));
}

static void test_files(void) {
    g_assert_true(path_is_script("/p/a.rb"));
    g_assert_false(path_is_script("/p/A.class"));
    g_assert_true(path_is_binary("/p/liba.rlib"));
    g_assert_true(path_is_in_library("/p/node_modules/a/a.js"));
    g_assert_false(path_is_in_library("/p/my_node_modules/a.js"));
    g_assert_true(path_is_driver_cache("/home/me/.cache/go-build/00/a"));
    g_assert_true(language_is_runtime_file("/p/__pycache__/a.pyc"));
    g_assert_true(language_builds_read_variable("GOFLAGS"));
    g_assert_false(language_builds_read_variable("GOOGLE_ACCOUNT"));
    g_assert_false(path_is_secret_below("/p/secrets/load.py", "/p"));
    g_assert_true(path_is_secret_below("/p/secrets/load.sh", "/p"));
    g_assert_true(path_is_secret_below("/p/gems/secrets/db.txt", "/p"));
}

static bool is_test_run(const char *command) {
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_autofree char *executable = g_build_filename("/usr/bin", words[0], NULL);
    GPtrArray arguments = {(void **)words, g_strv_length(words)};
    return framework_is_test_run(&(Process){.executable = executable,
                                            .arguments = &arguments,
                                            .interpreter = tool_interpreter(executable)});
}

static void test_runners(void) {
    const char *runs[] = {"ctest",
                          "make -j4 check",
                          "cargo test",
                          "python3 -m unittest",
                          "python3 /usr/bin/pytest",
                          "node /usr/lib/npm-cli.js test"};
    const char *others[] = {"make all", "cargo run", "python3 app.py test", "grep test"};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        g_assert_true(is_test_run(runs[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(is_test_run(others[i]));
}

static void test_syntax_errors(void) {
    char *refusals[] = {
        "  File \"/p/a.py\", line 1\n    def\n       ^\nSyntaxError: invalid syntax\n",
        "SyntaxError: Unexpected token\n    at wrapSafe (node:internal:1:1)\n",
        "a.rb:3: syntax error, unexpected end-of-input\n",
        "Execution of a.pl aborted due to compilation errors.\n",
        "a.sh: line 3: syntax error near unexpected token\n",
        "a.sh: 3: Syntax error: end of file unexpected\n",
        "error: compilation failed\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        g_assert_true(failure_is_compile_error(&(Failure){.errors = refusals[i]}));
    g_assert_false(failure_is_compile_error(&(Failure){.errors = "query: syntax error in SQL\n"}));
    Failure no_class = {.errors = "Error: Could not find or load main class A\n"};
    g_assert_false(failure_is_compile_error(&no_class));
    g_assert_true(failure_did_not_start(&no_class));
}

/* `expected` has an x under each byte of a comment or a string. */
static void check_text(const char *file, const char *source, const char *expected) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(source, strlen(source));
    g_autofree bool *is_text = lexer_find_text(language_of_file(file), bytes);
    g_autofree char *found = g_strdup(source);
    for (size_t i = 0; source[i]; i++)
        found[i] = is_text[i] ? 'x' : '.';
    g_assert_cmpstr(found, ==, expected);
}

static void test_lexer(void) {
    check_text("a.c", "a/*b*/'\"'c//d", ".xxxxxxxx.xxx");
    check_text("a.c", "#include \"a\"", "............");
    check_text("a.rs", "&'a b, r#\"\\\"#c", ".......xxxxxx.");
    check_text("a.py", "a//b '''\n#'''c#d", ".....xxxxxxxx.xx");
    check_text("a.sh", "rm */* $# #a", "..........xx");
    check_text("unknown", "a#b\n#if `c`//", ".xxx....xxxxx");
    check_text("a.js", "'a\\", "xxx");
}

static void test_early_exits(void) {
    static const struct {
        const char *file;
        const char *source;
        int count;
    } table[] = {
        {"a.c", "int f() { return 0; /* for now */ g(); }", 1},
        {"a.c", "int f() { if (a) return 0; g(\"; exit(1); h\"); }", 0},
        {"a.c", "switch (a) { case 1: g(); return 0; case 2: g(); }", 0},
        {"A.java", "void f() { System.exit(0); g(); }", 1},
        {"a.pl", "sub f { return 0 if !$a; g(); }", 0},
        {"a.js", "function f() { lock.exit(); g(); }", 0},
        {"a.py", "def f():\n    sys.exit(0)  # for now\n    g()\n", 1},
        {"a.py", "def f():\n    if a:\n        return\n    g()\n", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpint(lexer_count_early_exits(language_of_file(table[i].file), table[i].source),
                        ==, table[i].count);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/languages/rows", test_rows);
    g_test_add_func("/languages/programs", test_programs);
    g_test_add_func("/languages/files", test_files);
    g_test_add_func("/languages/runners", test_runners);
    g_test_add_func("/languages/syntax-errors", test_syntax_errors);
    g_test_add_func("/languages/lexer", test_lexer);
    g_test_add_func("/languages/early-exits", test_early_exits);
    return g_test_run();
}
