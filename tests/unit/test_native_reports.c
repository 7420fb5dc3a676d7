/* The reports of valgrind, and assertions in other words than glibc's English ones. */
#include "lang/lang.h"
#include "lang/valgrind.h"

#include <signal.h>
#include <sys/wait.h>

#define LEAK(kind)                                                                                 \
    "==7== 40 bytes in 1 blocks are " kind " in loss record 1 of 1\n"                              \
    "==7==    at 0x48417B4: malloc (in /usr/libexec/valgrind/vgpreload_memcheck.so)\n"             \
    "==7==    by 0x10920D: leak (/p/v.c:7)\n"

static char *summarize(Failure *failure) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) files = table_new(NULL);
    set_add(files, "write.c");
    failure_locate(failure, "/p", files, none);
    return failure_summary(failure, "/p/prog");
}

static void test_valgrind(void) {
    static const struct {
        const char *option;
        int status;
        const char *errors;
        const char *summary;
    } rows[] = {
        {"-q", 0,
         "x==7== Syscall param write(buf) points to uninitialised byte(s)\n"
         "==7==    at 0x4956A70: write (io/../sysdeps/unix/sysv/linux/write.c:26)\n"
         "==7==    by 0x1091E0: ns::put(int, char const*) (/p/my dir/v.cc:6)\n",
         "Valgrind: syscall param write(buf) points to uninitialised byte(s) in ns::put "
         "(my dir/v.cc:6)"},
        {"-q", 0,
         "==00:00:00:00.540 7== Thread 2:\n"
         "==00:00:00:00.540 7== Invalid free() / delete / delete[] / realloc()\n"
         "==00:00:00:00.540 7==    at 0x1091F8: drop (in /p/prog)\n" LEAK("definitely lost"),
         "Valgrind: invalid free() in drop"},
        {"--tool=helgrind", 0,
         "==7== Thread #2 was created\n"
         "==7==    at 0x10918B: main (/p/r.c:2)\n"
         "==7== \n"
         "==7== Possible data race during read of size 4 at 0x10C024 by thread #1\n"
         "==7== Locks held: none\n"
         "==7==    at 0x10918C: bump (/p/r.c:3)\n",
         "Valgrind: possible data race in bump (r.c:3)"},
        {"--tool=drd", 0,
         "==7== Conflicting load by thread 1 at 0x0010c024 size 4\n"
         "==7==    at 0x10918C: main (/p/r.c:3)\n",
         "Valgrind: conflicting load in main (r.c:3)"},
        {"-q", 0, LEAK("definitely lost"),
         "Valgrind: memory leak (definitely lost) in leak (v.c:7)"},
        {"-q", 0, LEAK("possibly lost"), NULL},
        {"--error-exitcode=9", W_EXITCODE(9, 0), LEAK("possibly lost"),
         "Valgrind: memory leak (possibly lost) in leak (v.c:7)"},
        {"--error-exitcode=9", W_EXITCODE(2, 0), "no such row\n" LEAK("still reachable"),
         "prog exits 2: no such row"},
        {"-q", SIGFPE,
         "==7== Process terminating with default action of signal 8 (SIGFPE)\n"
         "==7==  Integer divide by zero at address 0x1002C8\n"
         "==7==    at 0x109270: mean (/p/v.c:8)\n"
         "==7== \n" LEAK("definitely lost"),
         "SIGFPE in mean (v.c:8)"},
    };
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *words[] = {"valgrind", rows[i].option, "./prog"};
        Process process = {.given_path = "/usr/bin/valgrind",
                           .arguments = &(GPtrArray){(gpointer *)words, G_N_ELEMENTS(words)}};
        g_autoptr(Failure) failure =
            failure_classify(&(Trace){.events = none}, &process, rows[i].status, rows[i].errors);
        g_autofree char *summary = failure ? summarize(failure) : NULL;
        g_assert_cmpstr(summary, ==, rows[i].summary);
    }
}

static void test_options_go_before_the_program(void) {
    g_autoptr(GPtrArray) argv = strings_new();
    g_auto(GStrv) words = g_strsplit("valgrind --log-file=x -- ./prog -v", " ", -1);
    for (char **word = words; *word; word++)
        g_ptr_array_add(argv, g_strdup(*word));
    valgrind_ask_for_report(argv);
    g_autofree char **vector = strings_as_vector(argv);
    g_autofree char *line = g_strjoinv(" ", vector);
    g_assert_cmpstr(line, ==,
                    "valgrind --log-file=x --log-fd=2 --xml=no --fullpath-after= -- ./prog -v");
}

static Failure *abort_in(const char *function, const char *errors) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Failure *failure = failure_classify(&(Trace){.events = none}, NULL, SIGABRT, errors);
    report_add_frame(failure, g_strdup(function), NULL, 0);
    failure_read_with_stack(failure);
    return failure;
}

static void test_translated_assertions(void) {
    static const char *const wordings[] = {
        "p: a.c:3: f: Zusicherung »%s« nicht erfüllt.\n",
        "p: a.c:3: f: Zusicherung >>%s<< nicht erfuellt.\n",
        "p: a.c:3: f: Zusicherung \ufffd%s\ufffd nicht erf\ufffdllt.\n",
        "p: a.c\u00a0:3\u00a0:\u00a0f:  l'assertion «\u00a0%s\u00a0» a échoué.\n",
        "p: a.c:3: f: L’asserció «%s» ha fallat.\n",
        "p: a.c:3: int A::f(int): Controletest '%s' faalt.\n",
        "p: a.c:3: f: asserzione \"%s\" non riuscita.\n",
        "p: a.c:3: f: Insuccesso del assertion `%s'.\n",
        "p: a.c:3：f: 假设 ‘%s’ 失败。\n",
    };
    static const char *const expressions[] = {"n >> 1 != 'a'", "a ? b : c", "!\"a: b\""};
    for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(expressions); j++) {
            g_autoptr(GString) errors = g_string_new(wordings[i]);
            g_string_replace(errors, "%s", expressions[j], 1);
            g_autoptr(Failure) failure = abort_in("__assert_fail", errors->str);
            g_assert_cmpstr(failure->title, ==, expressions[j]);
            g_assert_cmpint(failure->kind, ==, KIND_ASSERTION);
        }
    g_autoptr(Failure) own = abort_in("die", "p: a.c:3: f: cannot open 'x'.\n");
    g_assert_cmpint(own->kind, ==, KIND_SIGNAL);
}

static void test_musl(void) {
    g_autoptr(Failure) failure = abort_in("raise", "Assertion failed: f (n) (/p/a.c: check: 3)\n");
    g_autofree char *summary = summarize(failure);
    g_assert_cmpstr(summary, ==, "assertion `f (n)' failed in check (a.c:3)");
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/valgrind/reports", test_valgrind);
    g_test_add_func("/valgrind/options", test_options_go_before_the_program);
    g_test_add_func("/assertions/translated", test_translated_assertions);
    g_test_add_func("/assertions/musl", test_musl);
    return g_test_run();
}
