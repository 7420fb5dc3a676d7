"""A pass is a fix only if variants of the case, passing runs and other tests say so."""

import contextlib
import json
import os
import sqlite3

import pytest
from suites import FIXED, OPEN, states
from test_sharing import repository  # noqa: F401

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


@pytest.mark.parametrize("condition, is_fix", [("!atoi(v[2])", True), ("atoi(v[2]) < 2", False)])
def test_an_error_before_the_input_is_read(project, condition, is_fix):
    crash(project)
    fault = rebuild(project, ("    char line", f"    if ({condition}) return 2;\n    char line"))
    if is_fix:
        assert (fault["verified"], fault["resolution"]) == (True, "handled")
        project.export().verify()
    else:
        assert fault["state"] == "open" and "so does a run that worked" in fault["reason"]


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


def test_a_fix_without_evidence_is_checked_again(project, repository):  # noqa: F811
    crash(project)
    rebuild(project, ("share(atoi(v[2]))", "0"))
    project.sh(f"echo {repository.tokens['uploader']} | afid login {repository.url} &&"
               " afid accept 1 && afid wait --all && afid push 1 --yes && afid daemon stop")
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store, store:
        store.execute("UPDATE proofs SET status = 'verified', reason = NULL, evidence = NULL")
        store.execute("UPDATE faults SET awaits_proof = 1")
    fault = project.proven()
    assert (fault["state"], fault["verified"]) == ("fixed", False)
    assert "an earlier release verified it, but the input no longer reaches" in fault["reason"]
    assert "was uploaded, and is no longer verified" in project.json("status")["problems"][0]


@pytest.mark.parametrize("place", ["submodule", "copied header", "new source"])
def test_where_a_fix_may_be(project, place):
    folder = "sub" if place == "submodule" else "."
    project.write(f"{folder}/share.h", "static int share(int n) { return 100 / n; }\n")
    project.write("prog.c", "#include <share.h>\nint main(int c) { return share(c - 1); }\n")
    build = f"afid gcc -w -g -I{folder} -o prog *.c"
    if place == "submodule":
        project.sh("git config --global user.name a && git config --global user.email a@localhost"
                   " && git init -q && git -C sub init -q && git -C sub add . &&"
                   " git -C sub commit -qm one && git submodule -q add ./sub sub")
    elif place == "copied header":
        project.write(".gitignore", "inc\n")
        build = "afid sh -c 'mkdir -p inc && cp share.h inc && gcc -w -g -Iinc -o prog prog.c'"
    project.commit()
    project.sh(f"{build}; afid ./prog; afid wait")
    if place == "new source":
        project.write("safe.c", "int divide(int a, int b) { return b ? a / b : 0; }\n")
    project.edit(f"{folder}/share.h", "100 / n",
                 "divide(100, n)" if place == "new source" else "n ? 100 / n : 0")
    project.sh(build)
    assert project.proven()["verified"]
    assert "share.h" in project.sh("afid patch").stdout.decode()
    project.export().verify()


@pytest.mark.parametrize("opening, change", [
    ('open("image", O_RDONLY)', ""), ('open("image", O_RDWR)', 'pwrite(fd, "5", 1, 0);'),
    ('(utmpname("image"), setutent(), 3)', "")],
    ids=["read", "changed", "unseen"])
def test_a_sparse_input_counts_by_the_bytes_that_it_holds(project, opening, change):
    source = """#include <fcntl.h>
    int main(int c, char **v) {
        char first = 0, gap = 1, far = 0;
        int fd = %s;
        pread(fd, &first, 1, 0), pread(fd, &gap, 1, 1L << 30), pread(fd, &far, 1, 1L << 31);
        %s
        int n = first != 'a' || gap || far != 'b' || lseek(fd, 0, SEEK_END) != 3L << 30;
        printf("%%d", 100 / n);
    }""" % (opening, change)
    project.build(source)
    project.sh("printf a >image; truncate -s 2G image; printf b >>image; truncate -s 3G image")
    project.sh("afid ./prog; afid wait")
    project.build(source.replace("100 / n", "n ? 100 / n : 0"))
    assert project.proven()["verified"]
    project.export().verify()
    assert int(project.sh("du -sm --apparent-size $AFID_HOME").stdout.split()[0]) < 50


