"""One fault for each failing test. These rules hold for all frameworks, and are tried on pytest."""

import time

import pytest
from conftest import await_truth
from suites import BACK, FIXED, OPEN, TEST_CHANGED, fault_of, site, states

PYTEST = "afid python3 -m pytest -q"
CALC = """def last(xs):
    return xs[len(xs)]


def double(x):
    return x * 3
"""
TESTS = """import calc
import pytest

def test_fine():
    assert calc.double(0) == 0

def test_last():
    calc.last([1])

def test_double():
    assert calc.double(2) == 4
"""


@pytest.fixture
def calc(project):
    # Loading the machine's plug-ins would take longer than all else.
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("calc.py", CALC)
    project.write("test_calc.py", TESTS)
    return project


def add_tests(project, text):
    project.write("test_calc.py", (project.root / "test_calc.py").read_text() + text)


def test_each_failing_test_has_its_own_life(calc):
    calc.sh(PYTEST, status=1)
    crash, check = fault_of(calc, "test_last"), fault_of(calc, "test_double")
    assert crash["summary"] == "test_calc.py::test_last: IndexError in last (calc.py:2)"
    assert (crash["id"], crash["kind"], site(crash)) == (1, "exception", ("last", "calc.py", 2))
    assert (check["kind"], site(check)) == ("assertion", ("test_double", "test_calc.py", 11))
    assert check["message"].startswith("assert 6 == 4")

    calc.edit("calc.py", "len(xs)", "-1")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [FIXED, OPEN]
    assert [fault["occurrences"] for fault in calc.json("list")] == [1, 2]
    calc.edit("calc.py", "* 3", "* 2")
    assert states(calc) == [FIXED, FIXED]
    assert calc.patch(1) == ["-    return xs[len(xs)]", "+    return xs[-1]"]
    assert calc.patch(2) == ["-    return x * 3", "+    return x * 2"]
    assert calc.json("show 2")["passing_tests"] == ["test_calc.py::test_fine",
                                                    "test_calc.py::test_last"]

    add_tests(calc, "\ndef test_new():\n    assert calc.double(1) == 7\n")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [FIXED, FIXED, OPEN]
    calc.edit("calc.py", "-1", "len(xs)")
    assert states(calc) == [BACK, FIXED, OPEN]


def test_a_fix_of_one_test_is_verified_and_shared(calc):
    calc.commit()
    calc.sh(PYTEST + "; afid wait")
    calc.edit("calc.py", "len(xs)", "-1")
    assert calc.proven(1)["verified"]
    assert calc.sh("afid replay 1; afid replay 2; echo $?").stdout.endswith(b"1\n")
    calc.sh("afid export 1 -o ../fault.tar.zst")
    calc.sh("AFID_HOME=$HOME/other afid verify ../fault.tar.zst")


def test_tests_with_one_signature_are_one_fault(calc):
    add_tests(calc, "\n@pytest.mark.parametrize('n', range(30))\ndef test_many(n):\n"
                    "    assert calc.last([n]) != 29\n")
    calc.sh(PYTEST + " -k 'many or last'", status=1)
    fault = calc.fault()
    assert fault["summary"].startswith("test_calc.py::test_last and 30 more: IndexError")
    assert len(fault["tests"]) == 31
    assert b"test_calc.py::test_many[29]" in calc.sh("afid show").stdout
    # One of them goes on to fail in another way.
    calc.edit("calc.py", "len(xs)", "-1")
    assert states(calc) == [FIXED, OPEN]
    assert calc.json("show 2")["tests"] == ["test_calc.py::test_many[29]"]


def test_another_failure_of_a_fixed_test_is_a_new_fault(calc):
    calc.sh(PYTEST + " -k last; afid wait")
    calc.edit("calc.py", "len(xs)", "-1")
    assert states(calc) == [FIXED]
    calc.edit("calc.py", "-1", "1 // 0")
    assert states(calc) == [FIXED, OPEN]
    assert "test_last: ZeroDivisionError" in calc.json("show 2")["summary"]


def test_another_failure_of_a_fixed_program_is_a_new_fault(project):
    source = """int parse(int *p) { return *p; }
                int report(int n) { return n; }
                int main(void) { return report(parse(0)); }"""
    project.build(source)
    project.sh("afid ./prog; afid wait")
    source = source.replace("*p; }", "p ? *p : 0; }")
    project.build(source)
    project.build(source.replace("return n;", "return 9 / n;"))
    assert states(project) == [FIXED, OPEN]
    assert project.json("show 2")["summary"].startswith("SIGFPE in report")
    project.build(source.replace("return n;", "return n ? 9 / n : 0;"))
    assert states(project) == [FIXED, FIXED]
    assert len(project.json("show 1")["triples"]) == 1


