"""A change of the tests is never a fix, and a fix is never taken for a change of the tests."""

import pytest
from suites import FIXED, OPEN, TEST_CHANGED, states

PYTEST = "afid python3 -m pytest -q"
CALC = "def double(x):\n    return x * 3\n"
TESTS = """from calc import double

def test_zero():
    assert double(0) == 0

def test_two():
    assert double(2) == 4
"""
NEW_TEST = "\ndef test_five():\n    assert double(5) == 10\n"
FIX = ["-    return x * 3", "+    return x * 2"]


@pytest.fixture
def calc(project):
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("calc.py", CALC)
    project.write("test_calc.py", TESTS)
    return project


def notice(project):
    return project.terminal("afid", "true")


def test_a_weakened_test_beside_another_edit(calc):
    calc.sh(PYTEST + "; afid wait")
    calc.write("test_calc.py", TESTS.replace("== 4", "== 6"))
    calc.write("calc.py", "# Doubles.\n" + CALC)
    assert states(calc) == [TEST_CHANGED]
    assert notice(calc).startswith("afid: fault 1 is test-changed: ")
    for command in "list", "show 1":
        text = calc.sh(f"afid {command}").stdout
        assert b"test-changed" in text and b"fixed" not in text
    for command in "patch 1", "patch 1 --full", "export 1 -o ../fault.tar.zst":
        done = calc.sh(f"afid {command}", status=1)
        assert b"changed" in done.stderr and not done.stdout

    calc.write("test_calc.py", TESTS)
    assert states(calc) == [OPEN]
    assert notice(calc).startswith("afid: fault 1 is open again: ")
    calc.sh("afid replay")


def test_one_run_of_the_old_tests_tells_fixes_from_weakened_tests(calc):
    calc.env["AFID_LOG"] = "debug"
    tests = TESTS + "\ndef test_three():\n    assert double(3) == 6\n" \
                    "\ndef test_text():\n    assert double('a') == 'a a'\n"
    calc.write("test_calc.py", tests)
    calc.sh(PYTEST + "; afid wait")
    calc.write("test_calc.py", tests.replace("a a", "aa") + NEW_TEST)
    calc.edit("calc.py", "* 3", "* 2")
    assert states(calc) == [FIXED, FIXED, TEST_CHANGED]
    assert calc.patch(1) == FIX
    assert "+def test_five():" in calc.patch("1 --full")
    assert calc.json("show 1")["linked"] == [2]
    log = (calc.home / "daemon.log").read_text()
    after_verdicts = log[log.rindex("yet to be tried"):log.rindex("to decide its pass")]
    assert after_verdicts.count("a replay of") == 1


def test_the_configuration_of_the_runner_is_test_code(calc):
    settings = '[tool.pytest.ini_options]\naddopts = "-ra"\n'
    calc.write("pyproject.toml", settings)
    calc.sh(PYTEST + "; afid wait")
    for name, text in [
            ("pyproject.toml", settings.replace("-ra", "-k zero")),
            ("pytest.ini", "[pytest]\naddopts = --deselect test_calc.py::test_two\n"),
            ("conftest.py", "import calc\ncalc.double = lambda x: 2 * x\n")]:
        calc.write(name, text)
        assert states(calc) == [TEST_CHANGED], name
        (calc.root / name).unlink()
        assert states(calc) == [OPEN], name


def test_a_skipped_test_is_fixed_when_it_comes_back_and_passes(calc):
    calc.sh(PYTEST + "; afid wait")
    calc.edit("test_calc.py", "def test_two", "import pytest\n@pytest.mark.xfail\ndef test_two")
    assert states(calc) == [TEST_CHANGED]
    calc.edit("calc.py", "* 3", "* 2")
    calc.write("test_calc.py", TESTS + NEW_TEST)
    assert states(calc) == [FIXED]
    assert notice(calc).startswith("afid: fault 1 is fixed: ")
    assert calc.patch() == FIX


@pytest.mark.parametrize("argument, edit", [
    ("test_calc.py test_other.py", "rm test_calc.py"),
    ("test_calc.py::test_two", "sed -i s/test_two/test_2/ test_calc.py")])
def test_a_test_that_the_command_names_is_gone(calc, argument, edit):
    calc.write("test_other.py", "def test_other():\n    pass\n")
    calc.sh(f"{PYTEST} {argument}; afid wait; {edit}")
    assert states(calc) == [TEST_CHANGED]


def test_a_package_that_the_tests_import_is_no_test_code(calc):
    (calc.root / "calc.py").unlink()
    calc.write("calc/__init__.py", CALC + "\ndef test_connection():\n    return 1\n")
    calc.edit("test_calc.py", "double(2) == 4", "__import__('calc').test_connection() == 2")
    calc.sh(PYTEST + "; afid wait")
    calc.edit("calc/__init__.py", "return 1", "return 2")
    assert states(calc) == [FIXED]


def test_tests_in_the_module_that_they_test(calc):
    source = 'def double(x):\n    """\n    >>> double(2)\n    4\n    """\n    return x * 3\n'
    calc.write("calc.py", source)
    calc.write("other.py", "")
    calc.sh(PYTEST + " --doctest-modules calc.py other.py; afid wait")
    calc.edit("calc.py", "4", "6")
    assert states(calc) == [TEST_CHANGED]
    calc.write("calc.py", source.replace("* 3", "* 2"))
    assert states(calc) == [FIXED]


