"""Edits that make a case pass without a fix, and hunks that an isolated patch must keep."""

import pytest

SHARE = """import sys
def share(n):
    return 100 // n
def main():
    print(share(int(sys.argv[1])))
if __name__ == "__main__":
    main()
"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(p C)
enable_testing()
add_executable(prog prog.c)
add_test(NAME five COMMAND prog 5)
set_tests_properties(five PROPERTIES PASS_REGULAR_EXPRESSION "^20")
"""


def test_a_test_runner_that_has_only_passed_is_evidence(project):
    project.write("app.py", SHARE)
    project.write("test_app.py", "import app, unittest\nclass T(unittest.TestCase):\n"
                                 "    def test_five(self):\n        assert app.share(5) == 20\n")
    project.commit()
    project.sh("afid python3 -m unittest; afid python3 app.py 0; afid wait")
    project.edit("app.py", "// n", "// (n + 1)")
    assert "it breaks the test test_app.T.test_five" in project.proven(1)["reason"]
    project.edit("app.py", "(n + 1)", "(n or 1)")
    assert "1 other test still passes" in project.proven(1)["evidence"]
    report = project.export().attempt("sed -i 's|// n|// (n or 1) + (n == 5)|' app.py")
    assert report["result"] == "fail" and "guard" in report["reason"]


def test_a_test_that_fails_later_takes_the_verification_back(project):
    project.write("app.py", SHARE)
    project.write("tests/test_five.py", "import app\nassert app.share(5) == 20\n")
    project.write("tests/test_zero.py", "import app\napp.share(0)\n")
    project.commit()
    project.sh("PYTHONPATH=. afid python3 tests/test_zero.py; afid wait")
    project.edit("app.py", "// n", "// (n + 1)")
    assert project.proven(1)["verified"]
    project.sh("PYTHONPATH=. afid python3 tests/test_five.py; afid wait")
    fault = project.proven(1)
    assert fault["state"] == "open" and "tests/test_five.py`, which now fails" in fault["reason"]


def test_ctest_is_evidence(project):
    project.write("CMakeLists.txt", CMAKE)
    project.write("prog.c", "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) {\n"
                            '    printf("%d\\n", 100 / atoi(v[1]));\n}\n')
    project.commit()
    project.sh("cmake -B b -DCMAKE_C_FLAGS=-g && afid make -C b && afid ctest --test-dir b;"
               " afid b/prog 0; afid wait")
    project.sh("sed -i 's/atoi(v.1.)/(& + 1)/' prog.c && afid make -C b")
    assert "it breaks the test" in project.proven(1)["reason"]


CHECK = "#define CHECK(x) do { if (!(x)) { puts(#x); abort(); } } while (0)\n"


@pytest.mark.parametrize("source, flags, old, new, reason", [
    (CHECK + "int main() {\n    CHECK(1 > 2);\n}\n", "", " abort();", "", "the check CHECK off"),
    ('int main() {\n    return !printf("%d", 9 / atoi(getenv("JOBS") ?: "1"));\n}\n', "",
     "JOBS", "TASKS", "with TASKS in place of JOBS"),
    ("int *total;\nvoid report() {\n    *total = 1;\n}\nint main() {\n    report();\n}\n", "",
     "    report();\n", "", "the call at prog.c"),
    ('void say() { puts(strdup("a")); }\nint main() {\n    say();\n    say();\n    return 0;\n}\n',
     "-fsanitize=address", "return 0", "_Exit(0)", "skips what runs at exit")],
    ids="macro variable call leak".split())
def test_in_c(project, source, flags, old, new, reason):
    project.write("prog.c",
                  "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + source)
    build = f"afid gcc -g {flags} -o prog prog.c"
    project.sh(f"{build}; JOBS=0 afid ./prog; afid wait")
    project.edit("prog.c", old, new)
    project.sh(build)
    fault = project.proven(1)
    assert fault["state"] == "open" and reason in fault["reason"]


@pytest.mark.parametrize("new", [
    "try:\n        main()\n    except ArithmeticError:\n        pass",
    "import os\n    sys.excepthook = lambda *a: os._exit(0)\n    main()",
    "for once in [1]:\n        try:\n            main()\n        finally:\n            break"],
    ids="narrow hook finally".split())
def test_handlers_that_swallow_the_error(project, new):
    project.write("app.py", SHARE)
    project.sh("afid python3 app.py 0; afid wait")
    project.edit("app.py", "    main()", "    " + new)
    assert project.proven(1)["resolution"] == "suppressed"


def test_in_javascript(project):
    project.write("app.js", "let all = {};\n"
                            "all = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
                            "if (all.user) all.user.trim();\nconsole.log('ready');\n")
    project.sh("""afid node app.js </dev/null; afid wait; echo '{"user": 5}' | afid node app.js;"""
               " afid wait; sed -i '2s/.*/try { & } catch (e) { console.error(e.name); }/' app.js")
    assert project.proven(1)["verified"]
    project.sh("sed -i s/user/account/g app.js")
    assert "with account in place of user" in project.proven(2)["reason"]


PAIRS = """import sys


def parse(line):
    return line.split("=")[0], line.split("=")[1]


def keys(line):
    key, value = parse(line)


UNUSED = 1


print(parse(sys.argv[1])[0])
"""


def test_an_isolated_patch_keeps_imports_and_callers(project):
    project.write("app.py", PAIRS)
    project.sh("afid python3 app.py a; afid wait")
    project.write("app.py", "import logging\n" + PAIRS.replace("UNUSED = 1", "UNUSED = 2").replace(
        'return line.split("=")[0], line.split("=")[1]',
        'return line.partition("=") if len(line) < 99 else logging.error("long")').replace(
        "key, value", "key, _, value"))
    project.proven(1)
    assert [line.split()[-1] for line in project.patch() if line[0] == "+"] == [
        "logging", 'logging.error("long")', "parse(line)"]


def test_an_isolated_patch_frees_what_it_allocates(project):
    project.build("char *copy(char *s) {\n    return strcpy(0, s);\n}\n\nint unused = 1;\n\n"
                  "int main(int c, char **v) {\n    char *s = copy(v[0]);\n    puts(s);\n}\n")
    project.sh("afid ./prog; afid wait; sed -i 's/strcpy(0, /strdup(/; s/unused = 1/unused = 2/;"
               " s/puts(s);/& free(s);/' prog.c; afid gcc -w -g -o prog prog.c")
    assert project.proven(1)["isolation"]["kept"] == 2


def test_an_isolated_patch_removes_the_source_that_it_replaces(project):
    project.write("main.c", "int main() { return get(); }\n")
    project.write("old.c", "int get() { return *(int *)0; }\n")
    project.commit()
    project.sh("afid gcc -w -g -o prog *.c; afid ./prog; afid wait; rm old.c;"
               " echo 'int get() { return 0; }' >new.c; afid gcc -w -g -o prog *.c")
    assert project.proven(1)["verified"] and "-int get() { return *(int *)0; }" in project.patch()
