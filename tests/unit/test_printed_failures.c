/* Which tests failed for the developer, and pass in the replay. */
#include "lang/printed_failures.h"

#define RULE "-------------------------------------------------------------------------------\n"

static void add_names(GPtrArray *names, const char *list) {
    g_auto(GStrv) parts = g_strsplit(list, "|", -1);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(names, g_strdup(*part));
}

static void lines_of_each_framework(void) {
    static const struct {
        const char *printed, *failed, *passed, *wanted;
    } rows[] = {
        {"FAILED t.py::test_a - no parse\nFAILED t.py::test_b[2] - assert 1\n", "t.py::test_a",
         "t.py::test_b[1]|t.py::test_b[2]|t.py::parse", "t.py::test_b[2]"},
        {"t.py::test_a FAILED [ 33%]\nt.py::test_b PASSED [ 66%]\nt.py::test_ab FAILED [100%]\n",
         "t.py::test_a", "t.py::test_b|t.py::test_ab", "t.py::test_ab"},
        {"____ test_a ____\nERROR: test_b is slow\n    test_b()\n", "t.py::test_a",
         "t.py::test_b|u.py::test_a", ""},
        {"FAIL: test_a (m.A.test_a)\nERROR: test_a (m.C.test_a)\n", "m.A.test_a",
         "m.B.test_a|m.C.test_a", "m.C.test_a"},
        {"[ RUN      ] S.b\n[       OK ] S.b\n[  FAILED  ] S.a (0 ms)\n[  FAILED  ] S.c (0 ms)\n",
         "S.a", "S.b|S.c", "S.c"},
        {"--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/x (0.00s)\n--- FAIL: TestB (0.00s)\n",
         "TestA/x", "TestA|TestA/y|TestB", "TestB"},
        {"test t::a ... FAILED\ntest t::b ... ok\ntest t::c ... FAILED\n", "t::a", "t::b|t::c",
         "t::c"},
        {"FAIL ./a.test.js\n  ● sum › adds two\n  ● sum › adds\n", "a.test.js > sum > adds two",
         "a.test.js > sum > two|a.test.js > sum > carries", ""},
        {"  ● sum › adds\n  ● sum › carries\n", "a.test.js > sum > adds",
         "a.test.js > sum > carries|a.test.js > sum > rounds", "a.test.js > sum > carries"},
        {"  1) Failure:\nT#test_a [t.rb:3]:\n  2) Error:\nT#test_b:\n", "T#test_a",
         "T#test_b|T#test_c", "T#test_b"},
        {RULE "warns\n" RULE "t.cc:2: warning:\n" RULE "adds up\n" RULE "t.cc:5: FAILED:\n", "cuts",
         "warns|adds up", "adds up"},
        {"[ERROR] pkg.ATest.b -- Time elapsed: 0.01 s <<< FAILURE!\n", "pkg.ATest.a",
         "pkg.ATest.b|pkg.ATest.c", "pkg.ATest.b"},
        {"1..3\nnot ok 1 - adds\nok 2 - cuts\nnot ok 3 - sorts\n", "adds", "cuts|sorts", "sorts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(TestNames) replayed = test_names_new();
        add_names(replayed->failed, rows[i].failed);
        add_names(replayed->passed, rows[i].passed);
        g_autoptr(GPtrArray) found =
            printed_unrepeated_failures(&(Case){.printed = (char *)rows[i].printed}, replayed);
        g_autofree char **vector = strings_as_vector(found);
        g_autofree char *text = g_strjoinv("|", vector);
        g_assert_cmpstr(text, ==, rows[i].wanted);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/printed-failures/lines-of-each-framework", lines_of_each_framework);
    return g_test_run();
}
