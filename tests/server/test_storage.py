"""Crashes, failing storage, newer formats, several servers, `migrate` and `backup`."""

import contextlib
import http.client
import itertools
import queue
import random
import re
import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from bundles import Draft
from harness import FAULTS, Client, Place, until

KILLS = 50
UPLOADERS = 3
SHARED = pytest.mark.parametrize("place", ["postgres", pytest.param("s3", marks=pytest.mark.s3)],
                                 indirect=True)


def all_uids(client):
    page = {"next": ""}
    while page["next"] is not None:
        page = client.get(FAULTS, after=page["next"], limit=1000).json
        yield from (fault["uid"] for fault in page["faults"])


def upload_until_cut_off(client, numbers, sent, acknowledgements):
    with contextlib.suppress(OSError, http.client.HTTPException):
        while True:
            draft = Draft(f"f{next(numbers)}")
            sent[draft.uid()] = draft
            acknowledgements.put(client.add(draft))


@pytest.mark.parametrize("place", [
    "sqlite", "postgres",
    pytest.param("s3", marks=pytest.mark.s3)], indirect=True)
def test_kill_loses_no_acknowledged_fault_and_leaves_no_half_one(place):
    token = place.run("token", "add", "alice").stdout.strip()
    numbers, sent, acknowledged = itertools.count(), {}, set()
    for _ in range(KILLS):
        server, acknowledgements = place.serve(), queue.Queue()
        with ThreadPoolExecutor(UPLOADERS) as pool:
            uploaders = [pool.submit(upload_until_cut_off, Client(server, token), numbers, sent,
                                     acknowledgements) for _ in range(UPLOADERS)]
            try:
                acknowledged |= {acknowledgements.get(timeout=60)
                                 for _ in range(random.randint(1, 3))}
            finally:
                server.kill()
        for uploader in uploaders:
            uploader.result()
        acknowledged |= set(acknowledgements.queue)
    alice = Client(place.serve(), token)
    listed = sorted(all_uids(alice))
    assert acknowledged <= set(listed) < set(sent)
    for uid in listed:
        assert alice.get(f"{FAULTS}/{uid}/bundle").body == sent[uid].packed()
        assert alice.get(f"{FAULTS}/{uid}/patch").body == sent[uid].patch()
        assert alice.uids(q=sent[uid].function) == [uid]
    assert alice.get("/api/v1/stats").json["faults"] == len(listed)
    assert [name[:64] for name in place.stored_files()] == listed and place.work_dirs() == []


def test_an_upload_is_on_the_disk_before_it_is_acknowledged(local, tmp_path):
    """No kill shows this, since the kernel keeps what was written."""
    trace = tmp_path / "trace"
    server = local.serve(below=["strace", "-Dfy", "--seccomp-bpf", "-o", trace, "-e",
                                "trace=fsync,fdatasync,%network"])
    server.client("alice").add(Draft())
    until(lambda: "HTTP/1.1 201" in trace.read_text())
    server.kill()
    assert re.search(r"sync\(.*\.tar\.zst>.*sync\(\S*/bundles>.*sync\(\S*-wal>.*HTTP/1.1 201",
                     trace.read_text(), re.DOTALL)


def test_an_upload_that_cannot_be_written_is_not_acknowledged(local):
    server = local.serve()
    alice = server.client("alice")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
    for data in random.randbytes(500_000), bytes(500_000):
        answer = alice.upload(Draft(data=data).packed())
        assert answer.refuses(503, "storage") and answer.headers["Retry-After"]
    drafts = [Draft(f"f{i}") for i in range(20)]
    statuses = [alice.upload(draft.packed()).status for draft in drafts]
    assert set(statuses) == {201, 503}, "the database's log reaches the limit too"
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    kept = [draft.uid() for draft, status in zip(drafts, statuses) if status == 201]
    kept.append(alice.add(Draft()))
    assert alice.uids() == kept[::-1] and len(local.stored_files()) == len(kept)


def test_a_newer_database_is_refused_and_left_untouched(local):
    local.run("token", "add", "alice")
    with contextlib.closing(sqlite3.connect(local.data / "catalog.db")) as database:
        database.executescript("UPDATE format SET version = 7")
    before = local.bytes_on_disk()
    for command in ["serve", "--listen", "127.0.0.1:0"], ["token", "add", "bob"]:
        assert "version 7" in local.run(*command, status=2).stderr
    assert local.bytes_on_disk() == before


