/* What afid reads from the reports of runtimes, and which of them it takes for one fault. */
#include "lang/lang.h"

#include <sys/wait.h>

#define HEADER "Traceback (most recent call last):\n"
#define TRACEBACK HEADER "  File \"/usr/bin/tool\", line 1, in <module>\n"
#define PYTHON_AT(function, source) "  File \"/p/m.py\", line 3, in " function "\n    " source "\n"
#define PYTHON_ASSERT(source) TRACEBACK PYTHON_AT("f", source) "AssertionError: 7\n"
#define PYTHON_WRAPPED(function)                                                                   \
    HEADER PYTHON_AT("load", "step()")                                                             \
        PYTHON_AT(function, "d[k]") "KeyError: 1\n\n"                                              \
                                    "The above exception was the direct cause of the following "   \
                                    "exception:\n\n" TRACEBACK PYTHON_AT(                          \
                                        "load", "raise Bad() from e") "Bad\n"
#define NODE(headline, stack) "/p/m.js:3\n  x\n  ^\n\n" headline "\n" stack "\nNode.js v20.0.0\n"
#define NODE_AT(function) "    at " function " (/p/m.js:3:1)\n"
#define NODE_OVERFLOW "RangeError: Maximum call stack size exceeded"
#define NODE_CYCLE NODE_AT("a") NODE_AT("b") NODE_AT("c")
#define RUST_STACK(function)                                                                       \
    "stack backtrace:\n   0: core::panicking::panic_fmt\n             at /rustc/x/lib.rs:1:1\n"    \
    "   1: " function "\n             at ./m.rs:3:1\n"
#define RUST(message, function)                                                                    \
    "thread 'main' panicked at m.rs:3:1:\n" message "\n" RUST_STACK(function)
#define GO(message) "panic: " message "\n\ngoroutine 1 [running]:\nmain.f(...)\n\t/p/m.go:3\n"
#define ASAN(stack) "==1==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n" stack "\n"
#define RACE(now, before)                                                                          \
    "WARNING: ThreadSanitizer: data race (pid=1)\n  Write of size 4 at 0x1 by thread T1:\n"        \
    "    #0 " now " /p/m.c:3 (prog+0x1)\n\n  Previous read of size 4 at 0x1 by thread T2:\n"       \
    "    #0 " before " /p/m.c:4 (prog+0x2)\n\nSUMMARY: ThreadSanitizer: data race\n"

static Failure *read_report(const char *text) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    set_add(files, "m.rs");
    set_add(files, "calc/strings.go");
    set_add(files, "app/Main.java");
    Failure *failure = failure_classify(&(Trace){.events = none}, NULL, W_EXITCODE(1, 0), text);
    failure_locate(failure, "/p", files, none);
    return failure;
}

static void check_summary(const char *text, const char *expected) {
    g_autoptr(Failure) failure = read_report(text);
    g_autofree char *summary = failure_summary(failure, "prog");
    g_assert_cmpstr(summary, ==, expected);
}

static bool are_one_fault(const char *first, const char *second) {
    g_autoptr(GPtrArray) arguments = strings_new();
    g_autoptr(Failure) a = read_report(first);
    g_autoptr(Failure) b = read_report(second);
    g_autofree char *one = failure_signature(a, "prog", arguments);
    g_autofree char *other = failure_signature(b, "prog", arguments);
    return strcmp(one, other) == 0;
}

static void test_assertions(void) {
    check_summary(PYTHON_ASSERT("assert g(a, b) != ',', f'{a}, {b}'  # why"),
                  "assertion `g(a, b) != ','' failed in f (m.py:3)");
    check_summary(PYTHON_ASSERT("self.assertEqual(g(1), 2)"),
                  "assertion `self.assertEqual(g(1), 2)' failed in f (m.py:3)");
    check_summary(PYTHON_ASSERT("assert all("), "AssertionError in f (m.py:3)");
    check_summary(PYTHON_ASSERT("raise AssertionError(7)"), "AssertionError in f (m.py:3)");
    check_summary(NODE("AssertionError [ERR_ASSERTION]: The expression evaluated to a falsy value:"
                       "\n\n  assert.ok(g(n) > 5)\n",
                       NODE_AT("f")),
                  "assertion `g(n) > 5' failed in f (m.js:3)");
    check_summary(RUST("assertion `left == right` failed: row 7", "app::f"),
                  "assertion `left == right` failed in app::f (m.rs:3)");
}

static void test_causes(void) {
    check_summary(PYTHON_WRAPPED("find"), "KeyError in find (m.py:3)");
    check_summary("  + Exception Group " HEADER "  | ExceptionGroup: x (1 sub-exception)\n"
                  "  +-+------- 1 -------\n    | " HEADER "    |   File \"/p/m.py\", line 3, in t\n"
                  "    | IndexError: no\n    +-------\n",
                  "IndexError in t (m.py:3)");
    check_summary("Exception in thread \"main\" java.lang.RuntimeException: x\n"
                  "\tat lib.Call.invoke(Call.java:9)\n\tat app.Main.load(Main.java:5)\n"
                  "Caused by: java.io.IOException: y\n\tat lib.Io.read(Io.java:2)\n\t... 1 more\n",
                  "java.io.IOException in app.Main.load (app/Main.java:5)");
    check_summary(
        "thread 'worker' panicked at 'first', m.rs:3:1\n" RUST_STACK(
            "app::work") "thread 'main' panicked at 'second', m.rs:9:1\n" RUST_STACK("app::main"),
        "panic: first in app::work (m.rs:3)");
    check_summary("boom at /p/a.pm line 3.\n\t...propagated at /p/m.pl line 9.\n", "boom (a.pm:3)");
    check_summary("no: boom at /p/a.pm line 3. at /p/m.pl line 9.\n", "no: boom (a.pm:3)");
    check_summary("no: boom at /p/a.pm line 3.\n at /p/m.pl line 9.\n", "no: boom (a.pm:3)");
    check_summary("look at a.csv line 3. at /p/m.pl line 9.\n", "look at a.csv line 3. (m.pl:9)");
}

