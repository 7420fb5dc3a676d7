"""Suites of GoogleTest, Catch2 and cmocka, directly and below the tools that run them."""

import pytest
from suites import BACK, FIXED, OPEN, TEST_CHANGED, fault_of, site, states

LIBRARY = """#include <assert.h>
int one(void) { return 0; }

int first(const int *items) { return *items; }

int half(int n) { assert(n % 2 == 0); return n / 2; }
"""
CXX_LIBRARY = LIBRARY + """
struct Bad {};
int parse(int n) { if (n > 0) throw Bad(); return n; }
"""
DECLARATIONS = "int one(void), first(const int *), half(int), parse(int);\n"
GOOGLETEST = "#include <gtest/gtest.h>\n" + DECLARATIONS + """
TEST(T, Fine) { EXPECT_ANY_THROW(throw 1); puts("[       OK ] T.One (0 ms)"); }
TEST(T, One) { EXPECT_EQ(one(), 1); }
TEST(T, Old) { EXPECT_TRUE(half(2) == 7); }
TEST(HalfDeathTest, Dies) { EXPECT_DEATH(abort(), ""); }
struct Many : testing::TestWithParam<int> {};
TEST_P(Many, Parse) { EXPECT_ANY_THROW(throw 1); parse(GetParam()); }
INSTANTIATE_TEST_SUITE_P(All, Many, testing::Range(0, 31));
struct Last : Many {};
TEST_P(Last, Half) { if (getenv("DIE")) half(3); }
INSTANTIATE_TEST_SUITE_P(All, Last, testing::Values(0));
"""
CATCH2 = "#include <catch2/catch.hpp>\n" + DECLARATIONS + """
TEST_CASE("one, [really]") { SECTION("part") { REQUIRE(one() == 1); } }
TEST_CASE("parse") { REQUIRE(parse(1) == 0); }
TEST_CASE("parse again") { parse(2); }
TEST_CASE("known", "[!mayfail]") { CHECK(one() == 5); }
TEST_CASE("first") { first(0); }
"""
CMOCKA = "".join(f"#include <{name}.h>\n" for name in "stdarg stddef stdint setjmp cmocka".split())
CMOCKA += DECLARATIONS + """
static void test_one(void **state) { assert_int_equal(one(), 1); }
static void test_none(void **state) { first(0); }
static void test_null(void **state) { assert_int_equal(first(0), 0); }
static void test_half(void **state) { assert_int_equal(half(2), 1); }
int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_one), cmocka_unit_test(test_none),
                                       cmocka_unit_test(test_null), cmocka_unit_test(test_half)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
"""
CMOCKA_FAULTS = ["test_one failed: 0 != 0x1 (checks.c:8)",
                 "test_none and 1 more: SIGSEGV in first (lib.c:4)"]


def cxx_project(project, tests, libraries, flags=""):
    project.write("lib.cc", CXX_LIBRARY)
    project.write("checks.cc", tests)
    project.write("Makefile", f"CXXFLAGS = -g1 {flags}\n"
                              f"checks: checks.o lib.o\n\t$(CXX) {flags} -o $@ $^ {libraries}\n")
    project.sh("afid make")


def cmocka_project(project):
    project.write("lib.c", LIBRARY)
    project.write("checks.c", CMOCKA)


def test_googletest(project):
    cxx_project(project, GOOGLETEST, "-lgtest_main -lgtest")
    project.sh("afid ./checks --gtest_brief=1 --gtest_output=xml:own.xml", status=1)
    assert [fault["summary"] for fault in project.json("list")] == [
        "T.One failed: one() == 1 (checks.cc:5)",
        "T.Old failed: half(2) == 7 (checks.cc:6)",
        "All/Many.Parse/1 and 29 more: Bad in parse (lib.cc:9)"]
    assert project.json("show 3")["kind"] == "exception"
    assert "Which is: 0" in project.json("show 1")["message"]

    # Neither a filter, as CTest gives one, nor a crash in a later test makes other faults of them.
    project.sh("afid ./checks --gtest_filter=T.One; DIE=1 afid ./checks --gtest_color=yes",
               status=None)
    assert states(project) == [OPEN] * 4
    assert project.json("show 1")["occurrences"] == 3
    assertion = fault_of(project, "Last.Half")
    assert (assertion["kind"], site(assertion)[1:]) == ("assertion", ("lib.cc", 6))

    project.edit("lib.cc", "return 0", "return 1")
    project.sh("afid make")
    assert states(project) == [FIXED, OPEN, OPEN, OPEN]
    project.edit("lib.cc", "if (n > 0) throw Bad(); ", "")
    project.edit("checks.cc", "T, Old", "T, New")
    project.sh("afid make")
    assert states(project)[:3] == [FIXED, TEST_CHANGED, FIXED]
    assert project.patch(1) == ["-int one(void) { return 0; }", "+int one(void) { return 1; }"]


def test_catch2(project):
    cxx_project(project, CATCH2, "-lCatch2WithMain")
    project.sh("""afid bash -c "cd . && ./checks -r junit -o 'own.xml' 2>&1" """, status=None)
    assert [fault["summary"] for fault in project.json("list")] == [
        "one, [really] failed: one() == 1 (checks.cc:4)",
        "parse and 1 more: Bad in parse (lib.cc:9)",
        "first: SIGSEGV in first (lib.cc:4)"]
    project.edit("lib.cc", "return 0", "return 1")
    project.edit("lib.cc", "*items;", "items ? *items : 0;")
    project.sh("afid make")
    assert states(project) == [FIXED, OPEN, FIXED]


