"""Test runs: each program that failed in one is a case, unless it was meant to."""

import pytest
from conftest import CRASH, HEADERS

# What each test program does. `death` passes, though a fork of it dies.
TESTS = {
    "good": "",
    "crash": CRASH,
    "wrong": 'fputs("bad sum\\n", stderr); return 1;',
    "known": "abort();",
    "skip": "return 77;",
    "death": "int s; if (!fork()) assert(0); wait(&s); return !s;",
}
FAULTS = ["SIGSEGV in main (crash.c:11)", "wrong exits 1: bad sum"]
RUNNERS = {
    "automake": ({"configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
                                  "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
                  "Makefile.am": f"check_PROGRAMS = {' '.join(TESTS)}\nTESTS = $(check_PROGRAMS)\n"
                                 "XFAIL_TESTS = known\n"},
                 "autoreconf -i && ./configure CFLAGS='-g -w'", "afid make check"),
    "ctest": ({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                                 f"enable_testing()\nforeach(t {' '.join(TESTS)})\n"
                                 "add_executable(${t} ${t}.c)\nadd_test(NAME ${t} COMMAND ${t})\n"
                                 "endforeach()\nadd_test(NAME odd COMMAND skip odd)\n"
                                 "set_tests_properties(odd PROPERTIES WILL_FAIL ON)\n"
                                 "set_tests_properties(known PROPERTIES DISABLED ON)\n"
                                 "set_tests_properties(skip PROPERTIES SKIP_RETURN_CODE 77)\n"},
              "cmake -B b -DCMAKE_C_FLAGS='-g -w'",
              "afid cmake --build b && afid ctest -j2 --test-dir b"),
    "meson": ({"meson.build": f"project('p', 'c')\nforeach t : {list(TESTS)}\n"
                              "test(t, executable(t, t + '.c'), should_fail: t == 'known')\n"
                              "endforeach\n"},
              "meson setup b", "afid meson test -C b"),
    "make": ({"Makefile": f"CFLAGS = -g -w\ncheck: {' '.join(TESTS)}\n\t./good\n\t! ./known\n"
                          "\t-./skip\n\t@for t in death wrong crash; do ./$$t || f=1; done;"
                          "exit $$f\n"},
             "true", "afid make check"),
    "script": ({"run.sh": "for t in *.c; do cc -g -w -o ${t%.c} $t; done\n"
                          "./wrong || failed=1\nif ./known; then failed=1; fi\n./skip\n"
                          "[ $? -eq 77 ] || failed=1\n./crash || failed=1\n./death || failed=1\n"
                          f"rm {' '.join(TESTS)}\nexit $failed\n"},
               "true", "afid sh run.sh"),
    "words": ({"run.py": "import subprocess as s, sys\nbad = 0\n"
                         "for t, want in ('wrong', 0), ('skip', 77), ('known', -6), ('crash', 0):\n"
                         "    s.run(['cc', '-g', '-w', '-o', t, t + '.c'])\n"
                         "    ok = s.call(['./' + t]) == want\n    bad += not ok\n"
                         "    print('ok' if ok else 'FAIL', flush=True)\nsys.exit(bad)\n"},
              "true", "afid python3 run.py"),
}


def write_tests(project, **changes):
    for name, body in {**TESTS, **changes}.items():
        project.write(f"{name}.c", HEADERS + f"int main(void) {{ {body} }}\n")


@pytest.mark.parametrize("runner", RUNNERS)
def test_runners(project, runner):
    files, set_up, run = RUNNERS[runner]
    write_tests(project)
    for name, text in files.items():
        project.write(name, text)
    project.sh(f"{set_up} && ! ({run})")
    assert project.summaries() == FAULTS
    project.edit("crash.c", CRASH, "")
    project.sh(f"! ({run})")
    assert {fault["kind"]: fault["state"] for fault in project.json("list")} == {
        "signal": "fixed", "exit": "open"}


@pytest.mark.parametrize("style", ["fast", "threadsafe"])
def test_googletest(project, style):
    project.write("t.cc", "#include <gtest/gtest.h>\n#include <cassert>\n"
                  'TEST(A, Dies) { EXPECT_DEATH(assert(false), ""); }\n'
                  'TEST(A, Adds) { EXPECT_EQ(getenv("BUG"), nullptr); }\n')
    run = f"afid sh -c './t --gtest_death_test_style={style}; exit'"
    project.sh(f"afid g++ -o t t.cc -lgtest -lgtest_main && {run}")
    assert project.json("list") == []
    project.sh(f"! BUG=1 {run}")
    assert project.summaries() == ['A.Adds failed: getenv("BUG") == nullptr (t.cc:4)']


def test_a_sanitizer_report_in_a_death_test(project):
    project.build("int main() { int s; if (!fork()) *(char *)malloc(0) = ((char *)malloc(1))[9];"
                  "wait(&s); return !s; }", "-fsanitize=address")
    assert b"AddressSanitizer" in project.sh("afid ./prog").stderr
    assert project.json("list") == []


