"""Each kind of stored file is cut to nothing, cut to a part, or filled with zeros."""

import contextlib
import hashlib
import json
import os
import shutil
import signal
import sqlite3

import pytest
from conftest import CRASH, HEADERS, READER, await_end, await_truth

pytestmark = pytest.mark.slow


def harm(path, how):
    """Keeps the file's time, as a power cut would."""
    before = path.stat()
    data = path.read_bytes()
    assert data, path
    half, most = len(data) // 2, len(data) * 3 // 4
    path.chmod(0o600)
    path.write_bytes({"empty": b"", "cut": data[:most], "zeros": bytes(len(data)),
                      "tail": data[:half].ljust(len(data), b"\0")}[how])
    assert path.read_bytes() != data, path
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


HARMS = ["empty", "cut", "zeros"] + (["tail"] if "AFID_SOAK" in os.environ else [])


def fsck(project, status):
    report = json.loads(project.sh("timeout 60 afid fsck --json", status=status).stdout)
    return sorted({damage["outcome"] for damage in report["damage"]})


def kill_daemon(project):
    pid = project.daemon_pid()
    os.kill(pid, signal.SIGKILL)
    await_end(pid)


def kept_files(project):
    return {path for folder in ("blobs", "histories", "sources", "damaged")
            for path in (project.home / folder).rglob("*") if path.is_file()}


def git(project, words):
    return project.sh(f"git --git-dir $AFID_HOME/histories/1.git {words}").stdout.decode().strip()


def loose(project, name):
    name = git(project, f"rev-parse {name}")
    return project.home / f"histories/1.git/objects/{name[:2]}/{name[2:]}"


def blob(project, data):
    return project.home / "blobs" / hashlib.sha256(data).hexdigest()


def only(project, pattern):
    return sorted(project.home.glob(pattern))[0]


def assert_another_project_goes_on(project):
    done = project.sh("mkdir -p ../other && cd ../other && echo 'int main() { return *(int *)0; }'"
                      " >o.c && afid gcc -g -o o o.c; afid ./o; afid wait --timeout 60 &&"
                      " afid list --json")
    assert [fault["state"] for fault in json.loads(done.stdout)] == ["open"]


class Scene:
    """A project with a fixed fault, and an AFID_HOME that can be put back as it was."""

    def __init__(self, project, then=""):
        self.project = project
        project.write("lib/notes.txt", "not compiled\n")
        project.write("prog.c", HEADERS + READER.replace("BODY", CRASH))
        project.commit()
        project.write("in.txt", "x\n")
        # Only a source that is some time old gets into sources/.
        project.sh("sleep 0.1; afid gcc -g -o prog prog.c; afid ./prog in.txt; afid ./prog prog.c;"
                   " afid wait")
        project.reader("")
        project.sh(f"afid wait --all && {then or ':'} && afid daemon stop")
        self.patch = project.sh("afid patch 1 --full").stdout
        self.saved = project.root.parent / "saved"
        shutil.copytree(project.home, self.saved, ignore=shutil.ignore_patterns("daemon.*"))

    def reset(self):
        self.project.sh("afid daemon stop")
        shutil.rmtree(self.project.home)
        shutil.copytree(self.saved, self.project.home)

    def check(self, find):
        project = self.project
        for how in HARMS:
            self.reset()
            if how == "tail" and find(project).parent.name == "sources":
                continue  # test_a_damaged_copy_of_a_source_gets_into_no_revision has this
            harm(find(project), how)
            before = kept_files(project)
            assert b"afid fsck" in project.sh("timeout 60 afid gc", status=2).stderr, how
            assert kept_files(project) == before, how
            assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], []), how
            assert project.sh("afid patch 1 --full").stdout == self.patch
            project.sh("afid gc")
            git(project, "fsck --no-dangling")


LOOSE_FILES = {
    "store": lambda p: p.home / "store.db",
    "store-copy": lambda p: p.home / "store.copy",
    "store-changes": lambda p: p.home / "store.changes",
    "input": lambda p: blob(p, b"x\n"),
    "program": lambda p: blob(p, (p.root / "prog").read_bytes()),
    "commit": lambda p: loose(p, "main"),
    "first-commit": lambda p: loose(p, "main~"),
    "tree": lambda p: loose(p, "main^{tree}"),
    "first-tree": lambda p: loose(p, "main~^{tree}"),
    "subtree": lambda p: loose(p, "main:lib"),
    "source": lambda p: loose(p, "main:prog.c"),
    "committed-source": lambda p: loose(p, "main~:prog.c"),
    "branch": lambda p: p.home / "histories/1.git/refs/heads/main",
    "tree-reference": lambda p: only(p, "histories/1.git/refs/trees/*"),
    "head": lambda p: p.home / "histories/1.git/HEAD",
    "config": lambda p: p.home / "histories/1.git/config",
    "ledger": lambda p: p.home / "histories/1.ledger",
    "cached-source": lambda p: only(p, "sources/*"),
}


