"""What each format version has stored opens whole."""

import contextlib
import json
import pathlib
import sqlite3

import pytest
from researcher import Bundle

FIXTURES = sorted((pathlib.Path(__file__).parent.parent / "fixtures").glob("store-*.tar.xz"))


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


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_it_opens_whole(project, fixture):
    base = project.root.parent
    project.sh(f"tar -C .. -xf {fixture} && afid wait --all && afid fsck")
    old = json.loads((base / "1.json").read_text().replace("/tmp/afid-fixture", str(base)))
    new = project.json("show 1")
    assert new["verdicts"].pop()["result"] == "pass"
    for case in new["cases"]:
        assert case["symlinks"].pop() == {"path": "/tmp/afid-fixture", "target": str(base)}
    assert_within(old, new)
    assert project.sh("afid patch 1").stdout == (base / "1.patch").read_bytes()
    assert project.proven(2)["verified"]  # by the build that was still in the spool
    project.sh("afid replay && afid verify 1")
    Bundle(base / "fault.tar.zst").verify()


def test_each_earlier_version_has_a_fixture_and_a_newer_one_is_refused(project):
    project.sh("afid daemon start && afid daemon stop")
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store:
        version, = store.execute("PRAGMA user_version").fetchone()
        store.execute(f"PRAGMA user_version = {version + 1}")
    assert {path.name for path in FIXTURES} >= {f"store-{n}.tar.xz" for n in range(1, version)}
    before = (project.home / "store.db").read_bytes()
    assert f"version {version + 1}".encode() in project.sh("afid list", status=2).stderr
    project.sh("afid wait", status=2)
    assert (project.home / "store.db").read_bytes() == before
