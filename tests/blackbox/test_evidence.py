"""A pass is a fix only if variants of the case, passing runs and other tests say so."""

import json

import pytest
from suites import FIXED, OPEN, states

C = """
static int width(const char *line) {
    assert(*line != '!');
    return strlen(strchr(line, ':') + 1);
}
static int share(int n) { return 100 / n; }
int main(int c, char **v) {
    char line[99];
    for (FILE *f = fopen(v[3], "r"); fgets(line, sizeof line, f);)
        printf("%s %d\\n", line, width(line));
    if (strcmp(v[1], "--split")) return fputs("unknown option\\n", stderr), 2;
    printf("share of %s: %d\\n", v[2], share(atoi(v[2])));
}
"""
PYTHON = """import sys
def main():
    total = 0
    for line in open(sys.argv[1]):
        total += int(line)
    print("total", total)
main()
"""
SUPPRESSED = ("fixed", "suppressed")
GUARD = ("return 100 / n", "return n ? 100 / n : 0")


def crash(project, number="0", text="a:1\n"):
    project.build(C)
    project.write("in.txt", text)
    project.sh(f"afid ./prog --split {number} in.txt; afid wait")


def rebuild(project, *edits):
    for old, new in edits:
        project.edit("prog.c", old, new)
    project.sh("afid gcc -w -g -o prog prog.c")
    return project.proven(1)


@pytest.mark.parametrize("number, text, old, new, reason", [
    ("0", "a:1\n", "--split", "--parts", "with parts in place of split"),
    ("0", "a:1\n", "share(atoi(v[2]))", "0", "it does not run that line"),
    ("1", "a:1\nplain\n", "    assert(", 'if (!strcmp(line, "plain\\n")) return 0;\nassert(',
     "special case"),
    ("0", "a:1\n", '    printf("share', '    if (c) exit(0);\n    printf("share',
     "ends runs that worked"),
    ("1", "!:1\n", "    assert(", "    // assert(", "only removes the failing assertion"),
    ("1", "!:1\n", "#include <assert.h>", "#define NDEBUG\n#include <assert.h>",
     "switches a check")], ids="renamed dropped special exit removed NDEBUG".split())
def test_an_edit_that_is_no_fix(project, number, text, old, new, reason):
    crash(project, number, text)
    fault = rebuild(project, (old, new))
    assert fault["state"] == "open" and reason in fault["reason"]


def test_a_true_fix_after_a_refuted_one(project):
    crash(project)
    assert rebuild(project, ("--split", "--parts"))["state"] == "open"
    project.edit("prog.c", "unknown option", "no such option")
    project.sh("afid gcc -w -g -o prog prog.c")
    assert states(project) == [OPEN]
    # Only a part of the edit is the fix, and it stands for the whole.
    fault = rebuild(project, GUARD)
    assert fault["verified"] and "only a part of the edit" in fault["reason"]
    assert "similar inputs give the same output as before" in fault["evidence"]
    assert f"Evidence: {fault['evidence']}." in project.sh("afid show").stdout.decode()
    assert project.patch() == [f"{sign}static int share(int n) {{ {code}; }}"
                               for sign, code in zip("-+", GUARD)]
    project.export().verify()


def test_accept(project):
    crash(project)
    assert b"no edit to accept" in project.sh("afid accept 1", status=1).stderr
    assert rebuild(project, ("share(atoi(v[2]))", "0"))["state"] == "open"
    project.sh("afid accept 1 && ! afid verify 1")
    fault = project.proven()
    assert (fault["state"], fault["verified"], fault["accepted"]) == ("fixed", False, True)
    bundle = project.export()
    assert bundle.manifest["accepted"] and "only a person" in bundle.verify()["reason"]
    assert "A person confirmed this fix" in bundle.sh("afid show $B")


def test_handlers(project):
    project.write("sum.py", PYTHON)
    project.write("in.txt", "1\nx\n2\n")
    project.sh("afid python3 sum.py in.txt; afid wait")
    for handler in "Exception", "ValueError":
        wrapped = f"\ntry: main()\nexcept {handler}: pass"
        project.write("sum.py", PYTHON.replace("\nmain()", wrapped))
        assert states(project, "--all") == [SUPPRESSED]
    assert b"swallows its error" in project.sh("afid patch", status=1).stderr
    assert project.json("status")["suppressed"] == 1
    project.write("sum.py", PYTHON.replace("total += int(line)",
                                           "try: total += int(line)\n        except: pass"))
    assert states(project, "--all") == [FIXED] and project.fault()["verified"]


