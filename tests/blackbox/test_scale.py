"""What keeps afid cheap must not make it wrong. Speed itself is measured in bench/overhead."""

import json
import os

import pytest
from conftest import CRASH, HEADERS, READER

BUILD = "afid gcc -o prog prog.c"


def snapshot(project):
    """The files of the newest revision, with their modes."""
    project.sh(BUILD)
    git = f"git -C {project.home}/histories/1.git"
    listing = project.sh(f"{git} ls-tree -r {project.revisions()[-1]}").stdout
    project.sh(f"{git} fsck --strict")
    return listing


def committed(project):
    return project.sh(f"git ls-tree -r {project.commit()}").stdout


@pytest.fixture
def tracked(project):
    project.write("prog.c", "int main(void) {}")
    for name in "a/b/one", "a/b/two", "a/three", "a.txt", "a-b/four", "c/one", "five":
        project.write(name, name)
    assert committed(project) == snapshot(project)
    # From now on their stamps are trusted.
    assert committed(project) == snapshot(project)
    return project


def test_revisions_follow_each_change_of_files_that_no_build_reads(tracked):
    for change in [
        "ln five ../link && printf FIVE >../link",
        "cp -p a/three ../old && printf a/THREE >a/three && touch -r ../old a/three",
        "chmod +x a.txt",
        "mv a/b swap && mv c a/b && mv swap c",
        "rm a/b/one",
        "rm -r a && echo file >a",
        "rm five && mkdir -p five/deep && echo folder >five/deep/six",
        "mv c ../c && ln -s ../c c",
        "rm c && mv ../c c",
    ]:
        tracked.sh(change)
        assert committed(tracked) == snapshot(tracked), change


@pytest.mark.parametrize("damage", ["rm", "truncate -s 60", "sed -i s/five/fivE/", "cp ../older"])
def test_the_ledger_is_only_a_cache(tracked, damage):
    ledger = tracked.home / "histories/1.ledger"
    tracked.sh(f"cp {ledger} ../older && echo new >seven")
    assert committed(tracked) == snapshot(tracked)
    tracked.sh(f"{damage} {ledger} && rm seven five")
    assert committed(tracked) == snapshot(tracked)


def test_an_unchanged_file_is_not_read_again_by_the_next_daemon(tracked):
    tracked.sh("afid daemon stop")
    first = tracked.sh("exec 9< <(inotifywait -e open --format %w five prog 2>&1)\n"
                       "read -u9; read -u9; afid gcc -o ../other prog.c && afid wait\n"
                       "cat prog >/dev/null; cat <&9").stdout
    assert (first, len(tracked.revisions())) == (b"prog\n", 3)


def test_gc_packs_and_loses_nothing(project):
    project.crash()
    project.reader("")
    before = project.proven(), project.patch("--full")
    result = json.loads(project.sh("afid gc --json").stdout)
    assert result["disk_bytes"] < result["disk_bytes_before"]
    history = project.home / "histories/1.git"
    assert [*history.glob("objects/??/*"), *history.glob("refs/*/*")] == []
    assert (project.fault(), project.patch("--full")) == before
    project.reader(CRASH)
    first, _, third = project.revisions()
    assert (third, project.fault()["state"]) == (first, "regressed")


def test_the_daemon_packs_by_itself(project):
    for number in range(6000):
        project.write(f"data/{number % 50}/{number}", str(number))
    project.write("prog.c", "int main(void) {}")
    expected = committed(project)
    project.sh(f"{BUILD} && afid wait --all")
    objects = project.home / "histories/1.git/objects"
    assert list(objects.glob("pack/*.pack")) and list(objects.glob("??/*")) == []
    assert snapshot(project) == expected


# Secrets are read live, so this one shows from outside whether the case was replayed.
SPY = 'if (fgetc(fopen("spy.key", "r")) == \'a\') ' + CRASH + " return 7;"


def test_the_same_bytes_are_not_replayed(project):
    project.write("spy.key", "a")
    project.crash(SPY, flags="")
    assert project.outcome() == ("open", ["fail"])
    project.write("spy.key", "b")
    project.reader(SPY + "/* a comment */", flags="")
    assert project.outcome() == ("open", ["fail", "fail"])
    assert project.fault()["buggy_revision"] == project.revisions()[1]
    project.reader("usleep(1);" + SPY, flags="")
    assert project.outcome()[1] == ["fail", "fail", "pass"]