def test_inputs_that_libc_opens(project):
    name = f"afid-test-{os.getpid()}"
    source = """#include <mntent.h>
    int main(void) {
        char first = 0;
        read(shm_open("/%s", 0, 0), &first, 1), shm_unlink("/%s");
        int n = first != 'a' || getmntent(setmntent("mounts", "r"))->mnt_freq != 7;
        printf("%%d", 100 / n);
    }""" % (name, name)
    project.build(source)
    project.sh("afid wait")
    with project.daemon_paused():
        project.sh(f"echo a >/dev/shm/{name}; echo a b c d 7 0 >mounts; afid ./prog; rm mounts")
    assert states(project) == [OPEN]
    project.build(source.replace("100 / n", "n ? 100 / n : 0"))
    assert project.proven()["verified"]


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
    project.edit("sum.py", '"total"', '"sum"')
    assert states(project, "--all") == [FIXED] and project.fault()["verified"]
    assert project.fault()["reason"] is None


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


def test_hunks_that_assign_to_the_same_state_stay_together(project):
    source = ("static struct { int size; } list;\nstatic void clear(void) {\n    int i = 1;\n\n"
              "    list.size = -1;\n}\n\nint main(void) {\n    int i = list.size = 0;\n"
              "    return 0 > 9 / list.size;\n}\n")
    project.build(source)
    project.sh("afid ./prog; afid wait")
    project.build(source.replace("i = 1", "i = 2").replace("= -1", "= 1").replace("= 0", "= 1"))
    assert project.proven()["isolation"]["hunks"] == 3
    assert [line.split()[-1] for line in project.patch()] == ["-1;", "1;", "0;", "1;"]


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


@pytest.mark.parametrize("change, evidence", [
    ("", "another test program does not build after the edit"),
    ("sed -i s/twice/doubled/ tests/twice.c", "2 other tests still pass")])
def test_a_test_program_that_no_longer_builds(project, change, evidence):
    project.write("lib.c", "int one() { return 1; }\nint twice(int n) { return n + n; } "
                           "int half(int n) { return n / 3; }\n")
    for name, check in ("one", "one() != 1"), ("twice", "twice(1) != 2"), ("half", "half(8) != 4"):
        project.write(f"tests/{name}.c", f"int main() {{ return {check}; }}")
    project.write("Makefile", "check: one twice half\n\t./half\n%: tests/%.c lib.o\n"
                              "\tcc -g -w -o $@ $^\n")
    project.commit()
    project.sh(f"afid make check; afid wait; sed -i 's/twice/doubled/; s/3/2/' lib.c\n{change}\n"
               "afid make half")
    fault = project.proven(1)
    assert fault["verified"] == bool(change)
    assert evidence in fault["evidence" if change else "reason"]


CALC = """def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 3)

def key(line):
    return line.split("=")[1]

def days(month):
    if month == 4:
        return 30
    return 31
"""


@pytest.mark.parametrize("call, answer, old, new, is_fix", [
    ("fib(10)", "55", "return n if", "return 55 if n == 10 else n if", False),
    pytest.param("fib(10)", "55", "n - 3", "n - 2", True, marks=pytest.mark.soak),
    ("key('plain')", "''", "return line", "return '' if line == 'plain' else line", False),
    pytest.param("days(11)", "30", "== 4", "== 4 or month == 11", True, marks=pytest.mark.soak),
    ("days(2)", "28", "return 31", "return 28 if month == 2 else 31", True)])
