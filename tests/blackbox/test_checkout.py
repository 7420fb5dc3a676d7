"""`afid checkout` of a bundle gives a folder that builds and tests without afid."""

import hashlib
import json
import shlex

import pytest

WORK = shlex.quote("a b/it's $x=1&")
MAKEFILE = """prog: main.o half.o
\tcc -o $@ $^
%.o: %.c config.h
\tcc -g -I$(CURDIR) -c $<
config.h:
\tprintf '#define TWO 2\\n#define DATA "$(CURDIR)/data/n.txt"\\n' >$@
"""
MAIN = """#include <stdio.h>
#include <config.h>
int half(int);
int main(int c, char **v) {
    int n;
    fscanf(fopen(DATA, "r"), "%d", &n);
    printf("%d %s\\n", half(c > 2 ? n : 2), v[1]);
}
"""
HALF = "#include <assert.h>\nint half(int n) {\n    assert(n < 8);\n    return n / 2;\n}\n"
TRAP = "'; touch ~/ran; '$(touch ~/ran)`touch ~/ran`\"\n\\ @X@ *"
SHELL_SUITE = """. ./lib.sh
echo 1..3
is() { [ $2 = $3 ] && echo "ok $1" || { echo "not ok $1"; status=1; }; }
double 2; is "1 - doubles" $n 4
half 4; is "2 - halves" $n 2
double 0; is "3 - keeps zero" $n 0
exit $status
"""
PYTHON_SUITE = """import unittest
from lib import *
class Test(unittest.TestCase):
    def test_double(self): assert double(2) == 4
    def test_other(self): assert half(4) == 2
    def test_zero(self): assert double(0) == 0
"""


def export(project, command, fix, number=1):
    project.sh(f"{command}; afid wait; {fix}; {command}; true")
    assert project.proven(number)["verified"]
    return project.export(number)


def results(bundle, status, names="", folder=WORK):
    """The first two words of each line that test.sh prints, with no afid in reach."""
    text = bundle.sh(f"PATH=/usr/bin:/bin {folder}/.afid/test.sh {names} 2>errors", status)
    return [" ".join(line.split()[:2]) for line in text.splitlines()]


def fails_until_fixed(bundle):
    bundle.sh(f"afid checkout $B --buggy {WORK}")
    before = results(bundle, 1)
    assert before == ["FAIL case_1"] + [f"PASS guard_{n}" for n in range(1, len(before))]
    bundle.sh(f"patch -s -p1 -d {WORK} <in/fix.patch")
    assert results(bundle, 0) == ["PASS case_1"] + before[1:]
    return before


def test_a_c_program_whose_fix_adds_a_source(project):
    project.write("Makefile", MAKEFILE)
    project.write("main.c", MAIN)
    project.write("half.c", HALF)
    project.write("data/n.txt", "8\n")
    project.write(".gitignore", "config.h\n")
    project.commit()
    project.write("../trap", TRAP)
    bundle = export(project, 'afid make -s && afid ./prog "$(cat ../trap)" big',
                    "echo 'int bound(void) { return 99; }' >cure.c && sed -i 's/half.o/& cure.o/'"
                    " Makefile && sed -i 's/< 8/< bound()/; 1a int bound(void);' half.c")
    bundle.sh("afid checkout $B --buggy first && cd first && cc -I. -fsyntax-only main.c &&"
              " grep -qx 8 data/n.txt && ! grep -rE 'cure|bound\\(' . && .afid/build.sh")
    assert results(bundle, 1, "case_1", "first") == ["FAIL case_1"]
    # A folder that was built in can be moved, and is judged by its sources alone.
    bundle.sh("mv first moved && sed -i 's/< 8/< 99/' moved/half.c")
    assert results(bundle, 0, "case_1", "moved") == ["PASS case_1"]
    report = json.loads(bundle.sh("afid try $B --no-sandbox --tree moved --json"))
    assert (report["result"], report["skipped"]) == ("pass", [])
    bundle.sh("sed -i 's,/ 2,/ 4,' moved/half.c")
    assert "prints something else" in bundle.sh("moved/.afid/test.sh case_1", 1)
    assert "no test case_9" in bundle.sh("moved/.afid/test.sh case_9", 2)
    bundle.sh("echo oops >>moved/half.c")
    assert "the build fails" in bundle.sh("moved/.afid/test.sh", 2)

    bundle.sh("afid checkout $B --buggy new && patch -s -p1 -d new <in/fix.patch")
    assert results(bundle, 0, "case_1", "new") == ["PASS case_1"]
    bundle.sh("! test -e ran")


