"""The quota, erasing, and `afid fsck`."""

import hashlib
import json
import os
import sqlite3

import pytest
from conftest import CRASH, HEADERS, READER

MB = 1 << 20


def build_large(project, body, number):
    ballast = f"char ballast[{MB}] = {{{number}}};\n"
    project.write("prog.c", HEADERS + ballast + READER.replace("BODY", body))
    project.sh("afid gcc -w -g -o prog prog.c && afid wait")


def change_store(project, script):
    project.sh("afid wait --all && afid daemon stop")
    store = sqlite3.connect(project.home / "store.db")
    store.executescript(script)
    store.close()


def fsck(project, status):
    report = json.loads(project.sh("afid fsck --json", status=status).stdout)
    return sorted({damage["outcome"] for damage in report["damage"]})


def test_the_quota_is_kept_and_no_triple_is_lost(project):
    project.sh("afid config set storage.quota 9MB")
    project.write("in.txt", "x")
    for number in range(1, 15):
        build_large(project, CRASH if number < 4 else "", number)
        project.sh("afid ./prog in.txt" if number == 1 else "", status=None)
        status = project.json("status")
        assert status["disk_bytes"] <= 9 * MB and not status["paused"]
    revisions = project.revisions()
    assert len(revisions) == 14 and project.proven()["verified"]
    assert project.json(f"replay --rev {revisions[5]}")[0]["result"] == "pass"
    build_large(project, CRASH, 99)
    assert project.fault()["state"] == "regressed" and fsck(project, 0) == []


def test_capture_pauses_at_the_quota(project):
    project.sh("afid config set storage.quota 5MB")
    project.reader(CRASH)
    run = "(echo x; head -c 3M /dev/urandom) >big; afid ./prog big; [ $? = 139 ] && afid wait"
    assert b"paused" not in project.sh(run).stderr
    project.sh("afid gc")  # counts anew: a count made while the run was stored may have missed it
    assert b"capture is paused" in project.sh(run).stderr
    assert "storage.quota" in project.json("status")["paused"]
    assert project.fault()["occurrences"] == 1
    project.sh("afid forget 1")
    assert not project.json("status")["paused"] and b"paused" not in project.sh(run).stderr
    assert project.fault()["id"] == 2


def test_capture_pauses_on_a_disk_with_little_room(project):
    project.sh("afid config set storage.min-free 900TB")
    project.write("a.c", "int main() {}")
    project.write("Makefile", "all:\n\tafid gcc a.c\n\tafid gcc a.c\n")
    assert project.sh("make && ./a.out").stderr.count(b"storage.min-free") == 1
    assert project.json("history") == [] and project.json("status")["paused"]


@pytest.mark.parametrize("days, setting, left", [(13, "", 2), (15, "", 1), (15, "30d", 2),
                                                 (15, "a while", 2)])
def test_only_unreproduced_faults_expire(project, days, setting, left):
    project.settings(f"[storage]\nkeep-unreproduced = {setting}\n" if setting else "")
    project.crash()
    project.write("other", "x passing words")
    project.sh("printf '[capture]\\nmax-size=1\\n' >.afid.conf; afid ./prog other", status=None)
    assert [fault["state"] for fault in project.json("list")] == ["open", "unreproduced"]
    change_store(project, f"UPDATE faults SET last_seen = last_seen - {days * 86400 * 10**9}")
    project.sh("afid gc")
    assert len(project.json("list")) == left and fsck(project, 0) == []


def test_forget_erases_all_bytes(project):
    project.write("job.py", "import os, sys\nraise KeyError(sys.argv[1], os.environ['WHO'],"
                  " input(), open('in.txt').read())\n")
    for number in range(7):
        project.write("in.txt", f"hush-file-{number}")
        project.sh("echo hush-stdin | WHO=hush-name afid python3 job.py hush-word", status=1)
    project.sh("afid wait")
    assert project.stored_bytes().count(b"hush-") > 10
    project.sh("afid forget 1")
    assert b"hush-" not in project.stored_bytes() and fsck(project, 0) == []


def test_forget_says_what_it_cannot_erase(project):
    project.write("in.txt", "x\n")
    project.commit()
    project.crash()
    done = project.sh("afid wait; afid forget 1")
    assert b"in.txt is also in the project's revisions" in done.stderr


