"""A repository that a released version wrote opens whole, and its bundles are taken."""

import contextlib
import json
import sqlite3
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from bundles import Draft
from harness import FAULTS, Client, Place
from make_data import answers

FIXTURE = Path(__file__).parent.parent / "data" / "server-1.tar.xz"
ARCHIVES = sorted(FIXTURE.parent.glob("*.tar.xz"))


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


def tables_of(request, place):
    if place.database:
        return request.getfixturevalue("postgres").sql(
            place.database, "SELECT tablename FROM pg_tables").split()
    with contextlib.closing(sqlite3.connect(place.data / "catalog.db")) as database:
        return [name for name, in database.execute("SELECT name FROM sqlite_master")]


@pytest.mark.parametrize("erases", ["fault", "participant"])
def test_the_copy_from_before_the_upgrade_goes_with_what_is_erased(request, released, erases):
    place, saved = released
    alice = Client(place.serve(), saved["alice"])
    assert "tallies_of_version_1" in tables_of(request, place)
    if erases == "fault":
        assert alice.ask("DELETE", f"{FAULTS}/{alice.uids()[0]}").status == 200
    else:
        place.run("erase", "lab")
    assert "tallies_of_version_1" not in tables_of(request, place)


def test_the_pages_and_the_data_set_show_each_fault(released):
    place, saved = released
    admin = Client(place.serve(), saved["admin"])
    faults = saved["answers"]["faults"]
    assert "SIGFPE in share (prog.c:4)" in [fault["summary"] for fault in faults]
    first_page, lines = admin.get("/").body, admin.get("/api/v1/export.jsonl").body.splitlines()
    assert [json.loads(line)["uid"] for line in lines] == [fault["uid"] for fault in faults]
    for fault in faults:
        page = admin.get(f"/faults/{fault['uid']}")
        assert page.status == 200 and fault["summary"].encode() in page.body
        assert fault["uid"].encode() in first_page
    assert admin.get("/stats").status == 200


def released_bundles():
    """Each different bundle in tests/data, so that the archives of a new release count at once."""
    found = set()
    for path in ARCHIVES:
        with tarfile.open(path) as archive:
            found |= {archive.extractfile(member).read() for member in archive
                      if member.name.endswith(".tar.zst")}
    return sorted(found)


def test_the_bundles_of_each_release_are_taken(server):
    alice, bundles = server.client("alice"), released_bundles()
    for bundle in bundles:
        answer = alice.upload(bundle)
        assert answer.status == 201, answer.body
        assert alice.get(f"{FAULTS}/{answer.json['uid']}/bundle").body == bundle
        assert alice.get(f"/faults/{answer.json['uid']}").status == 200
    lines = [json.loads(line) for line in alice.get("/api/v1/export.jsonl").body.splitlines()]
    assert len(lines) == len(bundles) >= 7
    assert {line["language"] for line in lines} >= {"c", "python"}
    assert "SIGFPE in share (prog.c:4)" in [line["summary"] for line in lines]


def test_an_old_record_is_made_anew_once_its_bundle_can_be_read(released):
    place, saved = released
    admin = Client(place.serve(), saved["admin"])
    uid = next(fault["uid"] for fault in saved["answers"]["faults"] if "f0" in fault["summary"])
    bundle, = (place.data / "bundles").glob(uid + "*.zst")
    away = bundle.rename(place.data / "away")
    page = admin.get(f"/faults/{uid}").body.decode()
    assert "cannot read this fault" in page and "apples,3" in page and "plums,4" not in page
    for source, target in (away, bundle), (bundle, away):
        source.rename(target)
        page = admin.get(f"/faults/{uid}").body.decode()
        assert "cannot read this fault" not in page and "plums,4" in page
