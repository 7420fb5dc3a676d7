"""unittest and minitest, and what Python and Ruby report of an exception."""

import re

import pytest
from suites import BACK, FIXED, OPEN, TEST_CHANGED, fault_of, site, states

UNITTEST = """import unittest
import calc

class Calc(unittest.TestCase):
    def test_double(self):
        self.assertEqual(calc.double(2), 4)

    def test_last(self):
        for n in range(3):
            with self.subTest(n=n):
                calc.last([n])

    def test_last_again(self):
        calc.last("a")

    @unittest.expectedFailure
    def test_known(self):
        calc.last([])

class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        calc.prepare()

    def test_prepared(self):
        self.fail("not yet")

if __name__ == "__main__":
    unittest.main()
"""
MINITEST = """require "minitest/autorun"
require_relative "../calc"

class CalcTest < Minitest::Test
  def test_double
    assert_equal 4, double(2)
  end

  def test_share
    share(0)
  end
end

describe "share" do
  it "takes nothing" do
    share(0)
  end
end
"""


def test_unittest(project):
    project.write("calc.py", "def last(xs):\n    return xs[len(xs)]\n\ndef double(x):\n"
                             "    return x * 3\n\ndef prepare():\n    return {}[1]\n")
    project.write("test_calc.py", UNITTEST)
    project.sh("afid python3 -m unittest", status=1)
    check, crash = fault_of(project, "test_double"), fault_of(project, "test_last")
    assert (check["kind"], site(check), check["message"]) == (
        "assertion", ("test_double", "test_calc.py", 6), "6 != 4")
    assert (crash["kind"], site(crash)) == ("exception", ("last", "calc.py", 2))
    assert crash["tests"] == ["test_calc.Calc.test_last", "test_calc.Calc.test_last_again"]
    assert site(fault_of(project, "setUpClass")) == ("prepare", "calc.py", 8)

    project.edit("calc.py", "{}[1]", "1")
    project.sh("afid python3 test_calc.py", status=1)
    assert states(project) == [OPEN, OPEN, FIXED, OPEN]
    project.edit("calc.py", "* 3", "* 2")
    assert states(project) == [FIXED, OPEN, FIXED, OPEN]
    project.edit("test_calc.py", "    def test_prep", "    @unittest.skip('')\n    def test_prep")
    assert states(project) == [FIXED, OPEN, FIXED, TEST_CHANGED]


def test_what_a_test_does_to_its_process_misleads_no_report(project):
    project.write("test_odd.py", """import os, unittest
class Odd(unittest.TestCase):
    def test_closes(self):
        os.closerange(3, 100)
    def test_quotes(self):
        self.fail('Traceback (most recent call last):\\n  File "a.py", line 1, in b\\nC: d')
try:
    import another_runner
except ImportError:
    unittest.main()
""")
    project.sh("afid python3 test_odd.py", status=1)
    assert states(project) == [OPEN]
    assert site(fault_of(project, "test_quotes")) == ("test_quotes", "test_odd.py", 6)


def test_minitest(project):
    project.write("calc.rb", "def double(x)\n  x * 3\nend\n\ndef share(n)\n  10 / n\nend\n")
    project.write("test/calc_test.rb", MINITEST)
    project.write("Rakefile", "require 'rake/testtask'\n"
                              "Rake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n")
    project.sh("afid rake test", status=1)
    check, crash = fault_of(project, "test_double"), fault_of(project, "ZeroDivisionError")
    assert (check["kind"], site(check)[1:]) == ("assertion", ("test/calc_test.rb", 6))
    assert "Expected: 4" in check["message"]
    assert (crash["kind"], site(crash)) == ("exception", ("share", "calc.rb", 6))
    assert sorted(crash["tests"]) == ["CalcTest#test_share", "share#takes nothing"]
    project.edit("calc.rb", "* 3", "* 2")
    assert project.proven(check["id"])["verified"]
    assert sorted(states(project), key=str) == [FIXED, OPEN]


def test_minitest_is_replayed_in_the_order_of_the_run(project):
    tests = "".join(f"  def test_{n}; assert_equal -1, turn; end\n" for n in range(8))
    project.write("turn.rb", "def turn\n  $turn = ($turn || 0) + 1\nend\n")
    project.write("turn_test.rb", "require 'minitest/autorun'\nrequire_relative 'turn'\n"
                                  f"class T < Minitest::Test\n{tests}end\n")
    printed = project.sh("afid ruby turn_test.rb", status=1).stdout.decode()
    order = re.findall(r"^T#test_\d", printed, re.MULTILINE)
    project.sh("afid wait")
    assert [fault["summary"].split()[0] for fault in project.json("list")] == order


CAUGHT = "import logging, sys\ndef f():\n    try: int('x')\n    except ValueError: {}\nf()\n{}\n"
SCRIPTS = {
    "logged": ("a.py", CAUGHT.format("logging.exception('no')", "sys.exit('no settings')"),
               "a.py exits 1: no settings"),
    "logged-at-the-top": ("a.py", "import logging, sys\ntry: int('x')\nexcept ValueError: "
                          "logging.exception('no')\nsys.exit('no settings')",
                          "a.py exits 1: no settings"),
    "wrapped": ("a.py", CAUGHT.format("\n        raise KeyError()", ""),
                "ValueError in f (a.py:3)"),
    "bug-in-handler": ("a.py", CAUGHT.format("typo", ""), "NameError in f (a.py:4)"),
    "destructor": ("a.py", "class C:\n    def __init__(self): int('x')\n"
                   "    def __del__(self): self.file\nC()\n", "ValueError in __init__ (a.py:2)"),
    "built-in": ("a.rb", "def load_prices; File.open('none') { |f| f.read }; end\nload_prices\n",
                 "Errno::ENOENT in load_prices (a.rb:1)"),
    "cause": ("a.rb", "def f\n  Integer('x')\nend\nbegin\n  f\nrescue\n  raise 'no settings'\nend",
              "ArgumentError in f (a.rb:2)"),
}


@pytest.mark.parametrize("name, text, summary", SCRIPTS.values(), ids=SCRIPTS)
def test_a_failure_is_named_for_its_cause(project, name, text, summary):
    project.write(name, text)
    project.sh(f"afid {'ruby' if name == 'a.rb' else 'python3'} {name}", status=1)
    assert project.summaries() == [summary]


def test_each_check_of_a_test_is_a_fault_of_its_own(project):
    project.write("calc.py", "def double(x):\n    return x * 3\n")
    project.write("test_calc.py", "import calc, unittest\nclass T(unittest.TestCase):\n"
                                  "    def test(self):\n"
                                  "        self.assertEqual(calc.double(2), 4)\n")
    project.sh("afid python3 -m unittest; afid wait")
    project.edit("calc.py", "3", "2")
    assert states(project) == [FIXED]
    project.edit("test_calc.py", "4)\n", "4)\n        self.assertEqual(calc.double(1), 5)\n")
    assert states(project) == [FIXED, OPEN]
    project.edit("test_calc.py", "def test(self):", "# moved\n    def test(self):")
    project.edit("calc.py", "2", "4")
    assert states(project) == [BACK, OPEN]
