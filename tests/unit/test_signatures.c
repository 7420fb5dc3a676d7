/* Signatures are stored. Add rows for a new language, but read lang/signature.h before you change
 * one. */
#include "lang/lang.h"
#include "lang/panic_cause.h"

#include <signal.h>
#include <sys/wait.h>

#define EXIT(code) W_EXITCODE(code, 0)

static const struct {
    const char *name;
    int status;
    const char *errors;
    const char *signature;
    const char *summary;
} rows[] = {
    {"signal", SIGSEGV, "", "1\nsignal\n11\n\nprog", "SIGSEGV in prog"},
    {"exit", EXIT(2),
     "reading\n"
     "my data.csv:12: bad value 0x1f in /tmp/x\n",
     "1\nexit\n512\n#:#: bad value # in #\nprog",
     "prog exits 2: my data.csv:12: bad value 0x1f in /tmp/x"},
    {"exit-quoting", EXIT(2), "can't use key 'a b': expected ';'\n",
     "1\nexit\n512\ncan't use key '#': expected ';'\nprog",
     "prog exits 2: can't use key 'a b': expected ';'"},
    {"c-assertion", SIGABRT, "prog: a.c:3: f: Assertion `n > 0' failed.\n",
     "1\nassertion\n0\nn > 0\nprog", "assertion `n > 0' failed in prog"},
    {"glib-assertion", SIGABRT, "ERROR:a.c:3:f: assertion failed (a == b): (1 == 2)\n",
     "1\nassertion\n0\na == b\nprog", "assertion `a == b' failed in prog"},
    {"address-sanitizer", EXIT(1),
     "==7==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60\n"
     "READ of size 1 at 0x60 thread T0\n"
     "    #0 0x1 in __interceptor_strlen (/lib/libasan.so.8+0x4)\n"
     "    #1 0x2 in parse.part.0 /p/a.c:3\n"
     "    #2 0x3 in main /p/a.c:9\n",
     "1\nsanitizer\n0\nAddressSanitizer: heap-buffer-overflow\nparse\nmain\nprog",
     "AddressSanitizer: heap-buffer-overflow in parse (a.c:3)"},
    {"undefined-behaviour", EXIT(1),
     "/p/a.c:3:5: runtime error: signed integer overflow: 2147483647 + 1\n",
     "1\nsanitizer\n0\nUndefinedBehaviorSanitizer: signed integer overflow\na.c",
     "UndefinedBehaviorSanitizer: signed integer overflow (a.c:3)"},
    {"cxx-exception", SIGABRT,
     "terminate called after throwing an instance of 'std::out_of_range'\n"
     "  what():  at: 3\n",
     "1\nexception\n0\nstd::out_of_range\nprog", "std::out_of_range in prog"},
    {"cxx-stack", EXIT(1),
     "==7==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n"
     "    #0 0x1 in int app::get<int>(int) const /p/a.cc:3\n"
     "    #1 0x2 in f(int)::{lambda(int)#2}::operator()(int) const /p/a.cc:5\n",
     "1\nsanitizer\n0\nAddressSanitizer: SEGV\napp::get\nf::{lambda}",
     "AddressSanitizer: SEGV in app::get (a.cc:3)"},
    {"rust-panic", EXIT(101),
     "thread 'main' panicked at src/main.rs:3:5:\n"
     "who is Bob\n"
     "stack backtrace:\n"
     "   0: rust_begin_unwind\n"
     "   1: core::panicking::panic_fmt\n"
     "   2: app::names::greet\n"
     "   3: app::main\n"
     "             at ./src/main.rs:9:1\n",
     "1\nexception\n0\npanic\ngreet\nmain\nprog",
     "panic: who is Bob in app::names::greet (src/main.rs:3)"},
    {"rust-runtime-panic", EXIT(101),
     "thread 'main' panicked at 'index out of bounds: the len is 1', src/main.rs:3:5\n"
     "stack backtrace:\n"
     "   0: rust_begin_unwind\n"
     "   1: core::panicking::panic_fmt\n"
     "   2: app::Row<T>::at::h0123456789abcdef\n",
     "1\nexception\n0\npanic: index out of bounds\nRow::at",
     "panic: index out of bounds in app::Row::at (src/main.rs:3)"},
    {"rust-overflow", SIGABRT,
     "\n"
     "thread 'main' has overflowed its stack\n"
     "fatal runtime error: stack overflow\n",
     "1\nexception\n0\nstack overflow\noverflow\nprog", "stack overflow in prog"},
    {"go-runtime-panic", EXIT(2),
     "panic: runtime error: index out of range [3] with length 1\n"
     "\n"
     "goroutine 1 [running]:\n"
     "main.(*Row).Each.func2(...)\n"
     "\t/p/m.go:3\n"
     "main.main()\n"
     "\t/p/m.go:9 +0x1d\n",
     "1\nexception\n0\npanic: runtime error: index out of "
     "range\nmain.(*Row).Each.func\nmain.main\nprog",
     "panic: runtime error: index out of range in main.(*Row).Each.func (m.go:3)"},
    {"go-panic", EXIT(2),
     "panic: bad name\n"
     "\n"
     "goroutine 1 [running]:\n"
     "main.check(0x1)\n"
     "\t/p/m.go:3 +0x1d\n",
     "1\nexception\n0\npanic\nmain.check", "panic: bad name in main.check (m.go:3)"},
    {"java", EXIT(1),
     "Exception in thread \"main\" java.lang.IllegalStateException: 7\n"
     "\tat app.Main$Row.lambda$sum$3(Main.java:5)\n"
     "\tat app.Main.main(Main.java:9)\n",
     "1\nexception\n0\nIllegalStateException\nRow.lambda$sum\napp.Main.main",
     "java.lang.IllegalStateException in app.Main$Row.lambda$sum (app/Main.java:5)"},
    {"python", EXIT(1),
     "Traceback (most recent call last):\n"
     "  File \"/p/m.py\", line 9, in <module>\n"
     "    f()\n"
     "  File \"/p/m.py\", line 3, in f\n"
     "    d[k]\n"
     "KeyError: 1\n",
     "1\nexception\n0\nKeyError\nf\n<module>\nprog", "KeyError in f (m.py:3)"},
    {"python-assertion", EXIT(1),
     "Traceback (most recent call last):\n"
     "  File \"/p/m.py\", line 9, in <module>\n"
     "    assert n > 1, n\n"
     "AssertionError: 0\n",
     "1\nassertion\n0\nn > 1\nm.py\nprog", "assertion `n > 1' failed in <module> (m.py:9)"},
    {"python-recursion", EXIT(1),
     "Traceback (most recent call last):\n"
     "  File \"/p/m.py\", line 9, in <module>\n"
     "  File \"/p/m.py\", line 3, in odd\n"
     "  File \"/p/m.py\", line 6, in even\n"
     "  File \"/p/m.py\", line 3, in odd\n"
     "  File \"/p/m.py\", line 6, in even\n"
     "RecursionError: too deep\n",
     "1\nexception\n0\nRecursionError\noverflow\neven\nodd", "RecursionError in even (m.py:6)"},
    {"python-killed", SIGSEGV,
     "Traceback (most recent call last):\n"
     "  File \"/p/m.py\", line 3, in f\n"
     "KeyError: 1\n",
     "1\nsignal\n11\n\nprog", "SIGSEGV in prog"},
    {"javascript", EXIT(1),
     "/p/m.js:3\n"
     "  x\n"
     "  ^\n"
     "\n"
     "TypeError: no\n"
     "    at Object.share [as split] (/p/m.js:3:1)\n"
     "    at Object.<anonymous> (/p/m.js:9:1)\n"
     "\n"
     "Node.js v20.11.0\n",
     "1\nexception\n0\nTypeError\nshare\nObject.<anonymous>\nprog", "TypeError in share (m.js:3)"},
    {"javascript-without-extension", EXIT(1),
     "/p/tool:3\n"
     "  x\n"
     "  ^\n"
     "\n"
     "Error: no\n"
     "    at exports.table.part (/p/tool:3:1)\n"
     "\n"
     "Node.js v20.11.0\n",
     "1\nexception\n0\nError\ntable", "Error in table (tool:3)"},
    {"ruby", EXIT(1),
     "app.rb:3:in `/': divided by 0 (ZeroDivisionError)\n"
     "\tfrom app.rb:3:in `block in share'\n"
     "\tfrom app.rb:9:in `<main>'\n",
     "1\nexception\n0\nZeroDivisionError\nshare\n<main>\nprog",
     "ZeroDivisionError in share (app.rb:3)"},
    {"node-aggregate", EXIT(1),
     "node:internal/process/promises:391\n"
     "    triggerUncaughtException(err, true /* fromPromise */);\n"
     "    ^\n"
     "\n"
     "[AggregateError: All promises were rejected] {\n"
     "  [errors]: [\n"
     "    TypeError: no name\n"
     "        at check (/p/a.js:1:19),\n"
     "    RangeError: no age\n"
     "        at age (/p/a.js:2:19)\n"
     "  ]\n"
     "}\n"
     "\n"
     "Node.js v20.20.2\n",
     "1\nexception\n0\nTypeError\ncheck", "TypeError in check (a.js:1)"},
    {"perl", EXIT(255), "Illegal division by zero at app.pl line 3.\n",
     "1\nexception\n0\nIllegal division by zero\napp.pl", "Illegal division by zero (app.pl:3)"},
    {"shell", EXIT(127), "run.sh: 3: frob: not found\n",
     "1\nexit\n32512\n#: #: frob: not found\nprog", "prog exits 127: run.sh: 3: frob: not found"},
};