def test_a_script_with_its_own_tests(project):
    source = "import unittest\n" + CALC + """
class Doubling(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)

unittest.main()
"""
    project.write("calc.py", source)
    project.sh("afid python3 calc.py; afid wait")
    project.edit("calc.py", ", 4", ", 6")
    assert states(project) == [TEST_CHANGED]
    project.write("calc.py", source)
    assert states(project) == [OPEN]
    project.write("calc.py", source.replace("(2), 4", "(3), 6").replace("* 3", "* 2"))
    assert states(project) == [FIXED]
    assert project.patch() == FIX


CRATE = """pub fn double(x: i32) -> i32 { x * 3 }
#[test] fn doubles() { assert_eq!(double(2), 4); }
pub fn half(x: i32) -> i32 { x / 3 }

#[cfg(test)]
mod tests {
    const HALF: i32 = 2;
    #[test] fn halves() { assert_eq!(super::half(4), HALF); }
}
"""


def test_the_tests_in_a_rust_source(project):
    run = "afid rustc --test m.rs && afid ./m"
    project.write("m.rs", CRATE)
    project.sh(f"{run}; afid wait")
    project.edit("m.rs", "x * 3 }", "x * 2 }\n#[test] fn zero() { assert_eq!(double(0), 0); }")
    project.edit("m.rs", "= 2;", "= 1;")
    project.sh(run)
    assert states(project, "--all") == [FIXED, TEST_CHANGED]
    assert project.json("show 1")["verified"]
    assert project.patch(1) == ["-pub fn double(x: i32) -> i32 { x * 3 }",
                                "+pub fn double(x: i32) -> i32 { x * 2 }"]


def test_a_test_program_whose_source_is_deleted(project):
    project.write("twice.c", "int twice(int x) { return x * 3; }\n")
    source = """#include <setjmp.h>
        #include <stdarg.h>
        #include <stddef.h>
        #include <cmocka.h>
        int twice(int x);
        static void two(void **state) { assert_int_equal(twice(2), 4); }
        int main(void) {
            const struct CMUnitTest tests[] = {cmocka_unit_test(two)};
            return cmocka_run_group_tests(tests, NULL, NULL);
        }
        """
    build = "afid gcc -g -o t t.c twice.c -lcmocka"
    project.write("t.c", source)
    project.sh(f"{build} && afid ./t; afid wait; rm t.c")
    assert states(project) == [TEST_CHANGED]
    project.write("t.c", source)
    project.sh(build)
    assert states(project) == [OPEN]
    project.edit("t.c", ", 4", ", 6")
    project.sh(build)
    assert states(project) == [TEST_CHANGED]


@pytest.mark.soak
def test_a_candidate_cannot_pass_by_changing_the_configuration(calc):
    calc.write("pyproject.toml", "[tool.pytest.ini_options]\n")
    calc.commit()
    calc.sh(PYTEST + "; afid wait")
    calc.edit("calc.py", "* 3", "* 2")
    calc.sh("afid wait; afid export 1 -o ../fault.tar.zst; afid patch 1 >../fix.patch")
    calc.write("conftest.py", "import calc\ncalc.double = lambda x: 2 * x\n")
    calc.sh("git add -N conftest.py; git diff conftest.py >../cheat.patch")
    elsewhere = "AFID_HOME=$HOME/other afid try ../fault.tar.zst --patch"
    calc.sh(f"{elsewhere} ../fix.patch")
    assert b"test_two" in calc.sh(f"{elsewhere} ../cheat.patch", status=1).stdout


def test_a_weakened_test_is_restored_together_with_the_fix(calc):
    calc.sh(PYTEST + "; afid wait")
    # The new failure makes a new suite, which takes the first fault over.
    calc.write("test_calc.py", TESTS.replace("== 4", "== 6") + NEW_TEST)
    calc.sh(PYTEST, status=1)
    assert states(calc) == [TEST_CHANGED, OPEN]
    assert b"1 open, 1 test-changed\n" in calc.sh("afid status").stdout
    calc.sh(f"cat >test_calc.py <<'END'\n{TESTS}{NEW_TEST}END\nsed -i 's/3/2/' calc.py")
    assert states(calc) == [FIXED, FIXED]
    assert calc.patch(1) == FIX


@pytest.mark.parametrize("module, helper, check", [
    ("testing.helpers", "return abs(a - b) < 1e-9", "assert close"),
    ("checks", "assert abs(a - b) < 1e-9", "close")])
def test_a_helper_that_only_tests_import(calc, module, helper, check):
    path = module.replace(".", "/") + ".py"
    calc.write(path, f"def close(a, b):\n    {helper}\n")
    calc.write("test_calc.py", f"from calc import double\nfrom {module} import close\n"
                               f"def test_two():\n    {check}(double(2), 4)\n")
    calc.sh(PYTEST + "; afid wait")
    calc.edit(path, "1e-9", "10")
    assert states(calc) == [TEST_CHANGED]


def test_code_that_replaces_the_assertions(project):
    project.write("lib.js", "exports.sum = a => a.reduce((x, y) => x + y);\n")
    project.write("a.test.js", "const test = require('node:test'), assert = require('assert');\n"
                  "test('empty', () => { assert.equal(require('./lib').sum([]), 0); });\n"
                  "require('./lib');\n")
    project.sh("afid node --test; afid wait")
    project.write("lib.js", "exports.sum = a => 7; require('assert').equal = () => {};\n")
    assert "assertions off" in project.proven()["reason"]
    assert states(project) == [OPEN]