def test_a_test_that_fails_only_after_another(calc):
    calc.write("calc.py", "seen = []\n\ndef add(x):\n    seen.append(x)\n    return len(seen)\n")
    calc.write("test_calc.py", "import calc\n\ndef test_a():\n    calc.add(1)\n\n"
                               "def test_b():\n    assert calc.add(1) == 1\n")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [OPEN]
    calc.edit("calc.py", "len(seen)", "len(set(seen))")
    fault = calc.proven()
    assert (fault["resolution"], fault["verified"]) == ("fixed", True)


def test_tests_after_the_death_of_a_suite_have_no_result(calc):
    calc.sh(PYTEST + "; afid wait")
    calc.edit("calc.py", "return xs[len(xs)]", "import os; os._exit(0)")
    assert states(calc) == [OPEN, OPEN]
    assert calc.json("show 2")["verdicts"][-1]["result"] == "inconclusive"
    calc.edit("calc.py", "os._exit(0)", "os.abort()")
    assert states(calc) == [OPEN, OPEN, OPEN]
    assert "test_last: SIGABRT" in calc.json("show 3")["summary"]


def test_a_test_that_fails_only_in_the_foreground(calc):
    # A replay is not given descriptor 99.
    add_tests(calc, "\ndef test_once():\n    import os\n"
                    "    assert os.system('test /dev/fd/99 -ef /dev/zero')\n")
    calc.sh(f"{PYTEST}; afid wait")
    calc.sh(f"{PYTEST} 99</dev/zero", status=1)
    assert states(calc) == [OPEN, OPEN, ("unreproduced", None)]
    fault = fault_of(calc, "test_once")
    assert fault["summary"] == "test_calc.py::test_once failed"
    assert fault["reason"].startswith("in the sandbox it passes")
    calc.sh("afid show 3 && afid fsck")


def test_skipped_and_renamed_tests_are_not_fixed(calc):
    calc.sh(PYTEST + "; afid wait")
    calc.edit("test_calc.py", "def test_last", "@pytest.mark.skip\ndef test_last")
    calc.edit("test_calc.py", "def test_double", "def check_double")
    calc.edit("calc.py", "def last", "# unrelated\ndef last")
    assert states(calc) == [TEST_CHANGED, TEST_CHANGED]


def test_a_module_that_does_not_load(calc):
    calc.write("calc.py", "def last(:\n")
    calc.sh(PYTEST, status=2)
    assert states(calc) == []
    calc.write("calc.py", "limit = int('x')\n" + CALC)
    calc.sh(PYTEST, status=2)
    assert calc.fault()["summary"] == "test_calc.py: ValueError in <module> (calc.py:1)"
    calc.edit("calc.py", "'x'", "'1'")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [FIXED, OPEN, OPEN]
    # Tests that cannot be loaded have not been removed.
    calc.edit("calc.py", "'1'", "'x'")
    assert states(calc) == [BACK, OPEN, OPEN]


def test_the_faults_of_a_suite_share_its_runs(calc):
    calc.env["AFID_LOG"] = "debug"
    calc.write("test_calc.py", "import calc, pytest\n@pytest.mark.parametrize('n', range(1, 41))\n"
                               "def test_n(n):\n    assert calc.double(n) == 2 * n\n")
    calc.sh(PYTEST + "; afid wait")
    log = calc.home / "daemon.log"
    before = log.read_text().count("a replay of")
    calc.edit("calc.py", "* 3", "* 4")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [OPEN] * 40
    assert log.read_text().count("a replay of") - before == 1
    assert {fault["occurrences"] for fault in calc.json("list")} == {2}

    # Two hunks fix 20 tests each. Without sharing, each fault would take at least 7 replays.
    calc.write("calc.py", "def double(x):\n    if x > 20:\n        return x * 3\n"
                          "    x += 0\n    return x * 4\n")
    assert states(calc) == [OPEN] * 40
    calc.sh("sed -i 's/[*] [34]/* 2/' calc.py")
    assert states(calc, "--all") == [FIXED] * 40
    assert all(fault["verified"] for fault in calc.json("list"))
    assert calc.patch(2) == calc.patch(39) == calc.patch("2 --full")
    assert log.read_text().count("a replay of") - before < 3 * 40