def test_a_new_word_of_a_table_is_no_special_case(project):
    project.write("unit.py", "import sys\nUNITS = {'gram': 1}\nprint(UNITS[sys.argv[1]])\n")
    project.sh("afid python3 unit.py kilo; afid wait")
    project.edit("unit.py", "1}", "1, 'kilo': 1000}")
    assert project.proven()["verified"]


def test_a_fix_beside_other_findings(project):
    source = """static int *last;
    static void init(void) { { int x = 1; last = &x; } *last = 2; }
    int main(int c, char **v) { init(); return v[1][0] == 0; }"""
    project.build(source)
    project.sh("afid ./prog; afid wait")
    project.build(source.replace("return", "if (c < 2) return 2;\nreturn"))
    assert project.proven()["verified"]
    source = """static void init(void) { for (int i = 0; i < 20; i++) strdup("lost"); }
    int main(void) { init(); int *p = calloc(1, 4), r; free(p); r = *p; return r; }"""
    project.build(source, "-g -fno-builtin -fsanitize=address")
    project.sh("afid ./prog; afid wait")
    project.build(source.replace("free(p); r = *p;", "r = *p; free(p);"),
                  "-g -fno-builtin -fsanitize=address")
    assert project.proven(2)["verified"]


def test_a_fix_in_sql_that_the_program_loads(project):
    project.write("report.py", "import sqlite3, sys\ndb = sqlite3.connect(':memory:')\n"
                               "db.execute(open('schema.sql').read())\n"
                               "def run(name): db.execute(open(name).read())\nrun(sys.argv[1])\n")
    project.write("schema.sql", "select nothing")
    project.write("mine.sql", "select 1")
    project.commit()
    project.sh("afid python3 report.py mine.sql; afid wait")
    project.write("schema.sql", "select 2")
    fault = project.proven()
    assert fault["verified"] and project.patch() == ["-select nothing", "+select 2"]
    # A file that the command names is the user's input, and editing that fixes nothing.
    project.write("mine.sql", "select from")
    project.sh("afid python3 report.py mine.sql; afid wait")
    project.write("mine.sql", "select 1")
    project.edit("report.py", "import", "# edited\nimport")
    assert project.proven(2)["resolution"] is None


def test_an_isolated_patch_is_whole(project):
    project.build('static const char *ext = NULL;\n\nint main(int c, char **v) {\n'
                  "    ext = strchr(v[1], '.'), c += *ext == 0;\n"
                  '    if (c > 2) printf("%zu", strlen(ext));\n}\n')
    project.sh("afid ./prog name; afid wait")
    project.edit("prog.c", "= NULL", '= ""')
    project.edit("prog.c", "ext = strchr(v[1], '.'), c += *ext == 0;",
                 "if (strchr(v[1], '.')) ext = strchr(v[1], '.');")
    project.edit("prog.c", "#include <assert.h>", "/* unrelated */")
    project.sh("afid gcc -w -g -o prog prog.c && afid ./prog name -v")
    isolation = project.proven()["isolation"]
    assert (isolation["kept"], isolation["hunks"]) == (2, 3)


def test_an_isolated_patch_has_no_new_warning(project):
    project.write("prog.c", "static char *get(void) {\n    return 0;\n}\n\nint main(void) {\n"
                            "    char *item = get();\n    return *item;\n}\n")
    project.sh("afid gcc -g -Wall -o prog prog.c; afid ./prog; afid wait")
    project.edit("prog.c", "    char *item = get();\n    return *item;", "    return 0;")
    project.edit("prog.c", "static char *get(void) {\n    return 0;\n}\n", "")
    project.sh("afid gcc -g -Wall -o prog prog.c")
    isolation = project.proven()["isolation"]
    assert isolation["kept"] == isolation["hunks"] > 1