static void test_row(const void *number) {
    static const char *const paths[] = {"src/main.rs", "app/Main.java", "app.rb", "app.pl"};
    size_t row = GPOINTER_TO_SIZE(number);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        set_add(files, paths[i]);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, "prog");
    g_ptr_array_add(arguments, "my data.csv");

    g_autoptr(Failure) failure =
        failure_classify(&(Trace){.events = none}, NULL, rows[row].status, rows[row].errors);
    failure_locate(failure, "/p", files, none);
    g_autofree char *signature = failure_signature(failure, "/p/prog", arguments);
    g_autofree char *summary = failure_summary(failure, "/p/prog");
    g_assert_cmpstr(signature, ==, rows[row].signature);
    g_assert_cmpstr(summary, ==, rows[row].summary);
}

#define GO_PANIC(message) "panic: " message "\n\ngoroutine 1 [running]:\n"
#define RUST_PANIC(message) "thread 'main' panicked at src/main.rs:3:5:\n" message "\n"
#define UNWRAP "called `Result::unwrap()` on an `Err` value: "

static void causes_of_panics(void) {
    static const char *const reports[][2] = {
        {GO_PANIC("load a.txt: row 3: empty name"), "empty name"},
        {GO_PANIC("unknown command Bob Smith"), "unknown command"},
        {GO_PANIC("unknown command \"empty name\""), "unknown command"},
        {GO_PANIC("load: EOF"), "EOF"},
        {RUST_PANIC(UNWRAP "\"empty\""), "empty"},
        {GO_PANIC("runtime error: empty name"), NULL},
        {RUST_PANIC(UNWRAP "Parse(ParseIntError { kind: Empty })"), "Parse ParseIntError Empty"},
        {RUST_PANIC(UNWRAP "BadKey(\"Ann, Bob\", 3)"), "BadKey"},
        {RUST_PANIC(UNWRAP "\"row 3: empty name\""), "empty name"},
        {RUST_PANIC("no user: Bob"), NULL},
        {RUST_PANIC(
             "no user: Gone\nstack backtrace:\n   0: core::result::unwrap_failed\n   1: a::b"),
         "Gone"}};
    static const char program[] = "empty nameBobEOFunknown command %s";
    g_autoptr(GBytes) bytes = g_bytes_new_static(program, sizeof program);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_add(programs, bytes);
    g_autoptr(GBytes) input = g_bytes_new_static("Ann, Bob", strlen("Ann, Bob"));
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, input);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_autoptr(Failure) failure =
            failure_classify(&(Trace){.events = none}, NULL, EXIT(2), reports[i][0]);
        panic_find_cause(failure, &(PanicSources){programs, inputs});
        g_assert_cmpstr(failure->cause, ==, reports[i][1]);
    }
}

