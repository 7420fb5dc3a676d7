"""A repository that a released version wrote opens whole."""

import contextlib
import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bundles import Draft
from harness import FAULTS, Client, Place
from make_fixture import answers

FIXTURE = Path(__file__).parent.parent / "fixtures" / "server-1.tar.xz"


@pytest.fixture(params=["sqlite", "postgres"])
def released(request, tmp_path):
    """The repository, and what was saved with it."""
    subprocess.run(["tar", "-xf", FIXTURE, "-C", tmp_path], check=True)
    url = None
    if request.param == "postgres":
        postgres = request.getfixturevalue("postgres")
        url = postgres.load_dump(tmp_path / "dump.sql")
        (tmp_path / "data" / "catalog.db").unlink()
    with Place(tmp_path / "data", url) as place:
        yield place, json.loads((tmp_path / "answers.json").read_text())


def without_new_fields(new, old):
    if isinstance(old, dict):
        return {name: without_new_fields(new[name], old[name]) for name in old}
    if isinstance(old, list):
        return [without_new_fields(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_all_is_there_and_counts_towards_the_quota(released):
    place, saved = released
    with ThreadPoolExecutor(2) as pool:
        server, _ = pool.map(lambda _: place.serve("--quota", "1"), range(2))
    alice, admin = Client(server, saved["alice"]), Client(server, saved["admin"])
    assert without_new_fields(answers(admin), saved["answers"]) == saved["answers"]
    assert alice.upload(Draft().packed()).refuses(413, "quota")
    for uid in alice.uids():
        assert alice.ask("DELETE", f"{FAULTS}/{uid}").status == 200
    assert alice.get("/api/v1/whoami").json["bytes"] == 0
    uid = alice.add(Draft())
    place.run("erase", "bob")
    assert admin.uids() == [uid] and admin.get("/healthz").status == 200


@pytest.mark.parametrize("released", ["sqlite"], indirect=True)
def test_an_upgrade_that_fails_changes_nothing(released):
    place, _ = released
    with contextlib.closing(sqlite3.connect(place.data / "catalog.db")) as database:
        database.executescript("CREATE TABLE trials (taken)")
        before = list(database.iterdump())
        assert "trials" in place.run("token", "list", status=2).stderr
        assert list(database.iterdump()) == before