def test_fsck_repairs_each_kind_of_file(project):
    scene = Scene(project)
    for name, find in LOOSE_FILES.items():
        print(name)
        scene.check(find)


def test_fsck_repairs_each_file_of_a_packed_history(project):
    scene = Scene(project, "afid gc")
    for pattern in ("packed-refs", "objects/pack/*.idx", "objects/pack/*.pack"):
        print(pattern)
        scene.check(lambda p: only(p, f"histories/1.git/{pattern}"))


def test_what_can_be_read_of_a_pack_is_kept(project):
    for number in range(8):
        project.write("data.h", f"/* {os.urandom(2000).hex()} */")
        project.build('#include "data.h"\nint main() {}')
    project.sh("afid gc && afid daemon stop")
    revisions = project.revisions()
    harm(only(project, "histories/1.git/objects/pack/*.pack"), "cut")
    assert ("lost" in fsck(project, 1), fsck(project, 0)) == (True, [])
    whole = [project.sh(f"git -C $AFID_HOME/histories/1.git cat-file -p {revision}:data.h",
                        status=None).returncode == 0 for revision in revisions]
    assert 5 <= sum(whole) < 8
    project.sh("afid gc")


@pytest.mark.parametrize("how", HARMS)
def test_without_fsck_nothing_spins_and_others_go_on(project, how):
    scene = Scene(project)
    for name in ("store", "input", "commit", "tree", "subtree", "source", "branch", "head",
                 "config", "ledger"):
        scene.reset()
        harm(LOOSE_FILES[name](project), "cut" if how == "empty" and name == "commit" else how)
        for command in ("patch 1 --full", "show 1", "replay 1", "history", "status"):
            done = project.sh(f"timeout 60 afid {command}", status=None)
            assert done.returncode in (0, 1, 2), (name, done)
        project.write("lib/notes.txt", f"{name}\n")
        project.reader(f"/* {name} */")
        assert_another_project_goes_on(project)
        project.sh("afid fsck", status=None)
        assert len(project.revisions()) == 3 and fsck(project, 0) == [], name
        project.sh("afid replay 1 && git checkout -q lib")
        project.reader("")


def test_a_fault_waits_for_the_repair_of_its_input(project):
    """With zeros for its input, the program would pass."""
    project.crash()
    project.sh("afid wait --all")
    harm(blob(project, b"x\n"), "zeros")
    project.reader(CRASH + " puts(0);")
    assert b"afid fsck" in project.sh("afid wait --all", status=2).stderr
    assert b"afid fsck" in project.sh("afid status").stdout
    assert "afid fsck" in project.terminal("afid", "/bin/true")
    assert_another_project_goes_on(project)
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
    assert project.outcome() == ("open", ["fail", "fail"])
    assert project.json("status")["problems"] == []


def test_a_fix_is_verified_once_its_history_is_repaired(project):
    project.write("lib/notes.txt", "not compiled\n")
    project.reader(CRASH)
    project.commit()
    project.crash()
    project.sh("afid wait")
    harm(loose(project, "main:prog.c"), "cut")
    project.reader("")
    assert b"afid fsck" in project.sh("afid wait --all --timeout 60", status=2).stderr
    assert fsck(project, 1) == ["repaired"]
    assert project.proven()["verified"]


def test_a_history_that_cannot_be_written_holds_up_no_other(project):
    project.crash()
    project.sh("afid wait; chmod -R a-w $AFID_HOME/histories/1.git")
    try:
        project.reader(CRASH + " puts(0);")
        project.reader("")
        assert_another_project_goes_on(project)
        assert b"Permission denied" in project.sh("afid wait", status=2).stderr
    finally:
        project.sh("chmod -R u+w $AFID_HOME/histories")
    assert project.outcome() == ("fixed", ["fail", "fail", "pass"])


