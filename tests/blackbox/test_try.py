"""`afid try` follows the files that a candidate adds, and lets no edit of the tests by."""

import json

MAIN = """#include <stdio.h>
#include <stdlib.h>
int share(int);
int main(int c, char **v) { printf("%d\\n", share(atoi(v[1]))); }
"""
SHARE = """#include <assert.h>
int share(int n) {
    assert(n);
    return 100 * n;
}
"""
MAKEFILE = """CFLAGS = -g -MMD
prog: main.o libs.a
\tcc -o $@ $^
libs.a: share.o
\tar rcs $@ $^
"""
LIMIT = """int limit(void) {
    FILE *f = fopen("limit.txt", "r");
    return fgetc(f);
}
int main(void) { printf("%c\\n", limit()); }
"""


def export(project, command, fix):
    project.write(".git/info/exclude", "*.d\n__pycache__\n")
    project.sh(f"{command}; afid wait; {fix}; {command}")
    assert project.proven()["verified"]
    bundle = project.export()
    project.sh("git checkout -q .")
    return bundle


def attempt(project, bundle, edit):
    """Judges an edit of the whole project, which may touch files that the bundle lacks."""
    project.sh(f"{edit} && git add -A && git diff --cached >../desk/try.patch; git reset -q --hard")
    report = json.loads(bundle.sh("afid try $B --no-sandbox --patch try.patch --json; true"))
    return report["result"], report["skipped"], report.get("reason") or ""


def test_new_sources_and_libraries(project):
    project.write("main.c", MAIN)
    project.write("share.c", SHARE)
    project.write("Makefile", MAKEFILE)
    project.commit()
    bundle = export(project, "afid make && afid ./prog 0",
                    "sed -i 's/    assert/    if (!n) return 0;\\n&/' share.c")
    adds_file = ("echo 'double cos(double); int zero(int n) { return cos(n) == 1; }' >zero.c &&"
                 " sed -i 's/share.o/& zero.o/; s/cc .*/& -lm/' Makefile && ")
    assert attempt(project, bundle, adds_file + "echo junk >try.c && sed -i"
                   " 's/    assert/    int zero(int); if (zero(n)) return 0;\\n&/' share.c"
                   ) == ("pass", ["Makefile", "try.c"], "")
    result, _, reason = attempt(project, bundle, adds_file + "sed -i 's/-g/& -DNDEBUG/' Makefile")
    assert result == "fail" and "assertion" in reason


def test_a_new_input_is_no_fix_but_new_data_is(project):
    project.build(LIMIT)
    project.commit()
    bundle = export(project, "afid gcc -w -g -o prog prog.c && afid ./prog",
                    "sed -i 's/fgetc(f)/f ? & : 53/' prog.c")
    result, _, reason = attempt(project, bundle, "echo 5 >limit.txt")
    assert result == "fail" and "changes the input" in reason
    bundle.sh("afid checkout $B --buggy work && cd work && echo 5 >usual.txt &&"
              " echo 'const char *usual(void) { return \"usual.txt\"; }' >usual.c && sed -i"
              " 's/fgetc(f)/fgetc(f ? f : fopen(usual(), \"r\"))/; 1i const char *usual(void);'"
              " prog.c && afid try $B --no-sandbox --tree .")


def test_new_scripts_and_test_code(project):
    project.write("code_under_test.py", "OFFSET = 1\n")
    project.write("calc.py", "from code_under_test import OFFSET\n"
                             "def mean(xs):\n    return sum(xs) / (len(xs) + OFFSET)\n")
    project.write("tests/test_calc.py", "import unittest\nfrom calc import mean\n"
                  "class Test(unittest.TestCase):\n    def test_mean(self):\n"
                  "        found = mean([2, 4])\n        self.assertEqual(found, 3)\n")
    project.commit()
    bundle = export(project, "afid python3 -m unittest discover tests",
                    "echo 'OFFSET = 1 - 1' >code_under_test.py")
    assert attempt(project, bundle, "mkdir calc && mv calc.py calc/__init__.py && echo x >NOTES &&"
                   " echo 0 >calc/n.txt && echo 'OFFSET = int(open(\"calc/n.txt\").read())'"
                   " >code_under_test.py") == ("pass", ["NOTES"], "")
    assert attempt(project, bundle, "sed 's/ + OFFSET//' calc.py >tests/calc.py")[0] == "fail"
    result, _, reason = attempt(project, bundle, "printf 'import unittest\\n"
                                "unittest.TestCase.assertEqual = lambda *a: None\\n' >>calc.py")
    assert result == "fail" and "assertions off" in reason
