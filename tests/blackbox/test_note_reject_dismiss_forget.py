"""What the developer can say of a fault: note, reject, dismiss and forget."""

import pytest
from conftest import CRASH


def test_note(project):
    project.crash()
    project.sh("afid wait && afid note 1 -O2 only && afid note 1 $'a\\033[2Jb\\n100%'")
    assert project.fault()["notes"] == ["-O2 only", "a\033[2Jb\n100%"]
    shown = project.sh("afid show").stdout
    assert b"Note: -O2 only" in shown and b"\033" not in shown


def test_reject(project):
    project.crash()
    project.sh("afid wait && afid reject 1", 1)
    project.reader("/* no fix */")
    project.sh("afid wait && afid reject 1")
    project.edit("prog.c", "return 2", "return 3")
    project.sh("afid gcc -w -g -o prog prog.c")
    fault = project.proven()
    assert (fault["state"], fault["triples"], fault["fixed_revision"]) == ("open", [], None)
    project.reader("/* the real one */")
    assert project.fault()["fixed_revision"] == project.revisions()[-1]


def test_a_rejected_edit_that_cannot_be_read_does_not_come_back_as_a_fix(project):
    project.crash()
    project.reader("/* no fix */")
    lost = project.sh("git hash-object prog.c").stdout.decode().strip()
    project.sh("afid wait && afid reject 1")
    (project.home / f"histories/1.git/objects/{lost[:2]}/{lost[2:]}").unlink()
    project.edit("prog.c", "return 2", "return 3")
    project.sh("afid gcc -w -g -o prog prog.c && afid wait")
    fault = project.json("show 1")
    assert (fault["state"], fault["triples"]) == ("open", [])
    assert "run `afid fsck`" in fault["verdicts"][-1]["detail"]


def test_dismiss(project):
    project.crash()
    project.sh("afid wait && afid dismiss 1 && echo xx >other && ! afid ./prog other")
    project.reader("")
    assert project.json("list") == project.json("replay") == []
    fault = project.json("show 1")
    assert (fault["state"], fault["occurrences"], len(fault["verdicts"])) == ("dismissed", 2, 1)
    assert len(project.json("list --all")) == 1


def test_forget_erases_the_inputs(project):
    project.reader(CRASH)
    project.sh("echo x-private-input >in.txt; ! afid ./prog in.txt private-word")
    project.sh("afid wait && grep -rq private-input $AFID_HOME && afid forget 1")
    project.sh("grep -r -e private-input -e private-word $AFID_HOME", 1)
    project.sh("! afid ./prog in.txt")
    assert [(fault["id"], fault["state"]) for fault in project.json("list")] == [(2, "open")]


@pytest.mark.parametrize("words, message", [
    ("note 1", "usage"), ("forget", "usage"), ("dismiss 7", "no fault 7"), ("reject x", "ID")])
def test_mistakes(project, words, message):
    project.crash()
    assert message in project.sh(f"afid wait && afid {words}", 2).stderr.decode()
