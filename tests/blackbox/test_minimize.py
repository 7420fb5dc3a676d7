"""afid minimize."""

import json
import os
import subprocess

import ledger
import pytest
import test_dialogue as dialogue
from conftest import CRASH, FAILURE, await_truth
from test_flaky import CHANCE


def first_input(project):
    """The bytes of the first case's only file."""
    digest, = [file["sha256"] for file in project.fault()["cases"][0]["inputs"]]
    return next(project.home.glob(f"blobs/**/*{digest[-32:]}")).read_bytes()


def test_a_megabyte_comes_down_to_its_two_lines(project):
    ledger.fail(project, 1 << 20, "SPARE=1 afid ./prog -v --more Quixote.txt")
    report = project.json("minimize")
    assert report["size_before"] > 1 << 20 and report["replays"] <= 500 and report["complete"]
    small, original = project.fault()["cases"]
    assert (small["argv"], small["minimized"]) == (["./prog", "Quixote.txt"], True)
    assert original["inputs"][0]["size"] > 1 << 20 and not original["minimized"]
    assert first_input(project) == b"END\nPAY "
    assert report["variables_after"] == 0
    project.build(ledger.FIXED)
    fault = project.proven()
    assert (fault["state"], fault["verified"], len(fault["cases"])) == ("fixed", True, 2)
    project.sh("afid replay && afid fsck && afid gc && afid minimize && afid replay")
    assert len(project.fault()["cases"]) == 2


def test_the_result_passes_on_the_fix(project):
    # With no title, the fixed program crashes in the same place for another reason.
    source = """int main() { char title[99] = "", line[99] = "";
        gets(title); gets(line);
        return *(char *)(!*title || BAD ? NULL : line) == 1; }"""
    project.build(source.replace("BAD", "strchr(line, '?')"))
    project.sh("printf 'title\\nwhy?\\n' | afid ./prog; afid wait")
    project.build(source.replace("BAD", "0"))
    assert project.json("minimize")["size_after"] == len("t\n?")
    project.sh("afid replay && afid verify")


def test_files_arguments_and_variables(project):
    project.build("""int main(int c, char **v) { int n = 0;
        for (int i = 1; i < c; i++) n += v[i][0] == '-' && strchr(v[i], 'q');
        DIR *d = opendir("in");
        for (struct dirent *e; (e = readdir(d));) { char path[300], text[99] = "";
            sprintf(path, "in/%s", e->d_name); read(open(path, 0), text, 98);
            n += 2 * !!strstr(text, "7"); }
        if (n == 3 && getenv("MODE") && strchr(getenv("MODE"), 's')) """ + FAILURE + "}")
    project.sh("mkdir in && for i in $(seq 9); do echo file $i here >in/$i; done;"
               " MODE=fast afid ./prog -a -xqy word; afid wait")
    assert project.json("minimize")["variables_after"] == 1
    case = project.fault()["cases"][0]
    assert case["argv"] == ["./prog", "-q"] and case["folders"][0]["entries"] == ["7"]
    assert first_input(project) == b"7"


def test_a_candidate_that_fails_by_luck_is_not_the_result(project):
    # One x crashes it in three of four layouts, and two in each.
    project.build("""int main() { int n = 0; for (int c; (c = getchar()) != EOF;) n += c == 'x';
        if (n + !!((long)&n >> 20 & 3) > 1) """ + CRASH + "}")
    project.sh("echo xxxxxxxxxxxxxxxx | afid ./prog; afid wait")
    assert project.json("minimize")["size_after"] == 2


def test_no_candidate_is_run_twice(project):
    # Whichever one of the bytes goes, the rest are the same.
    project.build("int main() { char a[99]; if (read(0, a, 99) == 64) " + FAILURE + "}")
    project.sh(f"printf {'x' * 64} | afid ./prog; afid wait")
    report = project.json("minimize")
    assert report["size_after"] == 64 and report["replays"] < 32