def test_the_same_bytes_from_stale_sources_get_no_verdict(project):
    project.write("prog.c", HEADERS + READER.replace("BODY", CRASH))
    project.write("in.txt", "x")
    project.commit()
    project.sh("afid gcc -c prog.c && afid gcc -o prog prog.o && ! afid ./prog in.txt; afid wait")
    project.edit("prog.c", CRASH, "")
    project.sh("afid gcc -o prog prog.o")
    fault = project.fault()
    assert (len(fault["verdicts"]), len(fault["stale"])) == (1, 1)


def builds(project, bodies):
    with project.daemon_paused():
        for body in bodies:
            project.reader(body, flags="")


def failing(numbers):
    return [f"usleep({number}); {CRASH}" for number in numbers]


def test_a_case_that_stays_open_is_replayed_less_often_but_its_fix_is_exact(project):
    project.crash(flags="")
    builds(project, failing(range(14)))
    revisions = project.revisions()
    judged = [verdict["revision"] for verdict in project.fault()["verdicts"]]
    assert judged == revisions[:11] + revisions[-1:]
    builds(project, failing([20, 21]) + ["", "usleep(1);"])
    revisions, fault = project.revisions(), project.fault()
    assert (fault["buggy_revision"], fault["fixed_revision"]) == tuple(revisions[-3:-1])


def test_list_agrees_with_show_through_every_change(project):
    def check():
        listed = project.json("list --all")
        for fault in listed:
            assert fault.items() <= project.json(f"show {fault['id']}").items()
        return [fault["linked"] for fault in listed]

    source = "int a(int *p) { return *p; } int b(int *p) { return *p; }\n" \
             "int main(int c, char **v) { return (c > 1 ? a : b)(NULL) < 0; }"
    project.build(source)
    project.sh("! afid ./prog && afid wait && ! afid ./prog 1")
    assert check() == [[], []]
    project.build(source.replace("NULL", "&c"))
    project.sh("afid wait --all && afid note 1 'größer\n\"'")
    assert check() == [[2], [1]]
    project.sh("afid dismiss 1 && afid reject 2")
    assert check() == [[], []]


MOVES = {
    "chdir": 'chdir("sub"); USE',
    "fchdir": 'fchdir(open("sub", O_RDONLY)); USE',
    "syscall": 'syscall(SYS_chdir, "sub"); USE',
    "rename": 'rename(ROOT "/here", ROOT "/there"); USE',
    "nftw": 'nftw("sub", visit, 4, FTW_CHDIR);',
    "fts": 'FTS *walk = fts_open((char *[]){"sub", 0}, FTS_PHYSICAL, 0);'
           "while (fts_read(walk)->fts_info != FTS_F) {} USE",
}


@pytest.mark.parametrize("move", MOVES)
def test_relative_paths_after_many_and_a_change_of_directory(project, move):
    project.write("here/in", "x" if move == "rename" else "y")
    project.write("here/sub/in", "x")
    project.build(f"""#include <fts.h>
        #include <ftw.h>
        #include <sys/syscall.h>
        #define ROOT "{project.root}"
        #define USE if (fgetc(fopen("in", "r")) == 'x') {CRASH}
        int visit(const char *path, const struct stat *st, int kind, struct FTW *at) {{
            if (kind == FTW_F) {{ USE }}
            return 0; }}
        int main() {{ for (int i = 0; i < 200; i++) access("absent", F_OK);
            {MOVES[move]} }}""", "-g -D_GNU_SOURCE")
    project.sh("cd here && ! afid ../prog")
    fault = project.fault()
    inputs = [os.path.relpath(file["path"], project.root) for file in fault["cases"][0]["inputs"]]
    assert fault["state"] == "open"
    assert inputs == ["here/in" if move == "rename" else "here/sub/in"]


def test_a_build_is_recorded_if_its_waiting_recorder_was_killed_or_stopped(project):
    project.write("prog.c", '#include "pipe"\nint main(void) {}')
    for signal in "KILL", "STOP":
        project.sh(f"""rm -f pipe; mkfifo pipe; afid gcc -D{signal} -o prog prog.c & exec 9>pipe
            until pkill -{signal} -P $! afid-record; do sleep 0.01; done
            exec 9>&-; wait $!""")
    assert len(project.revisions()) == 2
