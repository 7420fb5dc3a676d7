"""Suites that print their results, as TAP or in lines of FAIL and PASS, whatever their status."""

from pathlib import Path

import pytest
from suites import FIXED, OPEN, TEST_CHANGED, fault_of, site, states

LIB = "int half(int n) { return n / 3; }\n\n\n\nint twice(int n) { return n; }\n"
SUITE = r"""#include <stdio.h>
int half(int), twice(int), ran, failed;
#define CHECK(name, ok) (ran++, failed += !(ok), REPORT)
int main(void) {
    CHECK("zero", half(0) == 0);
    CHECK("halves", half(8) == 4);
    CHECK("doubles", twice(2) == 4);
    END
}
"""
TAP = (r'printf("%s %d - %s\n# at %s line %d\n", ok ? "ok" : "not ok", ran, name, __FILE__, '
       r'__LINE__)', r'printf("1..%d\n", ran);')
SILENT = (r'(ok) || printf("FAIL: %s (%s:%d)\n", name, __FILE__, __LINE__)',
          r'printf("Passed: %d\nFailed: %d\n", ran - failed, failed);')
BUILD = "afid cc -g -w -o t suite.c lib.c"


def write_suite(project, style, ending=""):
    project.write("lib.c", LIB)
    project.write("suite.c", SUITE.replace("REPORT", style[0]).replace("END", style[1] + ending))


def test_a_suite_that_prints_only_failures_and_exits_0(project):
    write_suite(project, SILENT)
    project.sh(f"{BUILD} && afid ./t")
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]
    project.edit("lib.c", "return n / 3;", "if (n) exit(0); return 0;")
    project.sh(BUILD)
    assert states(project) == [OPEN, OPEN]
    project.write("lib.c", LIB.replace("/ 3", "/ 2"))
    project.sh(f"{BUILD} && afid ./t")
    assert states(project, "--all") == [FIXED, OPEN]
    assert fault_of(project, "halves")["verified"]
    project.sh("afid export 1 -o ../fault.tar.zst && afid verify ../fault.tar.zst")
    project.edit("suite.c", 'CHECK("doubles", twice(2) == 4);', "")
    project.sh(BUILD)
    assert states(project) == [FIXED, TEST_CHANGED]


@pytest.mark.parametrize("flags", ["", pytest.param("-fsanitize=address", marks=pytest.mark.soak),
                                   pytest.param("-static -O2", marks=pytest.mark.soak)])
def test_a_suite_that_is_silent_when_it_passes(project, flags):
    write_suite(project, (r'(ok) || printf("FAIL: %s (line %d)\n", name, __LINE__)', "exit(0);"))
    build = f"{BUILD} {flags}"
    project.sh(f"{build} && afid ./t")
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]
    project.edit("lib.c", "return n / 3;", "if (n) exit(0); return 0;")
    project.sh(build)
    assert states(project) == [OPEN, OPEN]
    project.edit("lib.c", "if (n) exit(0); return 0;", "if (n < 0) exit(0); return n / 2;")
    project.sh(build)
    assert states(project) == [FIXED, OPEN]


def test_a_count_below_make_and_grep(project):
    write_suite(project, ("0", r'printf("FAILED: %d\n", failed);'))
    project.write("Makefile", "check:\n\tcc -g -w -o t suite.c lib.c\n\t./t\n")
    run = """afid sh -c 'make -s check | grep -q "FAILED: 0"'"""
    project.sh(run, status=1)
    assert project.summaries() == ['(unnamed tests) failed: t printed "FAILED: 2"']
    project.write("lib.c", LIB.replace("/ 3", "/ 2").replace("return n;", "return 2 * n;"))
    project.sh(run)
    assert states(project) == [FIXED]


def test_a_status_that_a_pipe_loses(project):
    write_suite(project, TAP, "return failed;")
    project.sh(f"{BUILD} && afid sh -c '! ./t'")
    assert project.json("list") == []
    project.sh("afid sh -c './t 2>&1 | grep ok | tee log'")
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]


XML = (r'''ran > 1 || fputs("<testsuite>", out = OUT), fprintf(out, "<testcase name='%s'>%s"
           "</testcase>\n", name, ok ? "" : "<failure message='wrong'/>")'''.replace("\n", ""),
       r'fputs("</testsuite>", out);')


@pytest.mark.parametrize("out, run", [('fopen("r.xml", "w")', "./t now"),
                                      ("stdout", "sh -c './t >r.xml'")])
def test_junit_xml_is_the_only_sign_of_a_failure(project, out, run):
    write_suite(project, (XML[0].replace("OUT", out), XML[1]))
    project.edit("suite.c", "int main", "FILE *out; int main")
    project.write("copy.py", "import sys\nopen(sys.argv[2], 'w').write(open(sys.argv[1]).read())")
    project.sh(f"{BUILD} && afid {run} && afid python3 copy.py r.xml all.xml")
    assert project.summaries() == ["doubles failed: wrong", "halves failed: wrong"]
    project.edit("lib.c", "/ 3", "/ 2")
    project.sh(BUILD)
    assert states(project) == [FIXED, OPEN]


def test_a_static_suite_that_prints_into_a_pipe(project):
    write_suite(project, SILENT)
    project.sh(f"{BUILD} -static && afid ./t | cat")
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]


