"""What a release has stored opens whole. tests/data/README.md describes the archives."""

import contextlib
import fcntl
import json
import pathlib
import sqlite3

import pytest
from researcher import Bundle

DATA = pathlib.Path(__file__).parent.parent / "data"
ARCHIVES = sorted(DATA.glob("store-*.tar.xz"))


def assert_within(old, new):
    """Fields may have been added."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert_within(value, new[name])
    elif isinstance(old, list):
        assert len(old) == len(new)
        for pair in zip(old, new):
            assert_within(*pair)
    else:
        assert old == new


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def released(request, project):
    """The project and the AFID_HOME of an archive, which are now in another folder."""
    project.sh(f"tar -C .. -xf {request.param}")
    return project


def printed_then(project, name):
    base = project.root.parent
    return json.loads((base / name).read_text().replace("/tmp/afid-fixture", str(base)))


def without_move(fault, project):
    """A moved case finds its old paths through a symlink."""
    for case in fault["cases"]:
        assert case["symlinks"].pop() == {"path": "/tmp/afid-fixture",
                                          "target": str(project.root.parent)}
    return fault


def version_of(path):
    with contextlib.closing(sqlite3.connect(path)) as store:
        return store.execute("PRAGMA user_version").fetchone()[0]


def test_it_opens_whole(released):
    project, base = released, released.root.parent
    project.sh("afid wait --all && afid fsck")
    # The build that waited in the spool has added a verdict to each fault that is not dismissed.
    for number, result in (1, "pass"), (3, "fail"), (4, None):
        fault = without_move(project.json(f"show {number}"), project)
        assert result is None or fault["verdicts"].pop()["result"] == result
        old = printed_then(project, f"{number}.json")
        if result == "fail":
            assert old.pop("buggy_revision") != fault["buggy_revision"]
        assert_within(old, fault)
    first = project.json("show 1")
    assert first["verified"] and first["notes"] and first["uploads"][0]["state"] == "sent"
    assert project.proven(2)["verified"]
    assert project.sh("afid patch 1").stdout == (base / "1.patch").read_bytes()
    project.sh("afid replay 1 && afid verify 1")
    project.sh("afid replay 3", status=1)
    Bundle(base / "fault.tar.zst").verify()
    project.export("1").verify()


def test_commands_read_it_before_a_daemon_has_upgraded_it(released):
    """The project's path is set here, as following a move takes a daemon. The lock keeps it out."""
    store = released.home / "store.db"
    with contextlib.closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE projects SET root = ?", [str(released.root)])
    version = version_of(store)
    with open(released.home / "daemon.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        listed = json.loads(released.sh("afid list --all --json").stdout)
        assert_within(json.loads((released.root.parent / "list.json").read_text()), listed)
        assert b"A note" in released.sh("afid show 1").stdout
        released.sh("afid history && afid patch 1 && afid fsck")
    assert version_of(store) == version


def test_the_copy_from_before_the_upgrade_does_not_undo_forget(released):
    version = version_of(released.home / "store.db")
    released.sh("afid wait")
    copy = released.home / "store.pre-upgrade"
    assert version_of(copy) == version and b"argument-to-forget" in copy.read_bytes()
    released.sh("afid forget 3")
    assert b"-to-forget" not in released.stored_bytes()


def test_each_earlier_version_has_an_archive_and_a_newer_one_is_refused(project):
    project.sh("afid daemon start && afid daemon stop")
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store:
        version, = store.execute("PRAGMA user_version").fetchone()
        store.execute(f"PRAGMA user_version = {version + 1}")
    assert {path.name for path in ARCHIVES} >= {f"store-{n}.tar.xz" for n in range(1, version)}
    before = (project.home / "store.db").read_bytes()
    assert f"version {version + 1}".encode() in project.sh("afid list", status=2).stderr
    project.sh("afid wait", status=2)
    assert (project.home / "store.db").read_bytes() == before


def test_faults_whose_failures_have_new_names(project):
    """tests/data/make-old-names tells how each of them came about."""
    base = project.root.parent
    project.env.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTHONDONTWRITEBYTECODE="1")
    project.sh(f"tar -C .. -xf {DATA}/old-names-1.tar.xz")

    def listed(member):
        project.sh("afid wait --timeout 150")
        return {fault["id"]: fault[member] for fault in project.json("list --all")}

    old = {fault["id"]: fault for fault in printed_then(project, "list.json")}
    assert [old[number]["state"] for number in (2, 7)] == ["regressed", "regressed"]
    assert listed("state") == {1: "open", 2: "fixed", 3: "fixed", 4: "dismissed", 5: "open",
                               7: "fixed", 8: "unreproduced", 9: "open"}
    summaries = listed("summary")
    assert "negative operand" in summaries[5] and "unknown operator" in summaries[9]
    assert summaries[8] == "lock.py exits 1: the lock is taken" != old[8]["summary"]
    assert summaries[1] == "test_calc.py::test_last: IndexError in last (calc.py:2)"
    assert summaries[3] == "KeyError in port (load.py:4)" != old[3]["summary"]
    assert summaries[7] == old[7]["summary"]
    for member in "fixed_revision", "verified":
        assert [listed(member)[n] for n in (2, 3, 7)] == [old[n][member] for n in (2, 3, 7)]
    assert project.sh("afid patch 2").stdout == (base / "2.patch").read_bytes()
    project.sh("afid verify 2 && afid export 3 -o ../new.tar.zst && afid fsck")
    for name in "pytest", "wrapped":
        Bundle(base / f"{name}.tar.zst").verify()

    # Only the second test of fault 1 is news.
    project.sh("! afid python3 other.py name && ! afid python3 lock.py $$ && "
               "! afid python3 -m pytest -q -p no:cacheprovider test_calc.py")
    seen = listed("occurrences")
    assert (seen[1], seen[4], seen[8], len(seen)) == (2, 2, 2, 9)

    project.edit("calc.py", "len(xs)", "-1")
    project.edit("load.py", '{"port"', '{"PORT"')
    project.edit("text.py", "upper()", "upper() * 2")
    project.edit("parse.py", '"-" in', '"--" in')
    # The newest fault's ID depends on whether a pending one has used one up.
    states = listed("state")
    assert states.pop(max(states)) == "open"
    assert states == {1: "fixed", 2: "regressed", 3: "regressed", 4: "dismissed", 5: "fixed",
                      7: "fixed", 8: "unreproduced", 9: "open"}