def spool_a_failure(project):
    with project.daemon_paused():
        project.crash()
        kill_daemon(project)
    saved = project.root.parent / "saved"
    shutil.copytree(project.home, saved, ignore=shutil.ignore_patterns("daemon.*"))
    for how in HARMS:
        yield how
        project.sh("afid daemon stop")
        shutil.rmtree(project.home)
        shutil.copytree(saved, project.home)


def spooled_copies(project, *names):
    wanted = [(project.root / name).read_bytes() for name in names]
    found = [path for path in project.home.glob("spool/*/*") if path.read_bytes() in wanted]
    assert len(found) >= len(names)
    return found


@pytest.mark.parametrize("first", [":", "afid wait"])
def test_spooled_files_are_restored(project, first):
    for how in spool_a_failure(project):
        for path in spooled_copies(project, "in.txt", "prog", "prog.c"):
            harm(path, how)
        project.sh(first)
        assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
        assert project.fault()["state"] == "open"
        assert git(project, "show main:prog.c") == (project.root / "prog.c").read_text().strip()


@pytest.mark.parametrize("first", [":", "afid wait"])
def test_a_lost_entry_is_reported_once(project, first):
    for how in spool_a_failure(project):
        harm(sorted(project.home.glob("spool/*/entry.json"))[-1], how)
        project.sh(f"{first}; ! afid gc")
        assert (fsck(project, 1), fsck(project, 0)) == (["lost"], [])
        assert project.json("list") == [] and len(project.revisions()) == 1


def test_a_spooled_input_that_is_lost_is_not_replayed(project):
    next(spool_a_failure(project))
    harm(*spooled_copies(project, "in.txt"), "zeros")
    project.write("in.txt", "y\n")
    assert (fsck(project, 1), fsck(project, 0)) == (["lost"], [])
    assert project.fault()["state"] == "unreproduced" and fsck(project, 0) == []


@pytest.mark.parametrize("how", HARMS)
def test_a_damaged_copy_of_a_source_gets_into_no_revision(project, how):
    project.write("prog.c", "int main() {}\n")
    project.write("more.c", "")
    project.sh("sleep 0.1; afid gcc -o prog prog.c; afid wait")
    harm(only(project, "sources/*"), how)
    project.sh("afid gcc -o prog prog.c more.c; afid wait")
    assert git(project, "show main:prog.c") == "int main() {}"
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])


@pytest.mark.parametrize("how", ["cut", "zeros"])
def test_small_files_that_are_not_synced(project, how):
    project.crash()
    project.sh("afid config set capture.max-size 90MB; afid wait; afid ./prog prog.c")
    project.reader("")
    project.sh("afid wait --all; afid daemon stop")
    for pattern in ("passes/*", "notices/*", "limits", "tally"):
        harm(only(project, pattern), how)
    notice = only(project, "notices/*").read_bytes()
    assert "afid:" not in project.terminal("afid", "/bin/true")
    (project.home / "notices/1").write_bytes(notice)
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])
    project.crash()
    assert project.fault()["state"] == "regressed"


def test_a_damaged_build_of_the_buggy_side_is_not_used(project):
    project.write("part.c", "int part(void) { return 1; }\n")
    project.crash(flags="-g part.c")
    project.reader("", "-g part.c")
    project.sh("afid wait --all; afid patch >../fix.patch")
    project.export()
    attempt = "afid try ../fault.tar.zst --patch ../fix.patch"
    project.sh(attempt)
    for how in HARMS:
        harm(only(project, "built/**/part.c"), how)
        project.sh(attempt)
    harm(only(project, "built/**/part.c"), "cut")
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired"], [])


@pytest.mark.parametrize("how", HARMS)
def test_a_damaged_bundle_is_taken_out_of_the_outbox(project, how):
    project.crash()
    project.reader("")
    project.sh("afid wait --all; mkdir $AFID_HOME/outbox; afid export -o $AFID_HOME/outbox/1")
    assert fsck(project, 0) == []
    harm(project.home / "outbox/1", how)
    assert fsck(project, 1) == ["repaired"] and not (project.home / "outbox/1").exists()


