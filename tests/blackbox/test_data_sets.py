"""`afid export --all`, the fields of its lines, and the origin of a public project."""

import json

from conftest import CRASH
from researcher import Bundle

CALC = """int half(int n) { return n / 3; }
int can_halve(int n) { return 1; }
"""
TESTS = r"""#include <stdio.h>
int half(int), can_halve(int);
void check(const char *name, int n, int wanted) {
    static int count;
    printf("%s %d - %s%s\n", half(n) == wanted || !can_halve(n) ? "ok" : "not ok", ++count, name,
           can_halve(n) ? "" : " # SKIP");
}
int main(void) {
    puts("1..4");
    check("eight", 8, 4); check("two", 2, 1); check("rounds up", 9, 5); check("zero", 0, 0);
    return 1;
}
"""


def data_set(project, name, options="", status=0):
    """Its lines, each with its bundle's path as `path`."""
    project.sh(f"afid export --all -o ../{name} {options}", status)
    folder = project.root.parent / name
    lines = [json.loads(line) for line in (folder / "instances.jsonl").read_text().splitlines()]
    paths = [folder / f"{line['uid']}.tar.zst" for line in lines]
    assert set(folder.iterdir()) == {folder / "instances.jsonl", *paths}
    return [{**line, "path": path} for line, path in zip(lines, paths)]


def test_the_statement_has_the_trigger_and_the_output(project):
    source = """int main(int c, char **v) {
        FILE *in = fopen(v[1], "r"), *rules = fopen("rules.conf", "r");
        FIX
        if (fgetc(in) == 'x' && getenv("MODE") && !rules) {
            puts("no rules"); fflush(stdout); fputs("giving up\\n", stderr); return fgetc(rules);
        }
    }"""
    project.build(source.replace("FIX", ""))
    project.write("in.txt", "x marks it\n")
    project.sh("MODE=strict afid ./prog in.txt; afid wait")
    assert data_set(project, "none") == []
    project.build(source.replace("FIX", 'if (!rules && !(rules = fopen("spare.conf", "r")))'
                                        ' rules = stdin;'))
    project.sh("afid wait && afid note 1 'fall back on stdin'")
    line, = data_set(project, "set")
    manifest = Bundle(line["path"]).manifest
    assert line.items() >= {
        "instance_id": f"project__{line['uid'][:16]}", "repo": "project", "test_patch": "",
        "base_commit": manifest["buggy"], "version": "", "public": False,
        "FAIL_TO_PASS": ["case 1: ./prog in.txt"]}.items()
    assert line["PASS_TO_PASS"] == ["guard 1: ./prog in.txt"] and "spare.conf" in line["patch"]
    statement = line["problem_statement"]
    for part in ["Command: ./prog in.txt\nResult: killed by SIGSEGV\n",
                 "Variables:\n    MODE=strict\n",
                 "do not exist:\n    rules.conf\n\n", "Content of in.txt:\nx marks it\n",
                 "Standard output:\nno rules\n", "Standard error:\ngiving up\n"]:
        assert part in statement
    assert "spare.conf" not in statement and "stdin" not in statement
    assert b"not empty" in project.sh("afid export --all -o ../set", status=2).stderr


def test_a_fix_has_to_cure_each_test_that_the_isolated_patch_does(project):
    project.write("calc.c", CALC)
    project.write("test_calc.c", TESTS)
    project.commit()
    project.sh("afid gcc -o prog calc.c test_calc.c && afid ./prog; afid wait")
    project.edit("calc.c", "/ 3", "/ 2")
    project.sh("afid gcc -o prog calc.c test_calc.c")
    number, = [fault["id"] for fault in project.json("list") if "eight" in fault["summary"]]
    bundle = project.export(number)
    assert [[case["run"]["failure"]["tests"] for case in bundle.suite[sort]]
            for sort in ("cases", "guards")] == [[["eight"], ["eight", "two"]], [["zero"]]]
    assert bundle.attempt("sed -i 's,/ 3,>> 1,' calc.c")["result"] == "pass"
    only_eight = "sed -i 's,/ 3,/ 2 * (n > 2),' calc.c"
    skips_two = "sed -i 's,return 1,return n != 2,' calc.c"
    for edit in only_eight, f"{only_eight} && {skips_two}":
        assert bundle.attempt(edit)["reason"].startswith("case 2 ")


def test_only_the_user_makes_a_project_public(project):
    project.write("notes.txt", "not in the bundle\n")
    project.reader(CRASH)
    base = project.commit("Start")
    project.sh("git tag v1.2 && afid hooks install git &&"
               " git remote add origin 'https://ann:hunter2@example.org/o/p.git?k=v'")
    project.write("notes.txt", "nor is this\n")
    project.crash(CRASH + "\n/* uncommitted */\n")
    project.sh("afid wait")
    project.reader("\n/* uncommitted */\n")
    project.sh("afid wait")
    project.env["GIT_COMMITTER_DATE"] = "2020-02-03T04:05:06Z"
    fixed = project.commit("Spare page zero\n\nIt was the cast.")

    project.write(".afid.conf", f"[upload {project.root}]\npublic = true\n")
    private = project.export().everything()
    assert not any(word in private for word in (base, fixed, "example.org", "page zero"))
    (project.root / ".afid.conf").unlink()

    line, = data_set(project, "set", "--public")
    assert line.items() >= {
        "repo": "o/p", "repo_url": "https://example.org/o/p.git", "base_commit": base,
        "fixed_commit": fixed, "commit_message": "Spare page zero\n\nIt was the cast.",
        "version": "v1.2", "created_at": "2020-02-03T04:05:06Z", "public": True}.items()
    assert "cast" not in line["problem_statement"]
    assert "hunter2" not in Bundle(line["path"]).everything()
    assert "notes.txt" not in line["test_patch"] and "+/* uncommitted */" in line["test_patch"]
    project.write("../both.patch", line["test_patch"] + line["patch"])
    project.sh(f"git clone -q . ../clone && cd ../clone && git checkout -q {base} &&"
               f" git apply ../both.patch && git diff --exit-code {fixed} prog.c")

    project.sh("git remote set-url origin git@example.org:o/p && afid config set upload.public on")
    shown = project.sh("afid push --dry-run").stdout
    assert b"| https://example.org/o/p\n" in shown and b"| It was the cast.\n" in shown


def test_public_is_set_for_a_folder(project):
    def public():
        return project.sh("afid config get upload.public", status=None).stdout.strip()
    project.commit()
    project.sh("afid config set upload.public true && afid config set upload.mode ask &&"
               " afid config unset upload.mode && afid config list")
    assert public() == b"true"
    project.sh("afid config unset upload.public && afid config list")
    project.sh("afid config set --project upload.public true", status=2)
    here, all_folders = f"[upload {project.root}]\n", "[upload /]\npublic = on\n"
    for text, value in [("[upload]\npublic = true\n", b"false"),
                        ("[upload /elsewhere]\npublic = true\n", b"false"),
                        (f"{here}mode = ask\n{all_folders}", b"true"),
                        (f"{here}public = no\n{all_folders}", b"false"),
                        (f"{here}publc = no\n{all_folders}", b"false")]:
        project.settings(text)
        assert public() == value, text