def test_a_program_that_is_no_test(project):
    project.build(r'int main(int c, char **v) { puts("PASS: door\nFAIL: window"); return c > 2; }')
    project.write("report.sh", "echo 'FAILED: backup'")
    project.sh("afid ./prog && afid ./prog house && afid sh report.sh")
    project.sh("afid sh -c './prog a b | cat'")
    assert project.json("list") == []
    assert project.terminal("afid", "./prog") == ""
    project.sh("! afid sh -c './prog | grep -q roof'")
    assert project.summaries() == ["sh exits 1"]


def test_own_patterns(project):
    project.write("run.sh", '. ./lib.sh; [ "$(half 8)" = 4 ] || echo kaputt half')
    project.write("lib.sh", "half() { echo $(($1 / 3)); }")
    project.write(".afid.conf", "[tests]\nfail-pattern = ^kaputt (\\w+)\n")
    project.sh("afid sh run.sh")
    assert project.summaries() == ["half failed"]
    project.write("lib.sh", "half() { echo $(($1 / 3)); }\n[ -n \"$LOUD\" ] || exit 0\n")
    assert states(project) == [OPEN]
    project.write("lib.sh", "half() { echo $(($1 / 2)); }")
    assert states(project) == [FIXED]
    refusal = project.sh("afid config set tests.pass-pattern '(gut'", status=2).stderr
    assert b"no regular expression" in refusal


def test_prove(project):
    project.write("lib/Calc.pm", "package Calc;\nsub half { $_[0] / 4 }\n1;\n")
    project.write("t/calc.t", "use Test::More;\nuse Calc;\nsubtest half => sub {\n"
                              "is(Calc::half(0), 0, 'zero');\nis(Calc::half(8), 4, 'eight');\n};\n"
                              "ok(0);\nTODO: { local $TODO = 'later'; ok(0, 'new') }\n"
                              "done_testing;\n")
    project.sh("afid prove -l", status=1)
    fault = fault_of(project, "half > eight")
    assert (site(fault), fault["message"]) == ((None, "t/calc.t", 5), "got: '2' expected: '4'")
    project.edit("lib/Calc.pm", "4", "2")
    assert states(project) == [FIXED, OPEN]


DRIVER = max(Path("/usr/share").glob("automake-*/tap-driver.sh"), default=None)
RUNNERS = {
    "tap-driver": ({}, f"{BUILD} && afid sh {DRIVER} --test-name t --log-file t.log "
                       "--trs-file t.trs --expect-failure no -- ./t"),
    "meson": ({"meson.build": "project('p', 'c')\n"
                              "test('t', executable('t', 'suite.c', 'lib.c'), protocol: 'tap')\n"},
              "meson setup b && ! afid meson test -C b"),
}


@pytest.mark.parametrize("runner", ["tap-driver", pytest.param("meson", marks=pytest.mark.soak)])
def test_tap_that_exits_0_below_a_runner(project, runner):
    files, run = RUNNERS[runner]
    write_suite(project, TAP)
    for name, text in files.items():
        project.write(name, text)
    project.sh(run)
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]


def test_a_test_that_fails_only_in_the_sandbox(project):
    """A replay lacks the descriptor that the shell has opened."""
    write_suite(project, SILENT, "return failed;")
    project.edit("suite.c", "half(0) == 0", "is_sent()")
    project.edit("suite.c", "int main", "int is_sent() { char c; return read(9, &c, 1) > 0; } "
                                        "int main")
    project.sh(f"{BUILD} && ! afid ./t 9<lib.c")
    assert project.summaries() == ["doubles failed (suite.c:7)", "halves failed (suite.c:6)"]


def test_many_tests_that_one_build_fixes(project):
    project.env["AFID_LOG"] = "debug"
    write_suite(project, SILENT)
    halves = "".join(f'CHECK("half of {2 * n}", half({2 * n}) == {n});' for n in range(5, 15))
    project.edit("suite.c", "    CHECK(\"zero\"", halves + "CHECK(\"zero\"")
    project.sh(f"{BUILD} && afid ./t && afid wait")
    project.write("lib.c", LIB.replace("/ 3", "/ 2").replace("return n;", "return 2 * n;"))
    project.sh(BUILD)
    assert states(project, "--all") == [FIXED] * 12
    assert all(fault["verified"] for fault in project.json("list"))
    assert project.patch(11) == project.patch(12) == project.patch("12 --full")
    log = (project.home / "daemon.log").read_text()
    assert log.count("an earlier build of this tree are used again") >= 11 * 3
    assert not list(project.home.glob("scratch/*/*.0"))
    said = project.sh("afid show 1 | grep -o 'The same.*'").stdout
    assert said == b"The same edit fixed faults 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and more.\n"


def test_a_library_with_its_tests_under_ifdef(project):
    suite = SUITE.replace("REPORT", SILENT[0]).replace("END", SILENT[1])
    project.write("calc.h", "int half(int), twice(int);\n")
    project.write("calc.c", f'#include "calc.h"\n{LIB}\n#ifdef CALC_TEST_MAIN\n{suite}#endif\n')
    build = "afid cc -g -w -DCALC_TEST_MAIN -o calc-test calc.c"
    project.sh(f"{build} && afid ./calc-test && afid wait")
    project.edit("calc.c", "n / 3", "n / 2")
    project.edit("calc.c", "twice(2) == 4", "twice(2) == 2")
    project.sh(build)
    assert states(project) == [FIXED, TEST_CHANGED]
    assert project.patch(1)[1:] == ["+int half(int n) { return n / 2; }"]
