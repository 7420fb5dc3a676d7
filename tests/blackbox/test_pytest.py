"""What is particular to pytest. test_suites.py has the rules that hold for all frameworks."""

import pytest
from suites import FIXED, OPEN, fault_of, site, states


@pytest.fixture(autouse=True)
def without_plugins(project):
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


@pytest.mark.parametrize("importer, options, name", [
    ("conftest.py", "", "conftest.py"),
    ("checks/unit/conftest.py", "", "(collection)"),
    ("checks/unit/test_calc.py", "-p xdist -n2", "checks/unit/test_calc.py")],
    ids=["first-conftest", "later-conftest", "workers"])
def test_a_failed_import_is_fixed_while_other_tests_fail(project, importer, options, name):
    project.write("calc.py", "limit = int('x')\n")
    project.write("checks/test_red.py", "def test_red():\n    assert 0\n" * (not options))
    project.write(importer, "import calc\ndef test_green():\n    pass\n")
    project.sh(f"afid python3 -m pytest -q {options}; afid wait")
    assert project.fault()["summary"] == f"{name}: ValueError in <module> (calc.py:1)"
    project.edit("calc.py", "'x'", "'1'")
    assert states(project) == [FIXED]


def test_doctests(project):
    project.write("calc.py", "def double(x):\n    '''\n    >>> double(2)\n    4\n    '''\n"
                             "    return x * 3\n\ndef half(x):\n    '>>> half(2)'\n    x / 0\n")
    project.sh("afid python3 -m pytest -q --doctest-modules", status=1)
    assert states(project) == [OPEN, OPEN]
    check = fault_of(project, "calc.double")
    assert (check["kind"], site(check)[1:], check["message"]) == (
        "assertion", ("calc.py", 3), "expected 4, got 6")
    assert site(fault_of(project, "ZeroDivisionError")) == ("half", "calc.py", 10)
