"""A disk that uploads or another program have filled, and what /healthz says of it."""

import contextlib
import itertools
import random

import pytest
from bundles import Draft
from harness import FAULTS, Client, Place, Postgres, SmallDisk


@pytest.fixture
def on_disk(tmp_path):
    """Makes a disk with these mount options, and a repository on it, database and all."""
    def make(options, database="sqlite"):
        disk = stack.enter_context(contextlib.closing(SmallDisk(tmp_path / "disk", options)))
        url = None
        if database == "postgres":
            cluster = Postgres(disk.folder / "postgres", disk.below)
            stack.callback(cluster.control, "stop")
            url = cluster.new_database()
        return disk, stack.enter_context(Place(disk.folder / "data", url, below=disk.below))

    with contextlib.ExitStack() as stack:
        yield make


def upload_until_refused(client, size):
    """The uids of those that were taken, and the refusal."""
    uids = []
    for i in itertools.count():
        answer = client.upload(Draft(f"f{i}", data=random.randbytes(size)).packed())
        if answer.status != 201:
            return uids, answer
        uids.append(answer.json["uid"])


def test_with_default_settings_one_uploader_leaves_room_for_others(on_disk):
    _, place = on_disk("size=64m")
    server = place.serve()
    assert upload_until_refused(server.client("alice"), 2 << 20)[1].refuses(413, "quota of 16 MB")
    assert server.anyone.get("/healthz").status == 200
    server.client("bob").add(Draft(data=random.randbytes(2 << 20)))


@pytest.mark.parametrize("options", ["size=4m", "size=64m,nr_inodes=150"])
def test_uploads_stop_before_the_disk_is_full_and_erasing_makes_room(on_disk, options):
    disk, place = on_disk(options)
    server = place.serve()
    alice, bob = server.client("alice"), server.client("bob")
    uids, refusal = upload_until_refused(alice, 10_000)
    assert refusal.refuses(503, "disk is full") and refusal.headers["Retry-After"]
    assert bob.get("/healthz").refuses(503, "disk is full")
    assert alice.uids(limit=1000) == uids[::-1]
    assert alice.ask("DELETE", f"{FAULTS}/{uids.pop()}").status == 200
    place.run("erase", "alice")
    assert disk.sh("ls data/bundles") == ""
    assert bob.get("/healthz").status == 200
    bob.add(Draft())


@pytest.mark.parametrize("options, database", [("size=32m", "sqlite"), ("size=128m", "postgres")])
def test_deleting_works_after_another_program_has_filled_the_disk(on_disk, options, database):
    disk, place = on_disk(options, database)
    server = place.serve()
    alice, bob, carol = (server.client(name) for name in ("alice", "bob", "carol"))
    admin = server.client("admin", "admin")
    uids = [alice.add(Draft(f"hers{i}")) for i in range(40)]
    bob.add(Draft("his")), carol.add(Draft("third"))
    disk.fill()
    assert server.anyone.get("/healthz").refuses(503, "disk is full")
    assert bob.upload(Draft().packed()).refuses(503, "disk is full")
    for uid in uids[:5]:
        disk.fill()
        assert alice.ask("DELETE", f"{FAULTS}/{uid}").status == 200
    disk.fill()
    assert admin.ask("DELETE", "/api/v1/participants/alice").json == {"faults": 35}
    server.stop()
    for command in ["token", "revoke", "carol"], ["erase", "carol"]:
        disk.fill()
        place.run(*command)
    disk.fill()
    bob = Client(place.serve(), bob.token)
    assert len(bob.uids()) == len(disk.sh("ls data/bundles").split()) == 1
    disk.sh("rm filler")
    assert bob.get("/healthz").status == 200
    bob.add(Draft())


def test_erasing_works_on_a_disk_that_was_full_before_there_was_a_reserve(on_disk):
    disk, place = on_disk("size=32m")
    server = place.serve()
    alice, bob = server.client("alice"), server.client("bob")
    for i in range(30):
        alice.add(Draft(f"f{i}", data=random.randbytes(100_000)))
    his = Draft("his")
    bob.add(his)
    disk.sh("rm -r data/reserve")
    disk.fill()
    assert "30 faults" in place.run("erase", "alice").stdout
    assert bob.get(f"{FAULTS}/{his.uid()}/bundle").body == his.packed()


def test_a_body_of_unknown_length_stops_before_the_disk_is_full(on_disk):
    _, place = on_disk("size=32m")
    alice = place.serve("--quota", "0").client("alice")
    assert alice.upload(iter([bytes(30 << 20)])).refuses(503, "disk is full")
    alice.add(Draft())


def test_a_bundle_cannot_fill_the_disk_by_unpacking(on_disk):
    _, place = on_disk("size=32m")
    alice = place.serve().client("alice")
    assert alice.upload(Draft(data=bytes(40 << 20)).packed()).refuses(413, "room to unpack")
    assert alice.get("/healthz").status == 200
    alice.add(Draft())


@pytest.mark.parametrize("folder", ["bundles", "incoming"])
def test_health_tells_of_a_folder_that_cannot_be_written(local, folder):
    alice = local.serve().client("alice")
    (local.data / folder).chmod(0o500)
    assert alice.get("/healthz").refuses(503)
    (local.data / folder).chmod(0o700)
    assert alice.get("/healthz").status == 200
    assert local.stored_files() == local.work_dirs() == []
    (local.data / folder).chmod(0o500)
    assert alice.upload(Draft().packed()).refuses(503) and alice.get("/healthz").refuses(503)
    (local.data / folder).chmod(0o700)


def test_health_tells_of_a_database_that_cannot_be_written(postgres, tmp_path):
    url = postgres.new_database()
    Place(tmp_path / "data", url).run("token", "add", "alice")
    with Place(tmp_path / "data", url + "%20-cdefault_transaction_read_only%3Don") as place:
        assert place.serve().anyone.get("/healthz").refuses(503)