def test_cmocka(project):
    cmocka_project(project)
    run = "afid gcc -g -o checks checks.c lib.c -lcmocka && afid ./checks"
    project.sh(run, status=3)
    assert [fault["summary"] for fault in project.json("list")] == CMOCKA_FAULTS
    project.edit("lib.c", "*items;", "items ? *items : 0;")
    project.edit("lib.c", "n / 2", "n / 3")
    project.sh(run, status=2)
    fault = project.proven(2)
    assert (fault["resolution"], fault["verified"]) == ("fixed", True)
    assert project.patch(2) == ["-int first(const int *items) { return *items; }",
                                "+int first(const int *items) { return items ? *items : 0; }"]
    project.edit("lib.c", "items ? *items : 0;", "*items;")
    project.edit("lib.c", "return 0", "return 1")
    project.sh(run, status=3)
    assert states(project) == [FIXED, BACK, OPEN]


BUILD_SYSTEMS = {
    "ctest": ({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                                 "enable_testing()\nadd_executable(checks checks.c lib.c)\n"
                                 "target_link_libraries(checks cmocka)\nadd_test(all checks)\n"},
              "cmake -B out -DCMAKE_BUILD_TYPE=Debug", "cmake --build out", "ctest --test-dir out"),
    "meson": ({"meson.build": "project('p', 'c')\ntest('all', executable('checks', 'checks.c',"
                              " 'lib.c', link_args: '-lcmocka'))\n"},
              "meson setup out", "ninja -C out", "meson test -C out"),
    "automake": ({"configure.ac": "AC_INIT(p, 1)\nAM_INIT_AUTOMAKE(foreign)\nAC_PROG_CC\n"
                                  "AC_CONFIG_FILES(Makefile)\nAC_OUTPUT\n",
                  "Makefile.am": "noinst_PROGRAMS = checks\nTESTS = checks\n"
                                 "checks_SOURCES = checks.c lib.c\nLDADD = -lcmocka\n"},
                 "autoreconf -i && ./configure CFLAGS=-g", "make", "make check"),
}


@pytest.mark.parametrize("system", ["ctest", pytest.param("meson", marks=pytest.mark.soak),
                                    pytest.param("automake", marks=pytest.mark.soak)])
def test_below_a_build_system(project, system):
    files, configure, build, check = BUILD_SYSTEMS[system]
    cmocka_project(project)
    for name, text in files.items():
        project.write(name, text)
    project.sh(f"{configure} && afid {build} && ! afid {check}")
    assert [fault["summary"] for fault in project.json("list")] == CMOCKA_FAULTS
    project.edit("lib.c", "return 0", "return 1")
    project.sh(f"afid {build} && ! afid {check}")
    assert states(project) == [FIXED, OPEN]
    assert [fault["occurrences"] for fault in project.json("list")] == [1, 2]


@pytest.mark.soak
def test_each_test_of_googletest_as_a_process_of_ctest(project):
    project.write("lib.cc", CXX_LIBRARY)
    project.write("checks.cc", GOOGLETEST.replace("Range(0, 31)", "Range(0, 3)"))
    project.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.20)
        project(p CXX)
        enable_testing()
        include(GoogleTest)
        add_library(lib SHARED lib.cc)
        add_executable(checks checks.cc)
        target_link_libraries(checks lib gtest_main gtest)
        gtest_discover_tests(checks)""")
    project.sh("cmake -B out -DCMAKE_CXX_FLAGS=-g1 && afid cmake --build out &&"
               " ! afid ctest --test-dir out && ! afid out/checks")
    assert states(project) == [OPEN] * 3
    assert site(fault_of(project, "Many.Parse"))[1:] == ("lib.cc", 9)
    project.edit("lib.cc", "return 0", "return 1")
    project.sh("afid cmake --build out")
    assert sorted(states(project)) == [FIXED, OPEN, OPEN]
    assert fault_of(project, "T.One")["state"] == "fixed"


@pytest.mark.soak
def test_googletest_with_a_sanitizer(project):
    cxx_project(project, GOOGLETEST.replace("half(3)", "first(new int[1] + 1)"),
                "-lgtest_main -lgtest", "-fsanitize=address")
    project.sh("DIE=1 afid ./checks", status=1)
    assert states(project) == [OPEN] * 4
    assert site(fault_of(project, "Many.Parse"))[1:] == ("lib.cc", 9)
    overflow = fault_of(project, "Last.Half")
    assert (overflow["kind"], site(overflow)[1:]) == ("sanitizer", ("lib.cc", 4))


def test_cmocka_that_returns_after_a_failing_group(project):
    project.write("m.c", "int one(void) { return 1; }\nint two(void) { return 3; }\n")
    project.write("t.c", """#include <setjmp.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <cmocka.h>
        int one(void), two(void);
        static void is_one(void **state) { assert_int_equal(one(), 1); }
        static void is_two(void **state) { assert_int_equal(two(), 2); }
        int main(void) {
            const struct CMUnitTest first[] = {cmocka_unit_test(is_one)};
            const struct CMUnitTest second[] = {cmocka_unit_test(is_two)};
            return cmocka_run_group_tests(first, 0, 0) || cmocka_run_group_tests(second, 0, 0);
        }""")
    build = "afid gcc -g t.c m.c -lcmocka -o t"
    project.sh(build + "; afid ./t; afid wait")
    project.edit("m.c", "return 1", "return 0")
    project.edit("t.c", "one(), 1", "1, one()")
    project.sh(build)
    assert states(project) == [OPEN]
    assert project.json("show 1")["verdicts"][-1]["result"] == "inconclusive"
    project.edit("t.c", "{cmocka_unit_test(is_two)}", "{}")
    project.sh(build)
    assert states(project) == [TEST_CHANGED]