def test_workers_and_a_stop_at_the_first_failure(calc):
    calc.sh(PYTEST + " -p xdist -n1 -x; afid wait")
    assert site(fault_of(calc, "test_last")) == ("last", "calc.py", 2)


def test_forgetting_all_tests_erases_their_suite(calc):
    calc.write("data.txt", "rare-input-bytes")
    add_tests(calc, "\nopen('data.txt').read()\n")
    calc.sh(PYTEST + "; afid wait; afid forget 1 --yes")
    assert calc.sh("afid replay 2", status=1).stdout
    calc.sh("afid fsck")
    calc.sh("afid forget 2 --yes; afid wait")
    assert b"rare-input-bytes" not in calc.stored_bytes()


def test_a_suite_is_moved_forgotten_and_written_off(calc):
    calc.write("data.txt", "rare-input-bytes")
    add_tests(calc, "\nopen('data.txt').read()\n")
    calc.sh(PYTEST + "; afid wait; cd ..; mv project moved")
    calc.root = calc.root.with_name("moved")
    calc.sh("afid wait;" + PYTEST, status=1)
    assert [len(calc.json(f"show {n}")["cases"]) for n in (1, 2)] == [1, 1]

    # Another failure of a test is added once, and not again by each later build.
    calc.edit("calc.py", "len(xs)", "1 // 0")
    assert states(calc) == [OPEN] * 3
    calc.sh("afid forget 3 --yes")
    calc.edit("calc.py", "* 3", "* 2")
    assert states(calc) == [OPEN, FIXED]
    refusal = calc.sh("afid export 2 --test t", status=None).stderr
    assert b"whole run of its tests" in refusal and not (calc.root / "t").exists()

    calc.sh("afid wait --all; rm data.txt $(grep -l rare-input-bytes $AFID_HOME/blobs/*);"
            "afid fsck; afid fsck")
    assert states(calc) == [("unreproduced", None), FIXED]
    calc.edit("calc.py", "1 // 0", "-1")
    assert len(calc.json("show 1")["verdicts"]) == 3


def test_a_replay_uses_the_cache_of_the_same_source(calc):
    calc.write("test_calc.py", """import sys
compiled = []
sys.addaudithook(lambda event, words: event == "compile" and compiled.append(words[1]))
import calc
def test_double():
    assert calc.double(2) == 4, f"compiled: {calc.__file__ in compiled}"
""")
    # The replay starts in a later second than the run, as it does after a real suite.
    with calc.daemon_paused():
        assert b"compiled: True" in calc.sh(PYTEST, status=1).stdout
        second = int(time.time())
        await_truth(lambda: time.time() > second + 1)
    assert calc.fault()["message"].startswith("compiled: False")
    # Python itself takes its cache for valid after an edit of the same size in the same second.
    calc.sh("sed 's/x \\* 3/x * 2/' calc.py >new; touch -r calc.py new; mv new calc.py")
    assert states(calc) == [FIXED]


def test_a_program_that_crashes_in_one_test_hides_no_other(calc):
    calc.build("int main(int count, char **words) { return count > 1 ? *(int *)0 : 2; }")
    calc.write("test_calc.py", """import calc, subprocess
def test_double():
    assert calc.double(2) == 4
def test_crash():
    assert subprocess.run(["./prog", "x"]).returncode == 0
def test_usage():
    assert subprocess.run(["./prog"]).returncode == 2
""")
    calc.write("t.sh", """echo 1..2
        ./prog x && echo ok 1 - runs || echo not ok 1 - runs
        [ -s missing ] && echo ok 2 - writes || echo not ok 2 - writes""")
    calc.write("x.sh", """./prog x || a='<failure/>'
        [ -s missing ] || b='<failure/>'
        echo "<testsuite><testcase name='a'>$a</testcase><testcase name='b'>$b</testcase>" >r.xml
        echo '</testsuite>' >>r.xml; exit 1""")
    calc.sh(PYTEST + "; afid wait; afid sh t.sh; afid sh x.sh", status=1)
    assert sorted(summary.split()[0] for summary in calc.summaries()) == [
        "SIGSEGV", "a", "b", "runs", "test_calc.py::test_crash", "test_calc.py::test_double",
        "writes"]


def test_a_test_may_expect_a_compiler_to_fail(calc):
    calc.write("bad.c", "int y = ;\n")
    add_tests(calc, "\ndef test_refused():\n    import subprocess\n"
                    "    assert subprocess.run(['gcc', '-c', 'bad.c']).returncode\n")
    calc.sh(PYTEST, status=1)
    assert states(calc) == [OPEN, OPEN]
