/* What afid reads from the JVM and from its launcher for source files. */
#include "lang/lang.h"

#include <sys/wait.h>

#define UNCAUGHT "Exception in thread \"main\" "
#define AT(method, line) "\tat app.Main." method "(Main.java:" #line ")\n"
#define IN_POOL "\tat java.base/java.lang.Thread.run(Thread.java:840)\n"
#define DIAGNOSTIC(words) "B.java:1: " words "\nclass B { int x = \"\"; }\n                  ^\n"

static Failure *classify(const char *text) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    set_add(files, "app/Main.java");
    Failure *failure = failure_classify(&(Trace){.events = none}, NULL, W_EXITCODE(1, 0), text);
    failure_locate(failure, "/p", files, none);
    return failure;
}

static void check_summary(const char *text, const char *expected) {
    g_autoptr(Failure) failure = classify(text);
    g_autofree char *summary = failure_summary(failure, "prog");
    g_assert_cmpstr(summary, ==, expected);
}

static void test_a_cause_without_frames_of_the_program(void) {
    const char *expected = "java.io.IOException in app.Main.fetch (app/Main.java:5)";
    check_summary(UNCAUGHT "java.util.concurrent.ExecutionException: x\n" AT("fetch", 5)
                      AT("main", 9) "Caused by: java.io.IOException: gone\n" IN_POOL,
                  expected);
    check_summary(UNCAUGHT "app.Wrapper\n" AT("fetch", 5) "Caused by: java.io.IOException\n",
                  expected);
}

static void test_a_circle_of_causes(void) {
    check_summary(UNCAUGHT "app.A\n" AT("main", 9) "Caused by: app.B\n" AT(
                      "f", 2) "\t... 1 more\nCaused by: [CIRCULAR REFERENCE: app.A]\n",
                  "app.B in app.Main.f (app/Main.java:2)");
}

static void test_a_class_that_failed_to_initialize(void) {
    check_summary(UNCAUGHT "java.lang.NoClassDefFoundError: Could not initialize class app.Main\n"
                           "Caused by: java.lang.ExceptionInInitializerError: Exception "
                           "java.lang.ArithmeticException: / by zero [in thread \"main\"]\n" AT(
                               "<clinit>", 3),
                  "java.lang.ArithmeticException in app.Main.<clinit> (app/Main.java:3)");
}

static void test_a_chain_that_has_lost_its_start(void) {
    g_autoptr(GString) text = g_string_new("ain.java:7)\n");
    while (text->len < LOG_TAIL_SIZE)
        g_string_append(text, AT("layer", 7));
    g_string_append(text, "Caused by: app.B: no\n" AT("f", 2) "\t... 1 more\n");
    check_summary(text->str, "app.B in app.Main.f (app/Main.java:2)");
    check_summary("Retrying\n" AT("main", 9) "Caused by: app.B\n" AT("f", 2) "\t... 1 more\n",
                  "prog exits 1: ... 1 more");
}

static bool is_compile_error(const char *text) {
    g_autoptr(Failure) failure = classify(text);
    return failure_is_compile_error(failure);
}

static void test_localized_errors(void) {
    g_assert_true(is_compile_error(DIAGNOSTIC("error: no") "1 error\nerror: compilation failed\n"));
    g_assert_true(is_compile_error(
        DIAGNOSTIC("エラー: 不適合な型") "エラー1個\nエラー: コンパイルが失敗しました\n"));
    g_assert_true(is_compile_error(
        DIAGNOSTIC("错误: 找不到符号") "  位置: 类 B\n1 个错误\n1 个警告\n错误: 编译失败\n"));
    g_assert_true(is_compile_error(DIAGNOSTIC("???: ?????") "???1?\n???: ????????????\n"));
    g_assert_false(
        is_compile_error(DIAGNOSTIC("警告: [deprecation]") "警告1個\nエラー: 入力が不正です\n"));
    g_assert_false(is_compile_error(DIAGNOSTIC("warning: old") "1 warning\nerror: bad input\n"));

    g_autoptr(Failure) failure =
        classify("Fehler: Hauptklasse Nope konnte nicht gefunden oder geladen werden\n"
                 "Ursache: java.lang.ClassNotFoundException: Nope\n");
    g_assert_true(failure_did_not_start(failure));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/java/cause-without-frames", test_a_cause_without_frames_of_the_program);
    g_test_add_func("/java/circle-of-causes", test_a_circle_of_causes);
    g_test_add_func("/java/failed-initializer", test_a_class_that_failed_to_initialize);
    g_test_add_func("/java/lost-start", test_a_chain_that_has_lost_its_start);
    g_test_add_func("/java/localized-errors", test_localized_errors);
    return g_test_run();
}