#define EXIT_WITH(message) "1\nexit\n256\n" message "\nprog"

static void what_an_edit_may_change(void) {
    g_assert_true(signatures_may_be_one(EXIT_WITH("zero; Bye"), EXIT_WITH("here; zero; Bye")));
    g_assert_false(signatures_may_be_one(EXIT_WITH("zero; Bye"), EXIT_WITH("one; Bye")));
    g_assert_false(signatures_may_be_one(EXIT_WITH("zero; one"), EXIT_WITH("zero")));
    const char *stripped = "1\nsignal\n11\n\nprog\nstripped at 4/20";
    g_assert_true(signatures_may_be_one(stripped, "1\nsignal\n11\n\nprog\nstripped at 8/24"));
    g_assert_false(signatures_may_be_one(stripped, "1\nsignal\n8\n\nprog\nstripped at 4/20"));
    g_assert_false(signatures_may_be_one("1\nsignal\n11\n\nf", "1\nsignal\n11\n\ng"));
}

static void expected_output_from_a_pipe(void) {
    g_autoptr(GBytes) expected = g_bytes_new_static("5", 1);
    g_autoptr(GBytes) actual = g_bytes_new_static("6", 1);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_autoptr(Failure) in_file = failure_compare_output("tests/63", expected, actual);
    g_assert_cmpstr(in_file->title, ==, "output differs from 63");
    g_autofree char *wanted = failure_signature(in_file, "/p/prog", arguments);
    static const char *const pipes[] = {"/dev/fd/63", "/proc/self/fd/11"};
    for (size_t i = 0; i < G_N_ELEMENTS(pipes); i++) {
        g_autoptr(Failure) failure = failure_compare_output(pipes[i], expected, actual);
        g_assert_cmpstr(failure->title, ==, "output differs from what was expected");
        g_autofree char *signature = failure_signature(failure, "/p/prog", arguments);
        g_assert_cmpstr(signature, ==, wanted);
        g_assert_true(failure_repeats(in_file, failure, arguments));
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        g_autofree char *path = g_strconcat("/signatures/", rows[row].name, NULL);
        g_test_add_data_func(path, GSIZE_TO_POINTER(row), test_row);
    }
    g_test_add_func("/signatures/what-an-edit-may-change", what_an_edit_may_change);
    g_test_add_func("/signatures/causes-of-panics", causes_of_panics);
    g_test_add_func("/signatures/expected-output-from-a-pipe", expected_output_from_a_pipe);
    return g_test_run();
}