def test_forget_a_project(project):
    project.write("in.txt", "x hush-input")
    project.reader(CRASH + "/* hush-source */")
    project.sh("afid ./prog in.txt; afid ./prog prog.c hush-word; mkdir ../b && cd ../b &&"
               " echo 'exit(3)' >job.py; afid python3 job.py; afid wait")
    terminal = project.shell()
    terminal.talk("afid forget --project", (r"with 1 fault\? ", "n\n"))
    assert b"hush-" in project.stored_bytes()
    project.sh("afid forget --project")
    stored = project.stored_bytes()
    assert b"hush-" not in stored and str(project.root).encode() + b"/" not in stored
    assert project.json("list") == [] and b"exits 3" in project.sh("cd ../b; afid list").stdout
    project.crash()
    assert project.fault()["id"] == 1 and fsck(project, 0) == []


@pytest.mark.parametrize("harm", ["rm -f {}", "chmod u+w {0}; echo y >{0}"])
def test_fsck_restores_files(project, harm):
    project.crash()
    project.commit()
    project.reader("")
    project.sh("afid wait --all")
    source = project.sh("git rev-parse @:prog.c").stdout.decode().strip()
    for path in ("blobs/" + hashlib.sha256(b"x\n").hexdigest(),
                 f"histories/1.git/objects/{source[:2]}/{source[2:]}"):
        project.sh(harm.format(project.home / path))
        assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
    project.sh("afid verify 1")


def test_fsck_restores_the_time_zone(project):
    project.build("#include <time.h>\nint main() { time_t t = 0; localtime(&t); BODY }"
                  .replace("BODY", CRASH))
    project.sh("! afid ./prog && afid wait --all &&"
               " rm $AFID_HOME/blobs/$(sha256sum </etc/localtime | cut -c-64)")
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
    assert project.fault()["state"] == "open"


@pytest.mark.parametrize("harm", ["rm -r $AFID_HOME/blobs", "rm -r $AFID_HOME/histories/1.git",
                                  "find $AFID_HOME/histories -path '*/objects/*' -type f -delete"])
def test_work_goes_on_after_a_loss(project, harm):
    project.crash()
    project.sh(f"afid wait --all && rm in.txt prog prog.c && {harm}")
    assert "lost" in fsck(project, 1) and fsck(project, 0) == []
    project.crash(CRASH + ";")
    project.reader("")
    assert project.proven(project.json("list")[-1]["id"])["verified"] and fsck(project, 0) == []
    project.sh("afid gc")


def test_a_history_with_a_gap_is_still_packed(project):
    project.reader("exit(1);")
    project.reader("exit(2);")
    lost = project.sh("git hash-object prog.c").stdout.decode().strip()
    project.crash()
    project.sh(f"afid wait --all && rm -f $AFID_HOME/histories/1.git/objects/{lost[:2]}/{lost[2:]}")
    assert (fsck(project, 1), fsck(project, 0)) == (["lost"], [])
    project.sh("afid gc && afid gc")
    project.reader("")
    assert project.proven()["verified"] and fsck(project, 0) == []


@pytest.mark.parametrize("script", ["DELETE FROM places", "UPDATE projects SET faults = NULL",
                                    "INSERT INTO verdicts (test, build, result)"
                                    " VALUES (9, 1, 'fail')"])
def test_fsck_repairs_rows(project, script):
    project.crash()
    change_store(project, script)
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
    project.reader("")
    assert project.outcome() == ("fixed", ["fail", "pass"])


def test_fsck_keeps_a_ruined_store_beside_the_restored_one(project):
    project.crash()
    change_store(project, "")
    store = project.home / "store.db"
    ruin = b"no database" + store.read_bytes()[11:]
    store.write_bytes(ruin)
    assert fsck(project, 1) == ["repaired"] and project.fault()["state"] == "open"
    assert [path.read_bytes() for path in project.home.glob("damaged/*/store.db")] == [ruin]


def test_gc_clears_what_a_killed_command_has_left(project):
    project.crash()
    project.sh("afid wait; mkdir -p $AFID_HOME/scratch/{$(sh -c 'echo $$'),$PPID}-ABCDEF/root")
    project.sh("afid gc")
    left, = project.home.glob("scratch/*-ABCDEF")
    assert left.name == f"{os.getpid()}-ABCDEF"