@SHARED
def test_servers_share_one_repository(place, tmp_path):
    place.blobs = place.blobs or tmp_path / "shared"
    with Place(tmp_path / "second", place.database, place.bucket) as second:
        second.blobs = place.blobs
        with ThreadPoolExecutor(2) as pool:
            one, two = pool.map(Place.serve, [place, second])
            here = one.client("alice")
            there, drafts = Client(two, here.token), [Draft(f"f{i}") for i in range(8)]
            statuses = pool.map(lambda client: [client.upload(draft.packed()).status
                                                for draft in drafts], [here, there])
            assert [sorted(pair) for pair in zip(*statuses)] == [[200, 201]] * 8
        for draft in drafts:
            assert there.get(f"{FAULTS}/{draft.uid()}/bundle").body == draft.packed()
            assert here.ask("DELETE", f"{FAULTS}/{draft.uid()}").status == 200
        assert there.uids() == place.stored_files() == []


def test_the_server_outlives_its_database(postgres, tmp_path):
    with Place(tmp_path / "data", postgres.new_database()) as place:
        alice = place.serve().client("alice")
        uid = alice.add(Draft())
        postgres.control("stop")
        try:
            assert alice.get("/healthz").refuses(503) and alice.get(FAULTS).refuses(503)
            assert b"afid_database_up 0" in alice.get("/metrics").body
        finally:
            postgres.control("start")
        assert [alice.add(Draft("next")), uid] == alice.uids()


def fill(server):
    alice = server.client("alice")
    uids = [alice.add(Draft(f"f{i}", new_line=line)) for i, line in enumerate(["a", "\udce9", "b"])]
    server.client("lab", "verifier").report(uids[0], "verified", system="debian 12")
    server.client("bob").add(Draft("his"))
    server.place.run("token", "revoke", "bob")
    return alice


def contents(client):
    return [client.server.place.run("token", "list", "--json").stdout, client.uids(q="f1"),
            client.get("/api/v1/export.jsonl").body, client.get("/api/v1/stats").json,
            [client.get(f"{FAULTS}/{uid}{part}").body for uid in client.uids()
             for part in ("", "/bundle", "/patch")]]


@SHARED
def test_migrate_moves_everything(place):
    with Place(place.data) as old:
        alice = fill(old.serve())
        before = contents(alice)
    assert "4 faults" in place.run("migrate").stdout
    assert "not empty" in place.run("migrate", status=2).stderr
    alice = Client(place.serve(), alice.token)
    assert contents(alice) == before
    assert alice.add(Draft("next")) == alice.uids()[0]


def test_a_backup_is_a_repository(server, tmp_path):
    alice = fill(server)
    assert "4 faults" in server.place.run("backup", tmp_path / "copy").stdout
    assert "empty folder" in server.place.run("backup", tmp_path / "copy", status=2).stderr
    with Place(tmp_path / "copy") as copy:
        assert contents(Client(copy.serve(), alice.token)) == contents(alice)


def test_a_backup_is_whole_while_faults_come_and_go(server, tmp_path):
    alice = server.client("alice")
    steady = [alice.add(Draft(f"steady{i}")) for i in range(20)]
    passing = [alice.add(Draft(f"first{i}")) for i in range(3)]
    with ThreadPoolExecutor(1) as pool:
        backup = pool.submit(server.place.run, "backup", tmp_path / "copy")
        for i in itertools.takewhile(lambda _: not backup.done(), itertools.count()):
            assert alice.ask("DELETE", f"{FAULTS}/{passing.pop(0)}").status == 200
            passing.append(alice.add(Draft(f"passing{i}")))
        backup.result()
    with Place(tmp_path / "copy") as copy:
        there = Client(copy.serve(), alice.token)
        uids = there.uids()
        assert there.get("/api/v1/stats").json["faults"] == len(uids)
        assert set(uids) >= set(steady)
        assert [name[:64] for name in copy.stored_files()] == sorted(uids)


def test_a_backup_does_not_pass_over_a_lost_bundle(local, tmp_path):
    local.serve().client("alice").add(Draft())
    name, = local.stored_files()
    (local.data / "bundles" / name).unlink()
    assert name in local.run("backup", tmp_path / "copy", status=2).stderr


@pytest.mark.s3
def test_a_wrong_key_or_bucket_is_named_at_the_start(seaweed, tmp_path):
    place = Place(tmp_path / "data", bucket=seaweed.new_bucket())
    place.blobs = "s3://absent"
    assert "404" in place.run("serve", "--listen", "127.0.0.1:0", status=2).stderr
    place.blobs = place.bucket.url
    place.environment["AWS_SECRET_ACCESS_KEY"] = "wrong"
    assert "403" in place.run("serve", "--listen", "127.0.0.1:0", status=2).stderr