def test_the_store_is_copied_unasked(project):
    project.crash()

    def is_copied():
        with contextlib.suppress(sqlite3.Error), contextlib.closing(
                sqlite3.connect(f"file:{project.home}/store.copy?mode=ro", uri=True)) as copy:
            return copy.execute("SELECT 1 FROM faults WHERE state = 'open'").fetchone()

    await_truth(is_copied)
    kill_daemon(project)
    project.sh("rm $AFID_HOME/store.db*")
    assert b"afid fsck" in project.sh("afid list", status=2).stderr
    assert project.fault()["state"] == "open"
    assert b"restored from its copy" in project.sh("afid fsck", status=1).stdout


@pytest.mark.parametrize("how", HARMS)
def test_a_damaged_log_of_the_store_is_noticed(project, how):
    project.crash()
    project.sh("afid wait --all && afid note 1 one && afid note 1 two")
    kill_daemon(project)
    harm(project.home / "store.db-wal", how)
    assert (fsck(project, 1) in (["lost"], ["repaired"]), fsck(project, 0)) == (True, [])
    assert project.fault()["state"] == "open"


def test_a_running_daemon_recovers_the_store(project):
    scene = Scene(project)
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store:
        page, = store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'calls'").fetchone()
    with open(project.home / "store.db", "r+b") as store:
        store.seek((page - 1) * 4096)
        store.write(bytes(4096))
    assert_another_project_goes_on(project)
    assert project.sh("afid patch 1 --full").stdout == scene.patch
    assert b"restored from its copy" in project.sh("afid fsck", status=1).stdout


@pytest.mark.parametrize("has_copy", [True, False])
def test_zeros_within_a_value_of_the_store(project, has_copy):
    project.crash()
    project.sh("afid wait; afid note 1 'A note of some length'; afid daemon stop")
    store = project.home / "store.db"
    store.write_bytes(store.read_bytes().replace(b"of some length", bytes(14)))
    if not has_copy:
        (project.home / "store.copy").unlink()
    assert (fsck(project, 1), fsck(project, 0)) == (["repaired" if has_copy else "lost"], [])
    assert project.fault()["notes"] == ["A note of some length"] * has_copy


def test_uploads_are_held_if_the_copy_is_old(project):
    Scene(project)
    project.sh("cp $AFID_HOME/store.copy ../old; afid reject 1; afid daemon stop;"
               " cp ../old $AFID_HOME/store.copy; : >$AFID_HOME/store.db")
    assert fsck(project, 1) == ["lost"]
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store:
        assert store.execute("SELECT state FROM uploads").fetchall() == [("held",)]


@pytest.mark.parametrize("first", [":", "afid wait"])
def test_without_a_copy_all_else_is_kept_for_a_while(project, first):
    project.crash()
    project.sh("afid wait; afid daemon stop; rm $AFID_HOME/store.c*; : >$AFID_HOME/store.db")
    blobs, newest = set(project.home.glob("blobs/*")), git(project, "rev-parse main")
    project.sh(f"{first}; ! afid gc")
    assert (fsck(project, 1), fsck(project, 0)) == (["lost"], [])
    assert_another_project_goes_on(project)
    project.sh("afid gc")
    assert blobs <= set(project.home.glob("blobs/*")) and git(project, "rev-parse main") == newest
    project.sh("afid config set storage.keep-unreproduced 0s; afid gc")
    assert not blob(project, b"x\n").exists() and not (project.home / "histories/1.git").exists()


def test_the_daemon_makes_no_room_while_damage_is_unexplained(project):
    project.crash()
    project.sh("afid wait; mkdir $AFID_HOME/spool/1; afid wait")
    unneeded = blob(project, b"unneeded")
    unneeded.write_bytes(b"unneeded")
    project.sh("afid config set storage.quota 100KB; afid ./prog in.txt; afid wait --all")
    assert unneeded.exists()
    assert fsck(project, 1) == ["lost"]
    await_truth(lambda: not unneeded.exists())


@pytest.mark.parametrize("command", ["afid forget 1", "afid forget --project"])
def test_forget_erases_from_the_copy_and_from_a_damaged_store(project, command):
    project.reader(CRASH)
    project.write("in.txt", "x hush-input")
    project.sh("afid ./prog in.txt hush-word; afid wait; afid daemon stop;"
               " echo junk | dd of=$AFID_HOME/store.db conv=notrunc; afid wait --all")
    for pattern in ("store.copy", "damaged/*/store.db"):
        assert b"hush-word" in only(project, pattern).read_bytes()
    project.sh(command)
    assert b"hush-" not in project.stored_bytes()
    kill_daemon(project)
    project.sh("rm $AFID_HOME/store.db*")
    assert project.json("list") == []