def test_files_of_earlier_steps_that_were_cleaned_up(project):
    """The fixed program goes on to a file that the failing one never opened."""
    source = """int main(int c, char **v) { chdir(v[1]);
        if (fgetc(fopen("first", "r")) == 'x') { BODY }
        return fgetc(fopen("second", "r")) != 'y'; }"""
    project.build(source.replace("BODY", CRASH))
    project.write("run.sh", "set -e; d=$(mktemp -d); trap 'rm -r $d' EXIT\n"
                            "echo x >$d/first; echo y | cat >$d/second; ./prog $d\n")
    project.sh("! afid sh run.sh")
    assert project.fault()["cases"][0]["argv"][0] == "./prog"
    project.build(source.replace("BODY", ""))
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_a_test_that_is_built_in_a_temporary_folder(project):
    write_tests(project)
    project.write("run.sh", "t=$(mktemp); cc -g -o $t crash.c; $t; s=$?; rm $t; exit $s")
    project.sh("! afid sh run.sh")
    project.edit("crash.c", CRASH, "")
    project.sh("afid sh run.sh")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("check, command", [
    ("./prog >out\n\tdiff out expected", ["make", "check"]),
    ("sh t.sh", ["sh", "t.sh"]),
])
def test_with_no_failing_program_the_case_is_what_compared_its_output(project, check, command):
    project.write("prog.c", 'int main(void) { puts("4"); }\n')
    project.write("Makefile", f"check: prog\n\t{check}\nprog: prog.o\n")
    project.write("t.sh", "./prog | diff - expected")
    project.sh("echo 5 >expected; ! afid make check")
    assert project.fault()["cases"][0]["argv"] == command
    project.edit("prog.c", "4", "5")
    project.sh("afid make prog")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_a_command_that_always_rebuilds_is_listed_with_the_reason(project):
    project.write("prog.c", 'int main(void) { puts("4"); }\n')
    project.sh("echo 5 >expected; ! afid sh -c 'cc -o prog prog.c && ./prog | diff - expected'")
    fault = project.fault()
    assert fault["state"] == "unreproduced" and "builds its code anew" in fault["reason"]


@pytest.mark.parametrize("command, script", [
    ("sh", "./wrong 2>&1 | grep -q sum || exit 1; until ./skip || :; do :; done; ./crash"),
    ("sh", 'run() { want=$1; shift; "$@"; [ $? = $want ] || f=1; }\n'
           "run 1 ./wrong; run 134 ./known; run 0 ./crash; exit $f"),
    ("python3", "from subprocess import run\nassert run('./known').returncode == -6\n"
                "run('./crash', check=True)"),
])
def test_more_ways_to_expect_a_failure(project, command, script):
    write_tests(project)
    project.write("run", script)
    project.sh(f"afid make CFLAGS='-g -w' wrong known skip crash && ! afid {command} run")
    assert project.summaries() == FAULTS[:1]


def test_a_program_under_valgrind(project):
    write_tests(project)
    project.write("Makefile", "check: crash\n\tvalgrind -q ./crash\n")
    project.sh("! afid make check")
    project.edit("crash.c", CRASH, "")
    project.sh("afid make check")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_a_scripts_own_bug_after_a_programs_expected_exit(project):
    project.build("int main() { return 1; }")
    project.write("s.py", "import subprocess\nsubprocess.call(['./prog'])\n[][0]\n")
    project.sh("! afid python3 s.py")
    assert project.summaries() == ["IndexError in <module> (s.py:3)"]


@pytest.mark.parametrize("run", [
    "afid afid ./prog", "afid sh -c 'afid ./prog; true'", "afid sh -c 'afid ./prog; exit 1'",
    "afid --monitor seccomp sh -c 'afid ./prog; true'",
    "AFID_HOME=$PWD/../outer afid env AFID_HOME=$AFID_HOME afid ./prog"])
def test_afid_inside_afid_records_once(project, run):
    project.write("prog.c", f"int main(void) {{ {CRASH} }}")
    project.sh(f"afid make prog CC='afid gcc'; {run}", None)
    assert (project.fault()["occurrences"], len(project.json("history"))) == (1, 1)
    assert not list(project.root.parent.glob("outer/spool/*"))


def test_afid_at_the_prompt_of_a_wrapped_shell(project):
    project.build(f"int main() {{ {CRASH} }}")
    shell = project.shell()
    shell.talk("afid bash --norc --noediting")
    assert "captured a fault" in shell.talk("afid ./prog")
    assert project.fault()["state"] == "open"
    shell.talk("exit")
    assert project.fault()["occurrences"] == 1


def test_the_debug_log_says_why_a_failure_is_no_case(project):
    project.build("int main(void) { return 2; }")
    project.sh("! AFID_LOG=debug afid sh -c '! ./prog hunter2; exit 1' 2>log")
    project.sh(r"grep './prog (pid [0-9]*) is no case: .*sh above it expected' log")
    project.sh("! grep hunter2 log")
