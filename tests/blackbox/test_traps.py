"""Ways in which a case comes to pass, or to fail again, that make no triple and no regression."""

import re

import pytest
from conftest import CRASH, HEADERS, READER

OVERFLOW = """int main(int c, char **v) {
    char *name = malloc(16);
    /* DEBUG */
    char **list = calloc(2, 8);
    list[0] = name;
    memset(name, 'x', 40);
    return list[0][0] != 'x';
}
"""
TEST = HEADERS + "int twice(int);\nint main(void) {\n    assert(twice(2) == 4);\n}\n"
TWICE = "int twice(int x) {\n    return x + 1;\n}\n"


def summary(fault):
    return fault["state"], fault["resolution"], len(fault["triples"])


def test_a_build_without_the_sanitizer(project):
    body = "char *p = malloc(4); p[c + 2] = 1; free(p);"
    project.crash(body, "-g -fsanitize=address")
    project.reader(body + "/* edited */")
    assert summary(project.proven()) == ("open", None, 0)


def test_a_flag_that_afid_does_not_know(project):
    project.write("zero.h", "#define GUARD 0\n")
    body = f"\n#ifndef GUARD\n{CRASH}\n#endif\n"
    project.commit()
    project.crash(body)
    project.reader(body + "/* edited */", "-g -include zero.h")
    fault = project.proven()
    assert summary(fault) == ("open", None, 0)
    assert "the buggy revision passes too" in fault["reason"]


def test_a_second_build_folder(project):
    project.crash("assert(0);")
    project.edit("prog.c", "return 2", "return 3")
    project.sh("mkdir release && cd release && afid gcc -w -DNDEBUG -o prog ../prog.c")
    assert project.outcome() == ("open", ["fail"])


def test_an_option_in_a_generated_header(project):
    project.write("Makefile", "prog: prog.c\n\techo '#define ON $(ON)' >on.h\n\tgcc -o $@ $<\n")
    project.write("prog.c", f'#include "on.h"\nint main(void) {{ if (ON) {CRASH} }}')
    project.sh("afid make ON=1 && ! afid ./prog")
    project.edit("prog.c", "int main", "/* edited */ int main")
    project.sh("afid make ON=0")
    fault = project.proven()
    assert summary(fault) == ("open", None, 0)
    assert "on.h changed" in fault["reason"]


def test_a_printf_that_hides_an_overflow(project):
    project.build(OVERFLOW)
    project.sh("! afid ./prog")
    masked = OVERFLOW.replace("/* DEBUG */", 'printf("%p\\n", name);')
    project.build(masked)
    fault = project.proven()
    assert summary(fault) == ("open", None, 0)
    assert "only masks the fault: AddressSanitizer: heap-buffer-overflow" in fault["reason"]
    assert b"only masks" in project.sh("afid verify", 1).stdout

    project.build(masked.replace("40", "16"))
    fault = project.proven()
    assert (fault["verified"], fault["fixed_revision"]) == (True, project.revisions()[-1])
    assert project.patch() == ["-    memset(name, 'x', 40);", "+    memset(name, 'x', 16);"]


def test_each_side_runs_once_under_the_added_sanitizer(project):
    project.crash()
    project.reader("")
    log = project.sh("afid wait --all && AFID_LOG=debug afid verify").stderr.decode()
    assert re.findall(r"prog under AddressSanitizer: (\d+)", log) == ["1", "1"]


def test_a_stray_read_elsewhere_does_not_undo_a_fix(project):
    source = ("int peek(void) { char *p = calloc(4, 1); return p[5]; }\n"
              "int main() {\npeek();\nBODY\n}")
    project.build(source.replace("BODY", CRASH))
    project.sh("! afid ./prog")
    project.build(source.replace("BODY", ""))
    assert project.proven()["verified"] is True


def test_a_stash(project):
    project.write("prog.c", HEADERS + READER.replace("BODY", ""))
    project.commit()
    project.crash()
    project.sh("git stash -q && afid gcc -w -g -o prog prog.c")
    assert summary(project.proven()) == ("fixed", "reverted", 0)
    assert b"reverted" in project.sh("afid verify", 1).stdout


def switch(project, words):
    project.sh(f"git checkout -q {words} && afid gcc -w -g -o prog prog.c")


def test_a_switch_of_branch(project):
    project.write("prog.c", HEADERS + READER.replace("BODY", ""))
    project.commit("good")
    project.sh("git branch old")
    project.edit("prog.c", "{  }", f"{{ {CRASH} }}")
    project.commit("bad")
    project.crash()
    switch(project, "old")
    project.reader("/* other work */")
    project.commit("other")
    project.reader("/* more */")
    assert project.outcome() == ("open", ["fail"])
    assert "old does not descend" in project.fault()["stale"][0]["detail"]


@pytest.mark.parametrize("rewrite", [
    "git commit -qa --amend -m other",
    "git stash -q && git checkout -q -b base HEAD~ && git commit -qm b --allow-empty &&"
    " git checkout -q main && git rebase -q base && git stash pop -q",
], ids=["amend", "rebase"])
def test_a_rewritten_branch_is_the_same(project, rewrite):
    project.commit("first")
    project.crash()
    project.commit("bad")
    project.crash(CRASH + " ")
    project.edit("prog.c", CRASH, "")
    project.sh(f"afid wait && afid forget 1 && ! afid ./prog in.txt && {rewrite}")
    project.sh("afid gcc -w -g -o prog prog.c")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_an_older_branch_is_no_regression(project):
    project.write("prog.c", HEADERS + READER.replace("BODY", CRASH))
    project.write("in.txt", "x\n")
    project.commit("bad")
    project.crash()
    project.sh("git checkout -qb fix")
    project.reader("")
    project.commit("fix")
    switch(project, "main")
    project.sh("! afid ./prog in.txt")
    project.commit("other work")
    project.reader(CRASH + "/* more */")
    assert summary(project.fault()) == ("fixed", "fixed", 1)
    project.sh("git checkout -q . && git merge -q --no-edit fix")
    project.reader(CRASH + "/* again */")
    assert summary(project.fault()) == ("regressed", "fixed", 1)


