"""Shrinking a fix to the hunks that it needs."""

import json

import pytest
from conftest import CRASH, HEADERS


def functions(count, tail):
    return "".join(f"int f{i}(void) {{\n    return {i}{tail};\n}}\n\n" for i in range(count))


def applies(project, check):
    project.sh("afid checkout --buggy ../buggy && afid patch >../fix && cd ../buggy &&"
               f" git apply ../fix && {check}")


@pytest.mark.parametrize("place", [0, 13])
def test_one_hunk_among_twenty(project, place):
    """The crash is in another file, so the stack gives no hint."""
    def write(tail, value):
        parts = [f"int f{i}(void) {{\n    return {value if i == place else str(i) + tail};\n}}\n"
                 for i in range(20)]
        project.write("parts.c", "\n".join(parts))
        project.sh("afid gcc -w -g -o prog main.c parts.c")

    project.write("main.c", f"int f{place}(void); int main(void) {{ if (f{place}()) {CRASH} }}")
    write("", 1)
    project.sh("! afid ./prog")
    write(" + 0", 0)
    isolation = project.proven()["isolation"]
    assert (isolation["hunks"], isolation["kept"], isolation["complete"]) == (20, 1, True)
    assert isolation["rebuilds"] <= 15
    assert project.patch() == ["-    return 1;", "+    return 0;"]
    assert len(project.patch("--full")) == 40


def test_hunks_that_need_each_other(project):
    source = ("int OLD;\n\nint limit = LIMIT;\n\nint get(void) {\nreturn OLD;\n}\n\n"
              f"int main() {{\nif (limit < 2 ||\n0 ||\nGUARD\n) {CRASH}\nreturn OLD;\n}}")
    project.build(source.replace("LIMIT", "1").replace("GUARD", "1"))
    project.sh("! afid ./prog")
    project.build(source.replace("LIMIT", "2").replace("GUARD", "0").replace("OLD", "NEW"))
    result = json.loads(project.sh("afid isolate --json").stdout)
    assert (result["hunks"], result["kept"]) == (5, 2)
    assert project.patch() == ["-int limit = 1;", "+int limit = 2;", "-1", "+0"]


def test_one_edit_that_fixes_two_faults(project):
    source = "void a() {\nA\n}\nvoid b() {\nB\n}\nint main(int c) { c > 1 ? b() : a(); return 0; }"
    project.build(source.replace("A", CRASH).replace("B", "abort();"))
    project.sh("! afid ./prog && afid wait && ! afid ./prog b")
    project.build(source.replace("A", "/* a */").replace("B", "/* b */"))
    assert [project.proven(number)["linked"] for number in (1, 2)] == [[2], [1]]
    assert project.patch("1") == ["-" + CRASH, "+/* a */"]
    assert project.patch("2") == ["-abort();", "+/* b */"]
    assert b"The same build also fixed fault 2" in project.sh("afid show 1").stdout


def test_a_new_file_brings_its_makefile_along(project):
    project.write("Makefile", "prog: main.o\n\tgcc -o $@ $^\n")
    project.write("main.c", HEADERS + functions(2, "") + f"int main(void) {{\n{CRASH}\n}}")
    project.write("README", "old")
    project.commit()
    project.sh("afid make && ! afid ./prog")
    project.write("main.c", HEADERS + functions(2, " + 0") +
                  "int main(void) {\nvoid safe(void); safe();\n}")
    project.write("safe.c", "void safe(void) {}")
    project.write("README", "new")
    project.edit("Makefile", "main.o", "main.o safe.o")
    project.sh("afid make")
    isolation = project.proven()["isolation"]
    assert (isolation["hunks"], isolation["kept"]) == (6, 3)
    applies(project, "make && ./prog && grep old README")


def test_a_script_with_windows_line_ends_and_no_last_one(project):
    project.write("s.py", "a = 1\r\nb = []\r\nc = 2\r\nb[0]")
    project.sh("! afid python3 s.py && afid wait")
    project.write("s.py", "a = 5\r\nb = []\r\nc = 2\r\nb[:0]")
    assert project.proven()["isolation"]["kept"] == 1
    applies(project, "python3 s.py && grep -q 'a = 1' s.py")


def test_nothing_to_isolate(project):
    project.crash()
    assert b"it has no fix" in project.sh("afid isolate", 1).stderr


def test_a_moved_line_is_not_taken_apart(project):
    source = "int main() {\nint *p = 0, n;\nA\nputs(\"\");\np = &n;\nB\nreturn 0;\n}"
    project.build(source.replace("A\n", "*p = 1;\n").replace("B\n", ""))
    project.sh("! afid ./prog")
    project.build(source.replace("A\n", "").replace("B\n", "*p = 1;\n") + "\n/* edited */")
    project.proven()
    assert project.patch() == ["-*p = 1;", "+*p = 1;"]