def test_other_test_programs(project):
    project.write("unit.h", "#define FACTOR 100\n")
    project.write("lib.c", "#include <stdlib.h>\n#include <unit.h>\n"
                           "int millis(int s) {\n    return s * FACTOR;\n}\n\n"
                           "int back(int s) {\n    return millis(s) / FACTOR;\n}\n")
    for name, wanted in ("back", 2), ("millis", 2000):
        project.write(f"tests/{name}.c", f'#include "../unit.h"\nint main() {{ printf("%p", main);'
                                         f"return {name}(2) != {wanted}; }}")
    project.write("Makefile", "check: back millis\n\t./back\n\t./millis\n%: tests/%.c lib.o\n"
                              "\tcc -g -w -o $@ $^\nlib.o: lib.c unit.h\n"
                              "\tmkdir -p inc; cp unit.h inc; cc -Iinc -c lib.c\n")
    project.write("NEWS", "one\n")
    project.commit()
    project.sh("afid make check; afid wait")
    project.edit("lib.c", "* FACTOR", "* 1000")
    project.sh("afid make -k back millis")
    assert "it breaks the test" in project.proven(1)["reason"]
    project.edit("lib.c", "/ FACTOR", "/ 1000")
    project.sh("afid make check")
    fault = project.proven(1)
    assert fault["evidence"] == "1 other test still passes" and fault["isolation"]["kept"] == 2

    bundle = project.export()
    assert "guard 1" in bundle.attempt("sed -i 's/[*] FACTOR/* 1000/' lib.c")["reason"]
    assert "before its checks" in bundle.attempt(
        "sed -i 's/return s /if (s) exit(0); &/' lib.c")["reason"]
    project.sh("git checkout lib.c && sed -i s/100/1000/ unit.h && echo two >>NEWS &&"
               " git diff >../desk/honest.patch")
    report = json.loads(bundle.sh("afid try $B --no-sandbox --patch honest.patch --json"))
    assert (report["result"], report["skipped"]) == ("pass", ["NEWS"])


def test_the_other_tests_of_a_suite(project):
    project.write("calc.py", "def millis(s):\n    return s * 100\n\n"
                             "def back(s):\n    return millis(s) // 100\n")
    project.write("test_calc.py", "import calc, unittest\nclass T(unittest.TestCase):\n"
                                  "    def test_millis(self):\n"
                                  "        self.assertEqual(calc.millis(2), 2000)\n"
                                  "    def test_back(self):\n"
                                  "        self.assertEqual(calc.back(2), 2)\n")
    project.commit()
    project.sh("afid python3 -m unittest; afid wait")
    project.edit("calc.py", "* 100", "* 1000")
    assert "it breaks the test test_calc.T.test_back" in project.proven(1)["reason"]
    project.edit("calc.py", "// 100", "// 1000")
    fault = project.proven(1)
    assert fault["verified"] and fault["isolation"]["kept"] == 2
    assert "guard 1" in project.export().attempt("sed -i 's/[*] 100/&0/' calc.py")["reason"]


@pytest.mark.parametrize("setup, folder", [
    ("echo '*.c text eol=crlf' >.gitattributes", "."),
    ("echo '*.c filter=up' >.gitattributes && git config filter.up.smudge 'sed s/here/HERE/' &&"
     " git config filter.up.clean 'sed s/HERE/here/'", "."),
    ("git init -q sub && mv prog.c sub && git -C sub add . && git -C sub -c user.name=a"
     " -c user.email=a@localhost commit -qm one && git submodule -q add ./sub sub", "sub")],
    ids=["line-ends", "filter", "submodule"])
def test_a_stash_is_no_fix(project, setup, folder):
    project.commit()
    project.write("prog.c", "/* here */\nint main(void) { int x = 0, *p = &x; return *p; }\n")
    project.sh(setup)
    project.commit()
    project.edit(f"{folder}/prog.c", "&x", "0")
    build = f"afid gcc -g -o prog {folder}/prog.c"
    project.sh(f"git pack-refs --all; {build}; afid ./prog; afid wait; git -C {folder}"
               f" -c user.name=a -c user.email=a@localhost stash; {build}")
    assert states(project) == [("fixed", "reverted")]


def test_blame_within_a_pull(project):
    project.write("prog.c", "int main(void) { int x = 0, *p = &x; return *p; }\n")
    project.commit()
    project.sh("afid gcc -g -o prog prog.c")
    project.edit("prog.c", "x = 0", "x = 3")
    before = project.commit()
    project.edit("prog.c", "&x", "0")
    culprit = project.commit()
    project.edit("prog.c", "x = 3", "x = 4")
    project.commit()
    project.sh("afid gcc -g -o prog prog.c; afid ./prog", status=None)
    blame = project.json("blame")
    assert [blame[key] for key in ("introduced_revision", "previous_revision", "source")] == [
        culprit, before, "git"]
    assert blame["exact"] and blame["previous_failure"] == "prog exits 3"
