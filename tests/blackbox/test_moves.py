"""A project is its folder, wherever that goes."""

import pytest
from conftest import CRASH


def go(project, folder):
    project.root = (project.root / folder).resolve()


@pytest.mark.parametrize("move", [
    "mv project 'new place'",
    "cp -a project 'new place' && rm -r project",
    "mv project 'new place' && ln -s 'new place' project",
    "mv project 'new place' && mkdir project && cd project && afid list",
])
def test_moved(project, move):
    project.reader(CRASH)
    project.write("in.txt", "x")
    project.sh(f"afid $PWD/prog $PWD/in.txt; afid wait && cd .. && {move}")
    go(project, "../new place")
    assert project.json("replay") == [{"id": 1, "result": "fail", "detail": None}]
    project.sh('afid "$PWD/prog" "$PWD/in.txt"', status=None)
    project.reader("")
    fault = project.proven()
    assert (fault["state"], fault["verified"], fault["occurrences"]) == ("fixed", True, 2)
    assert {case["cwd"] for case in fault["cases"]} == {str(project.root)}
    project.export().verify()
    project.sh("afid fsck")


def test_moved_before_the_daemon_has_looked_and_back(project):
    with project.daemon_paused():
        project.crash()
        project.sh("mv ../project ../new")
        go(project, "../new")
    assert project.fault()["state"] == "open"
    project.sh("mv ../new ../project")
    go(project, "../project")
    project.reader("")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_it_stays_opted_in(project):
    project.crash()
    project.sh("afid hooks install shell && afid wait && mv ../project ../new && mkdir ../project")
    go(project, "../new")
    project.sh("afid list")
    assert project.json("hooks status")["shell"]
    go(project, "../project")
    assert not project.json("hooks status")["shell"]


def test_a_script_is_watched_in_its_new_place(project):
    project.write("job.py", "print(1 / 0)\n")
    project.sh("afid python3 job.py; afid wait && mv ../project ../new")
    go(project, "../new")
    project.write("job.py", "print(1 / 2)\n")
    assert project.outcome() == ("fixed", ["fail", "pass"])


@pytest.mark.parametrize("copy, folder", [
    ("git clone -q . ../b", "../b"), ("git clone -q . b", "b"), ("cp -a . ../b", "../b"),
    ("git worktree add -q ../b", "../b"), ("git worktree add -q b && touch .afid.conf", "b"),
])
def test_copies_stay_apart(project, copy, folder):
    project.crash()
    project.commit()
    project.sh(f"afid wait && {copy}")
    first = project.root
    go(project, folder)
    assert project.json("list") == []
    project.sh("afid ./prog in.txt; afid gcc -w -g -o prog prog.c; afid ./prog in.txt", status=None)
    project.reader("")
    assert project.fault()["state"] == "fixed"
    project.root = first
    assert (project.outcome(), project.fault()["occurrences"]) == (("open", ["fail"]), 1)


def test_two_projects_swap_their_names(project):
    project.crash()
    project.sh("mkdir ../b && cd ../b && echo 'exit(3)' >job.py; afid python3 job.py; afid wait &&"
               " cd .. && mv b c && mv project b && mv c project")
    assert "exits 3" in project.fault()["summary"]
    go(project, "../b")
    project.reader("")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_deleted_under_the_daemon(project):
    project.crash()
    pid = project.json("daemon status")["pid"]
    with project.daemon_paused():
        project.reader("")
        project.sh("rm -r ../project")
        project.root = project.root.parent / "next"
        project.root.mkdir()
    project.crash()
    assert project.proven()["state"] == "open" and project.daemon_pid() == pid
    gone = project.json("gc")["gone_projects"]
    project.sh(f"afid fsck && afid forget --project {gone[0]} && afid fsck")
    assert project.json("gc")["gone_projects"] == [] and project.fault()["state"] == "open"