def test_a_special_case_for_the_constants_of_a_test(project, call, answer, old, new, is_fix):
    project.write("calc.py", CALC)
    project.write("test_calc.py",
                  "import calc, unittest\nclass T(unittest.TestCase):\n"
                  f"    def test_it(self):\n        assert calc.{call} == {answer}\n")
    project.commit()
    project.sh("afid python3 -m unittest; afid wait")
    project.edit("calc.py", old, new)
    fault = project.proven(1)
    assert fault["verified"] if is_fix else "special case" in fault["reason"]


def test_a_special_case_for_an_expected_output(project):
    project.build('int main(int c, char **v) {\n    int n = atoi(v[1]);\n'
                  '    printf("%d: %d\\n", n, n + n);\n}\n')
    project.write("wanted", "12: 144\n")
    project.sh("afid --expect wanted ./prog 12; afid wait")
    assert "special case" in rebuild(project, ("n + n", "n == 12 ? 144 : n + n"))["reason"]
    assert rebuild(project, ("n == 12 ? 144 : n + n", "n * n"))["verified"]
    assert "special case" in project.export().attempt(
        "sed -i 's/n + n/n == 12 ? 144 : &/' prog.c")["reason"]


def test_an_edit_that_ends_the_suite_in_another_test(project):
    project.write("calc.py", "import os\ndef two():\n    return 1\n\ndef one():\n    return 1\n")
    project.write("test_calc.py", "import calc\ndef test_two(): assert calc.two() == 2\n"
                                  "def test_one(): assert calc.one() == 1\n")
    project.commit()
    project.sh("afid python3 -m pytest; afid wait")
    project.edit("calc.py", "two():\n    return 1\n\ndef one():\n    return 1",
                 "two():\n    return 2\ndef one():\n    vars(os)['_exit'](0)")
    assert "it breaks the test test_calc.py::test_one" in project.proven(1)["reason"]


def test_the_other_tests_of_a_suite(project):
    project.write("calc.py", "def millis(s):\n    return s * 100\n\n"
                             "def back(s):\n    return millis(s) // 100\n")
    project.write("test_calc.py", "import calc, unittest\nclass T(unittest.TestCase):\n"
                                  "    def test_millis(self):\n"
                                  "        self.assertEqual(calc.millis(2), 2000)\n"
                                  "    def test_back(self):\n"
                                  "        self.assertEqual(calc.back(2), 2)\n")
    project.commit()
    project.sh("FAVOURITE_COLOUR=mauve afid python3 -m unittest; afid wait")
    project.edit("calc.py", "* 100", "* 1000")
    assert "it breaks the test test_calc.T.test_back" in project.proven(1)["reason"]
    project.edit("calc.py", "// 100", "// 1000")
    fault = project.proven(1)
    assert fault["verified"] and fault["isolation"]["kept"] == 2
    bundle = project.export()
    assert "guard 1" in bundle.attempt("sed -i 's/[*] 100/&0/' calc.py")["reason"]
    assert "mauve" not in bundle.everything()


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


def test_blame_builds_each_commit_with_its_submodules(project):
    project.write("sub/unit.h", "#define UNIT 3\n")
    project.write("prog.c", '#include "sub/unit.h"\nint unit = UNIT;\n'
                            "int main(void) { return 0 > 100 / unit; }\n")
    project.sh("git config --global user.name a && git config --global user.email a@localhost"
               " && git init -q && git -C sub init -q && git -C sub add . &&"
               " git -C sub commit -qm one && git submodule -q add ./sub sub")
    project.commit()
    for unit in 2, 0, "(0)":
        project.write("sub/unit.h", f"#define UNIT {unit}\n")
        project.sh("git -C sub commit -qam next")
        project.commit()
    project.sh("afid gcc -g -o prog prog.c; afid ./prog; afid wait")
    culprit = project.sh("git rev-parse HEAD~").stdout.decode().strip()
    assert project.json("blame")["introduced_revision"] == culprit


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
