"""afid locate."""

import json

import ledger
import pytest
from conftest import CRASH


def ranked(project):
    """The text of each line, best first, and what afid says of it."""
    suspects = project.json("locate")
    scores = [suspect["score"] for suspect in suspects]
    assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1
    return [((project.root / suspect["file"]).read_text().splitlines()[suspect["line"] - 1].strip(),
             suspect) for suspect in suspects]


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-O2 -s"), ("clang", "-g -fsanitize=address"), ("g++", "-g -fpermissive -static")])
def test_a_cause_that_is_not_on_the_stack(project, compiler, flags):
    ledger.fail(project, flags=flags, compiler=compiler)
    before = project.sh("cksum prog; ls").stdout
    lines = ranked(project)
    assert any("the bug" in text and not suspect["frame"] for text, suspect in lines[:5]), lines
    assert not any("printf" in text for text, _ in lines)
    assert {suspect["method"] for _, suspect in lines} == {"coverage"}
    assert project.sh("cksum prog; ls").stdout == before


def test_passing_commands_and_a_shared_library(project):
    project.write("lib.c", "char *name(int n) {\n if (n == 7)\n return 0;\n return \"a\";\n}\n")
    project.write("main.c", "char *name(int);\nint main(int c, char **v) {\n"
                  " return *name(atoi(v[1])) == 0;\n}\n")
    project.sh("afid sh -c 'gcc -g -shared -fPIC -o libx.so lib.c && gcc -w -g -o prog main.c -L."
               " -lx -Wl,-rpath,$PWD' && afid ./prog 3; afid ./prog 7; :")
    assert [(text, suspect["score"], suspect["passing"]) for text, suspect in ranked(project)[:2]
            ] == [("if (n == 7)", 1, 0), ("return 0;", 1, 0)]
    shown = project.sh("afid locate").stdout.decode()
    assert "Ochiai" in shown and "#2  1.000     3 |  return 0;" in shown


def test_ties_go_to_the_change_the_stack_and_then_to_what_feeds_the_failure(project):
    source = ("int a, b = 1, sum;\nint main() {\nsum++;\n"
              + "".join(f"a += {n};\n" for n in range(9))
              + "b = 2;\nsrand(a);\nreturn sum / b;\n}\n")
    project.build(source)
    project.commit()
    project.sh("afid forget --project --yes")
    project.build(source.replace("b = 2", "b = 0"))
    project.sh("afid ./prog", status=None)
    assert [text for text, _ in ranked(project)[:4]] == ["b = 0;", "return sum / b;", "sum++;",
                                                         "a += 8;"]


@pytest.mark.parametrize("right, wrong", [
    ("#define ROOM 3", "#define ROOM 2"), ('{"b", 2},', '{"b", 0},'),
    ("static int unit(long wide) {", "static int unit(char wide) {")], ids=["macro", "row", "head"])
def test_a_changed_line_with_no_code_of_its_own(project, right, wrong):
    source = """#define ROOM 3
        #define SPARE 1
        char slots[ROOM];
        struct { char *name; int size; } kinds[] = {
            {"a", 1},
            {"b", 2},
        };
        static int unit(long wide) {
            return wide != 0;
        }
        int main() {
            if (getchar() != 'b')
                return SPARE - SPARE;
            int left = (sizeof slots - 2) * kinds[1].size * unit(256);
            return 6 / left == 0;
        }"""
    project.build(source)
    project.commit()
    project.build(source.replace(right, wrong).replace("SPARE 1", "SPARE 2"))
    project.sh("echo b | afid ./prog", status=None)
    lines = ranked(project)
    assert (lines[0][0], lines[0][1]["score"]) == (wrong, 1), lines
    assert all(suspect["score"] < 1 for text, suspect in lines if "SPARE" in text)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_condition_that_wrongly_skips_a_line(project, compiler):
    project.build("""char *name;
        int main() { int c = getchar();
            if (c < 'z') /* the bug */
                name = "letter";
            c++;
            return *name == 0; }""", compiler=compiler)
    project.sh("echo z | afid ./prog", status=None)
    text, suspect = ranked(project)[0]
    assert "the bug" in text and suspect["score"] == 1


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", "-g"), ("clang", "-g -fsanitize=address"), ("gcc", "-g -Wl,-x,--gc-sections")])
def test_a_comparison_at_its_edge(project, compiler, flags):
    # Other letters go through the same lines and branches.
    project.build("""int kinds[256];
        int main() { int c = getchar(), a = 0, b = 0;
            a += c >= 'q'; /* the bug */
            a += c * 0.5 > 1000;
            switch (c / 999) { case 1: a++; case 2: a++; case 3: a++; case 4: a++; case 5: a++; }
            b += c / 'r';
            b += (255 - c) / (256 - 'q');
            return 6 / (1 - a + b) == 0; }""", flags, compiler)
    project.sh("printf q | afid ./prog", status=None)
    lines = ranked(project)
    assert "the bug" in lines[0][0] and lines[0][1]["score"] > lines[1][1]["score"], lines


def test_what_a_failing_run_does_without_is_not_blamed(project):
    project.build("""int main() { char *name = "a";
        for (int c; (c = getchar()) != EOF;) {
            if (c == 'v')
                puts("verbose");
            if (c == 'x')
                name = NULL;
        }
        return *name == 0; }""")
    project.sh("printf vvvxvvv | afid ./prog", status=None)
    lines = [text for text, _ in ranked(project)]
    assert "name = NULL;" in lines[:2] and 'puts("verbose");' not in lines


def test_other_languages_go_by_stack_and_change(project):
    script = "def count():\n    return 2\ndef mean(n):\n    return 6 / n\nmean(count())\n"
    project.write("job.py", script)
    project.commit()
    project.edit("job.py", "return 2", "return 0")
    project.sh("afid python3 job.py", status=1)
    assert [text for text, _ in ranked(project)] == ["return 6 / n", "return 0", "mean(count())"]
    assert b"stack and recent change: coverage is for C" in project.sh("afid locate").stdout


def test_out_of_time_it_ranks_what_it_has(project):
    project.write("slow", '#!/bin/sh\ncase "$*" in *coverage*) sleep 60;; esac\nexec "$@"\n')
    project.sh("chmod +x slow")
    project.build(f"int main() {{\n{CRASH}\n}}", "-g -wrapper /bin/sh,./slow")
    project.sh("afid ./prog; afid wait")
    done = project.sh("afid locate --timeout 2 --json", status=1)
    assert b"time budget" in done.stderr and json.loads(done.stdout)[0]["frame"] == 1