def test_candidates_run_side_by_side(project):
    name = f"twin{os.getpid()}"
    project.build("#include <sys/prctl.h>\nint main() { char a[999]; if (read(0, a, 999) > 290) "
                  + FAILURE + f' prctl(PR_SET_NAME, "{name}"); pause(); }}')
    project.sh("seq 100 | afid ./prog; afid wait")
    search = subprocess.Popen(["afid", "minimize"], cwd=project.root, env=project.env)
    try:
        await_truth(lambda: int(project.sh(f"pgrep -cx {name}", status=None).stdout)
                    >= min(2, len(os.sched_getaffinity(0))))
    finally:
        search.terminate()
        search.wait()


def test_typed_answers(project):
    project.build(dialogue.MENU.replace("BODY", FAILURE))
    project.shell().talk("afid ./prog", *[("Choice: ", f"{n} please\n") for n in (1, 2, 7)])
    project.json("minimize")
    assert [turn["answer"] for turn in project.fault()["cases"][0]["dialogue"]] == ["7\n"]


@pytest.mark.parametrize("source, fix, options, fails_still", [
    ("int(text.strip() or 0)", "int(text[:1] + text[1:].replace(',', '').strip() or 0)", "", True),
    ("int(text.strip() or 0)", "assert text[0] == '1'", "", False),
    ("print(0)", "print(text.strip())", "--expect in.txt", True),
], ids=["the same failure", "another", "output"])
def test_a_mangled_case_holds_no_fix_up(project, source, fix, options, fails_still):
    project.write("in.txt", "1,000\n")
    project.write("job.py", f"text = open('in.txt').read()\n{source}\n")
    project.sh(f"afid {options} python3 -IS job.py; afid minimize")
    project.edit("job.py", source, fix)
    fault = project.proven()
    assert (fault["state"], fault["verified"], len(fault["cases"])) == ("fixed", True, 2)
    assert (b"still fails on the fix" in project.sh("afid show").stdout) == fails_still
    project.sh("afid replay")


def test_no_time_at_all(project):
    project.crash()
    project.reader(";")
    project.sh("afid wait")
    for command in "minimize", "locate", "export --anonymize -o out":
        assert b"time budget" in project.sh(f"afid {command} --timeout 0.001", status=1).stderr


@pytest.mark.slow
def test_an_interruption_keeps_the_best_so_far(project):
    project.build(ledger.SOURCE.replace("FILE *f", "for (volatile int i = 0; i < 40000000; i++);"
                                        " FILE *f"))
    project.write("in.txt", ledger.entries(400000))
    project.sh("afid ./prog in.txt 2>/dev/null; afid wait")
    shown = project.shell().talk("afid minimize; :", (r"lines of in.txt: \d\d\.\d", "\x03"))
    assert "it was interrupted" in shown
    first = len(first_input(project))
    assert first < 110000
    done = project.sh("afid minimize --timeout 1 --json", status=1)
    # On a busy machine, the time may run out before there is any result to print.
    assert b"time budget" in done.stderr and not json.loads(done.stdout or "{}").get("complete")
    assert len(first_input(project)) <= first and len(project.fault()["cases"]) == 2
    assert project.leftovers() == []
    project.sh("afid fsck")


@pytest.mark.parametrize("body, reason", [
    (CHANCE.replace("BODY", CRASH), b"it is flaky: it failed in"),
    ('int main() { if (!access("/proc/self/fd/9", 0)) ' + CRASH + "}", b"it is unreproduced: in"),
], ids=["flaky", "unreproduced"])
def test_an_unsteady_case_is_refused(project, body, reason):
    project.build(body)
    project.sh("while afid ./prog 9<prog.c; do :; done")
    for command in "minimize", "locate", "export --anonymize -o out", "export --test out":
        assert reason in project.sh(f"afid {command}", status=1).stderr
    assert not (project.root / "out").exists()