def test_a_suite_in_which_another_test_still_fails(project):
    project.write("lib.sh", "double() { n=$(($1 * 3)); }\nhalf() { n=$(($1 / 3)); }\n")
    project.write("test_lib.sh", SHELL_SUITE)
    bundle = export(project, "afid sh test_lib.sh", "sed -i 's/\\* 3/* 2/' lib.sh")
    assert fails_until_fixed(bundle)[:2] == ["FAIL case_1", "PASS guard_1"]
    bundle.sh(f"echo 'exit 1' >{WORK}/lib.sh")
    assert results(bundle, 1, "case_1 guard_1") == ["FAIL case_1", "FAIL guard_1"]


@pytest.mark.soak
@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_a_python_suite(project, runner):
    project.write("lib.py", "def double(n): return n * 3\ndef half(n): return n // 3\n")
    project.write("test_lib.py", PYTHON_SUITE)
    bundle = export(project, f"afid python3 -m {runner} -q", "sed -i 's/\\* 3/* 2/' lib.py")
    assert fails_until_fixed(bundle) == ["FAIL case_1", "PASS guard_1"]


@pytest.mark.soak
def test_an_exception_that_becomes_an_error_with_the_same_status(project):
    project.write("main.py", "import sys\nn = int(input())\nprint(8 // n)\n")
    fails_until_fixed(export(project, "echo 0 | afid python3 -S main.py",
                             "sed -i '2a if not n: sys.exit(\"n is zero\")' main.py"))


def test_no_input_is_written_outside_the_folder(project):
    project.write("main.sh", "read n <in.txt; [ $n != 0 ] || { echo zero >&2; exit 3; }\n")
    bundle = export(project, "echo 0 >in.txt; afid sh main.sh", "sed -i 's/!=/=/' main.sh")
    root, inputs = bundle.manifest["folder"], bundle.suite["cases"][0]["run"]["inputs"]
    data = next(item for item in inputs if item["path"] == f"{root}/in.txt")
    inputs.append({"path": f"{root}/out", "type": "symlink",
                   "target": "../" * 30 + str(bundle.desk)[1:]})
    inputs += [{**data, "path": path} for path in (
        f"{root}/out/escaped", f"{bundle.desk}/escaped", f"{root}/.git/config",
        f"{root}/.afid/test.sh")]
    cases = json.dumps(bundle.suite).encode()
    next(item for item in bundle.manifest["files"] if item["name"] == "cases.json").update(
        size=len(cases), sha256=hashlib.sha256(cases).hexdigest())
    (bundle.desk / "in/cases.json").write_bytes(cases)
    (bundle.desk / "in/manifest.json").write_text(json.dumps(bundle.manifest))
    bundle.sh("tar -C in --zstd -cf forged.tar.zst . && afid checkout forged.tar.zst --fixed work")
    assert results(bundle, 0, "case_1", "work") == ["PASS case_1"]
    bundle.sh("! test -e escaped && ! test -e work/.git")


@pytest.mark.soak
@pytest.mark.parametrize("name, text, command", [
    ("m.cpp", '#include <vector>\nint main() { return std::vector<int>(2).at(2); }',
     "afid g++ -g -o m m.cpp && afid ./m"),
    ("M.java", "class M { public static void main(String[] a) { int[] v = {0, 0};"
     " System.out.println(v[(2)]); } }", "afid javac -d out M.java && afid java -cp out M"),
    ("m.go", "package main\nfunc main() { v := []int{0, 0}; println(v[(2)]) }",
     "afid go run m.go"),
    ("m.rs", 'fn main() { let v = vec![0, 0]; println!("{}", v[(2)]); }',
     "afid rustc -g m.rs && afid ./m"),
    ("m.js", "console.log([[0], [0]][(2)].length)", "afid node m.js"),
    ("m.rb", "puts [0, 0].fetch(2)", "afid ruby m.rb"),
])
def test_other_languages(project, name, text, command):
    project.write(name, text + "\n")
    fails_until_fixed(export(project, command, f"sed -i 's/(2)\\([];]\\|$\\)/(1)\\1/' {name}"))