static void test_places(void) {
    check_summary("panic: no\n\ngoroutine 1 [running]:\n" /* built with -trimpath */
                  "strings.Repeat(...)\n\tstrings/strings.go:5\n"
                  "b.org/x.G(...)\n\tb.org/x@v1.0.0/calc/strings.go:4\n"
                  "a.org/m/calc.F(...)\n\ta.org/m/calc/strings.go:3\n",
                  "panic: no in a.org/m/calc.F (calc/strings.go:3)");
    check_summary(ASAN("    #0 0x1 in int (anonymous namespace)::f<int>(char const*) const "
                       "/p/a b/m.cc:3:7"),
                  "AddressSanitizer: SEGV in f (a b/m.cc:3)");
    check_summary(ASAN("    #0 0x0  (<unknown module>)\n    #1 0x1 in operator/(A, A) /p/m.cc"),
                  "AddressSanitizer: SEGV in operator/ (m.cc)");
    check_summary(ASAN("    #0 0x1 in std::vector<int>::back() (/p/prog+0x1) (BuildId: 0a)\n"
                       "    #1 0x2 in f(int) (/p/prog+0x2) (BuildId: 0a)"),
                  "AddressSanitizer: SEGV in f");
    check_summary(NODE("TypeError: x", "    at f (file:///p/a%20b.mjs:3:1)\n"),
                  "TypeError in f (a b.mjs:3)");
    check_summary("thread 'main' panicked at m.rs:3:1:\nno\nstack backtrace:\n"
                  "   0: rust_begin_unwind\n   1: core::panicking::panic_fmt\n   2: app::f\n",
                  "panic: no in app::f (m.rs:3)");
}

static void test_overflows_without_their_start(void) {
    g_autoptr(GString) python = g_string_new("ne 3, in f\n");
    g_autoptr(GString) java = g_string_new("java:5)\n");
    for (int i = 0; i < 300; i++) {
        g_string_append(python, PYTHON_AT("f", "f()"));
        g_string_append(java, "\tat app.Main.f(Main.java:5)\n");
    }
    check_summary(g_string_append(python, "RecursionError: too deep\n")->str,
                  "RecursionError in f (m.py:3)");
    check_summary(java->str, "java.lang.StackOverflowError in app.Main.f (app/Main.java:5)");
}

static void test_one_bug_is_one_fault(void) {
    g_assert_true(are_one_fault(RACE("put", "get"), RACE("get", "put")));
    g_assert_true(are_one_fault(GO("bad name x"), GO("bad name y")));
    g_assert_true(are_one_fault(RUST("no x", "app::f"), RUST("no y", "app::moved::f")));
    g_assert_true(are_one_fault(PYTHON_ASSERT("assert n, 'a'"), PYTHON_ASSERT("assert n, 'b'")));
    g_assert_true(are_one_fault(TRACEBACK PYTHON_AT("f", "x") "Bad\n",
                                TRACEBACK PYTHON_AT("f", "x") "errors.Bad: why\n"));
    g_assert_true(
        are_one_fault(NODE(NODE_OVERFLOW, NODE_CYCLE NODE_CYCLE NODE_CYCLE NODE_AT("a")),
                      NODE(NODE_OVERFLOW, NODE_AT("x") NODE_AT("y")
                                              NODE_CYCLE NODE_CYCLE NODE_AT("a") NODE_AT("b"))));
    g_assert_true(are_one_fault(NODE("TypeError: x", "    at /p/a.js:1:1\n" NODE_AT("f")),
                                NODE("TypeError: y", "    at /p/b.js:9:1\n" NODE_AT("Object.f"))));
    g_assert_true(are_one_fault("a.csv:3: bad value 1.5e+10 in /x/y, commit 0a1b2c3d\n",
                                "more.txt:41: bad value -2 in z/w, commit ffe01234\n"));
}

static void test_two_bugs_are_two_faults(void) {
    g_assert_false(are_one_fault(RACE("put", "get"), RACE("put", "size")));
    g_assert_false(are_one_fault(PYTHON_ASSERT("assert n > 1"), PYTHON_ASSERT("assert n > 2")));
    g_assert_false(are_one_fault(PYTHON_WRAPPED("find"), PYTHON_WRAPPED("parse")));
    g_assert_false(are_one_fault(RUST("no", "app::f"), RUST("no", "app::g")));
    g_assert_false(are_one_fault(RUST("attempt to divide by zero", "app::f"),
                                 RUST("index out of bounds: 3", "app::f")));
    g_assert_false(are_one_fault(TRACEBACK "  File \"/p/a.py\", line 1, in <module>\nKeyError\n",
                                 TRACEBACK "  File \"/p/b.py\", line 1, in <module>\nKeyError\n"));
    g_assert_false(are_one_fault("a.csv:3: bad value\n", "a.csv:3: bad name\n"));
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/reports/assertions", test_assertions);
    g_test_add_func("/reports/causes", test_causes);
    g_test_add_func("/reports/places", test_places);
    g_test_add_func("/reports/overflows", test_overflows_without_their_start);
    g_test_add_func("/reports/one-fault", test_one_bug_is_one_fault);
    g_test_add_func("/reports/two-faults", test_two_bugs_are_two_faults);
    return g_test_run();
}
