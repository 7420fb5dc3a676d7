"""The bytes that one participant may store."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from bundles import Draft
from harness import FAULTS, Client, read_answer, until

MB = 1 << 20


def sized(name, size):
    return Draft(name, data=random.randbytes(size))


def used(client):
    return client.get("/api/v1/whoami").json["bytes"]


def test_a_quota_stops_one_participant_until_they_delete(place):
    server = place.serve("--quota", "1")
    alice, bob = server.client("alice"), server.client("bob")
    first, second, third = (sized(name, 400_000) for name in ("first", "second", "third"))
    alice.add(first)
    after_first = used(alice)
    assert len(first.packed()) < after_first < len(first.packed()) + 20_000
    alice.add(second)
    for client in alice, server.client("alice"):
        answer = client.upload(third.packed())
        assert answer.refuses(413, "your quota of 1 MB") and "Retry-After" not in answer.headers
        assert "delete some" in answer.json["error"]
    assert len(place.stored_files()) == 2 and place.work_dirs() == []
    assert alice.upload(second.packed()).status == 200, "its first answer may have been lost"
    bob.add(sized("his", 900_000))
    assert bob.get("/healthz").status == 200
    listed = json.loads(place.run("token", "list", "--json").stdout)
    assert [token["bytes"] for token in listed] == [used(alice), used(alice), used(bob)]

    assert alice.ask("DELETE", f"{FAULTS}/{second.uid()}").status == 200
    assert used(alice) == after_first
    alice.add(third)
    server.stop()
    assert Client(place.serve("--quota", "1"), alice.token).upload(
        second.packed()).refuses(413, "quota")
    unlimited = Client(place.serve("--quota", "0"), alice.token)
    unlimited.add(second)
    assert unlimited.get("/api/v1/whoami").json["quota"] is None


def test_there_is_a_quota_by_default(local):
    alice = local.serve("--max-upload", "2000").client("alice")
    assert 16 * MB <= alice.get("/api/v1/whoami").json["quota"] <= 1024 * MB
    with alice.begin_upload(1024 * MB + 1) as link:
        assert read_answer(link).refuses(413, "your quota")


def test_a_body_of_unknown_length_is_cut_off_at_the_quota(local):
    alice = local.serve("--quota", "2").client("alice")
    assert alice.upload(iter([bytes(3 * MB)])).refuses(413, "your quota of 2 MB")
    assert local.work_dirs() == []


def test_what_a_small_bundle_unpacks_into_storage_counts(server):
    alice, draft = server.client("alice"), Draft(new_line=" " * 3 * MB)
    assert len(draft.packed()) < 100_000
    alice.add(draft)
    assert used(alice) > 3 * MB


def test_uploads_under_way_count(local):
    alice = local.serve("--quota", "4").client("alice")
    body = sized("late", 2 * MB).packed()
    with alice.begin_upload(3 * MB):
        until(local.work_dirs)
        assert alice.upload(body).refuses(429, "rest of your quota")
    until(lambda: alice.upload(body).status == 201)


def test_uploads_to_several_servers_at_once_do_not_pass_it(place):
    servers = [place.serve("--quota", "1") for _ in range(4)]
    token = servers[0].client("alice").token
    clients = [Client(server, token) for server in servers * 2]
    bodies = [sized(f"f{i}", 400_000).packed() for i in range(len(clients))]
    with ThreadPoolExecutor(len(clients)) as pool:
        statuses = [answer.status for answer in pool.map(Client.upload, clients, bodies)]
    assert statuses.count(201) == 2 and set(statuses) <= {201, 413, 429}
    assert len(place.stored_files()) == 2 and used(clients[0]) < MB