def check(project, test="tests/t.c", status=None):
    project.write("Makefile", f"check:\n\tgcc -g -o t {test} twice.c\n\t./t\n")
    project.sh("afid make check && afid wait" if status == 0 else "! afid make check && afid wait")


@pytest.mark.parametrize("test, also", [("tests/t.c", ""), ("t.c", ""), ("t.c", "/* edited */")])
def test_a_weakened_test(project, test, also):
    project.write(test, TEST)
    project.write("twice.c", TWICE)
    check(project, test)
    project.edit(test, "== 4", "> 0")
    project.write("twice.c", TWICE + also)
    check(project, test, 0)
    assert summary(project.proven()) == ("fixed", "test-changed", 0)
    assert b"tests changed" in project.sh("afid verify", 1).stdout


def test_a_fix_that_comes_with_a_weaker_test(project):
    project.write("tests/t.c", TEST)
    project.write("twice.c", TWICE)
    check(project)
    project.edit("tests/t.c", "== 4", "> 0")
    project.edit("twice.c", "+ 1", "* 2")
    check(project, status=0)
    assert project.proven()["verified"] is True
    assert project.patch() == ["-    return x + 1;", "+    return x * 2;"]


def test_the_product_under_a_test_runner_is_no_test(project):
    project.write("Makefile", "check:\n\tgcc -o prog prog.c twice.c\n\t./prog in.txt\n")
    project.write("twice.c", TWICE)
    project.write("prog.c", HEADERS + READER.replace("BODY", CRASH))
    project.sh("echo x >in.txt; ! afid make check")
    project.edit("prog.c", CRASH, "")
    project.sh("afid make check")
    assert summary(project.fault()) == ("fixed", "fixed", 1)


@pytest.mark.slow
def test_a_slow_job_that_is_made_a_little_faster(project):
    source = ("#include <time.h>\nint main() { while (clock() < N * CLOCKS_PER_SEC) {} }")
    project.build(source.replace("N *", "12 *"))
    project.sh("afid timeout -s INT 2.6 ./prog", None)
    project.build(source.replace("N *", "1.5 *"))
    project.sh("afid wait --all")
    assert [fault["triples"] for fault in project.json("list")] == [[]]


@pytest.mark.parametrize("tracked", [True, False])
def test_an_input_that_was_wrong(project, tracked):
    project.write("in.txt", "x")
    project.commit()
    project.sh(":" if tracked else "git rm -q --cached in.txt")
    project.crash("return 3;")
    project.sh("afid wait && echo y >in.txt && afid ./prog in.txt")
    fault = project.json("list --all")[0]
    assert summary(fault) == (("dismissed", "obsolete", 0) if tracked else ("open", None, 0))
    project.sh("echo xx >in.txt; ! afid ./prog in.txt")
    assert summary(project.fault()) == ("open", None, 0)


def test_expected_output_that_was_wrong(project):
    project.build('int main() { puts("4"); }')
    project.write("want", "5\n")
    project.commit()
    project.sh("afid --expect want ./prog && afid wait && echo 6 >want")
    project.sh("afid --expect want ./prog && afid ./prog")
    assert [fault["state"] for fault in project.json("list")] == ["open", "open"]
    project.sh("echo 4 >want && afid --expect want ./prog")
    assert [fault["resolution"] for fault in project.json("list --all")] == ["obsolete"] * 2


@pytest.mark.parametrize("name, source, edit, state", [
    ("prog.c", "int main(int c) {\nEDIT\nreturn c / (c - 1); }", "return 0;", "open"),
    ("prog.c", "int main(int c) {\nEDIT\nreturn c / (c - 1); }", "if (c < 2)\nreturn 0;", "fixed"),
    ("s.py", "def f():\n    EDIT\n    1 / 0\nf()", "return  # for now\n", "open"),
    ("s.py", "def f():\n    EDIT\n    1 / 0\nf()", "if f:\n        return", "fixed"),
])
def test_an_early_return_where_there_is_no_input(project, name, source, edit, state):
    build, run = ("afid gcc -o prog prog.c", "./prog") if ".c" in name else (":", "python3 s.py")
    project.write(name, source.replace("EDIT", ""))
    project.sh(f"{build} && ! afid {run} && afid wait")
    project.write(name, source.replace("EDIT", edit))
    project.sh(build)
    assert project.fault()["state"] == state


@pytest.mark.parametrize("fill", [
    "getrandom(draws, 40, 0)",
    "srand(time(0) - getpid()); for (int i = 0; i < 40; i++) draws[i] = rand()"])
def test_a_lucky_draw(project, fill):
    def build(skipped, body):
        project.build(f"""#include <sys/random.h>
            #include <time.h>
            int main() {{ unsigned char draws[40]; {fill};
            for (int i = 0; i < 40; i++) putchar('0' + draws[i] % 3);
            fflush(0);
            if (draws[{skipped}] % 3 == 0) {body} }}""")

    build(0, CRASH)
    draws = project.sh("while afid ./prog >draws; do :; done; cat draws").stdout
    build(draws.index(b"1"), CRASH)
    fault = project.proven()
    assert summary(fault) == ("open", None, 0)
    assert "with others" in fault["reason"]
    build(0, ";")
    assert project.proven()["verified"] is True
