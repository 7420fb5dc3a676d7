"""`afid pull` by a short name, and `afid push` of a file, from outside any project."""

import contextlib
import json
import os
import sqlite3
import subprocess

import pytest
from bundles import Draft
from harness import FAULTS

KEY = b"token = ghp_" + b"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6" + b"\n"


@pytest.fixture
def alice(local):
    return local.serve().client("alice")


@pytest.fixture
def afid(alice, tmp_path):
    def run(*words, status=0):
        done = subprocess.run(
            [os.environ["AFID_PREFIX"] + "/bin/afid", *words], cwd=tmp_path, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={"HOME": tmp_path, "AFID_HOME": tmp_path / "state", "PATH": os.environ["PATH"],
                 "AFID_SERVER": alice.server.url, "AFID_TOKEN": alice.token})
        assert done.returncode == status, done.stdout
        return done.stdout
    return run


def test_a_fault_is_found_by_the_start_of_its_uid(server):
    alice = server.client("alice")
    uid, _ = alice.add(Draft()), alice.add(Draft("other"))
    assert alice.get(f"{FAULTS}/{uid[:6]}").json == alice.get(f"{FAULTS}/{uid}").json
    assert alice.get(f"{FAULTS}/{uid[:5]}").refuses(404)
    assert server.client("bob").get(f"{FAULTS}/{uid[:12]}").refuses(404)
    assert alice.ask("DELETE", f"{FAULTS}/{uid[:12]}").refuses(404)


def test_pull_takes_an_instance_id_or_a_short_uid(alice, afid, local, tmp_path):
    draft = Draft(project="my__table_")
    uid, other = alice.add(draft), alice.add(Draft("other"))
    instance, = (line["instance_id"] for line in map(
        json.loads, alice.get("/api/v1/export.jsonl").body.splitlines()) if line["uid"] == uid)
    afid("pull", instance, "-o", "one")
    afid("pull", uid[:8].upper(), "-o", ".")
    for name in "one", f"{uid}.tar.zst":
        assert (tmp_path / name).read_bytes() == draft.packed()
    assert "at least 6 digits" in afid("pull", uid[:5], "-o", "none", status=2)
    assert "no such fault" in afid("pull", "table__" + "0" * 16, "-o", "none", status=2)
    with contextlib.closing(sqlite3.connect(local.data / "catalog.db")) as database:
        database.executescript(
            f"UPDATE faults SET uid = '{uid[:8]}{other[8:]}' WHERE uid = '{other}'")
    assert "several uids start with" in afid("pull", uid[:8], "-o", "none", status=2)
    assert not list(tmp_path.glob("none*"))


def test_push_lists_a_file_and_sends_it_as_it_is(alice, afid, tmp_path):
    draft = Draft()
    (tmp_path / "a.tar.zst").write_bytes(draft.packed())
    listed = afid("push", "a.tar.zst", "--dry-run")
    assert "SIGSEGV in parse_row" in listed and "15 bytes  prices.csv" in listed
    assert "--yes" in afid("push", "a.tar.zst", status=2)
    assert "not anonymized" in afid("push", "a.tar.zst", "--yes", "--anonymize", status=2)
    assert alice.uids() == []
    (tmp_path / "junk").write_text("junk")
    said = afid("push", "junk", "absent.tar.zst", "a.tar.zst", "--yes", status=2)
    assert "afid: junk: " in said and "cannot read absent.tar.zst" in said
    assert f"a.tar.zst is at {alice.server.url}/faults/{draft.uid()}\n" in said
    assert alice.get(f"{FAULTS}/{draft.uid()}/bundle").body == draft.packed()
    assert "a.tar.zst is already at" in afid("push", "a.tar.zst")


def test_a_key_keeps_a_file_here(alice, afid, tmp_path):
    draft = Draft(data=KEY)
    (tmp_path / "a.tar.zst").write_bytes(draft.packed())
    assert "add --allow prices.csv" in afid("push", "a.tar.zst", "--yes", status=1)
    assert alice.uids() == []
    afid("push", "a.tar.zst", "--yes", "--allow", "prices.csv")
    assert alice.uids() == [draft.uid()]
