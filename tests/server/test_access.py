"""Tokens, roles, pseudonyms, erasure and verifiers."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from bundles import Draft
from harness import FAULTS, Client, read_answer, until

LEASES = "/api/v1/leases"


def test_each_role_may_do_its_part(server):
    uid = server.client("owner").add(Draft())
    calls = [("GET", "/api/v1/whoami", None), ("GET", f"{FAULTS}/{uid}", None),
             ("POST", FAULTS, Draft().packed()), ("POST", LEASES, None),
             ("POST", f"{FAULTS}/{uid}/verifications", '{"result": "failed"}'),
             ("DELETE", f"{FAULTS}/{uid}", None), ("DELETE", "/api/v1/participants/owner", None)]
    for client, statuses in [
            (server.anyone, [401] * 7), (Client(server, "afid_guess"), [401] * 7),
            (server.client("r", "reader"), [200, 200, 403, 403, 403, 403, 403]),
            (server.client("u"), [200, 404, 200, 403, 403, 404, 403]),
            (server.client("v", "verifier"), [200, 200, 403, 200, 201, 403, 403]),
            (server.client("a", "admin"), [200, 200, 200, 200, 201, 200, 200])]:
        answers = [client.ask(*call) for call in calls]
        assert [answer.status for answer in answers] == statuses
        assert all(answer.json["error"] for answer in answers if answer.status >= 400)


def test_an_uploader_sees_only_their_own_and_nobody_sees_a_name(server):
    alice, bob = server.client("alice"), server.client("bob")
    reader = server.client("reader", "reader")
    hers, his = alice.add(Draft("her_function", "her-project")), bob.add(Draft())
    server.client("lab", "verifier").report(hers, "verified")
    pseudonym = alice.get("/api/v1/whoami").json["pseudonym"]
    assert bob.uids() == [his] and bob.uids(q="her_function") == []
    for path in "/", "/stats", "/api/v1/stats", FAULTS, "/api/v1/export.jsonl":
        assert b"her-project" in reader.get(path).body and b"alice" not in reader.get(path).body
        assert b"her-project" not in bob.get(path).body and hers.encode() not in bob.get(path).body
    for path in "/faults/{}", FAULTS + "/{}", FAULTS + "/{}/bundle", FAULTS + "/{}/patch":
        assert [who.get(path.format(hers)).status for who in (alice, bob)] == [200, 404]
        assert b"alice" not in reader.get(path.format(hers)).body
    assert reader.get(f"{FAULTS}/{hers}").json["uploader"] == pseudonym
    assert server.client("alice").uids() == [hers]


def test_a_public_site_is_read_by_all_and_written_by_tokens(local):
    server = local.serve("--public")
    uid = server.client("alice").add(Draft())
    bob = server.client("bob")
    assert server.anyone.uids() == bob.uids() == [uid]
    assert server.anyone.upload(Draft().packed()).refuses(401, "token")
    assert server.anyone.ask("DELETE", f"{FAULTS}/{uid}").refuses(401)
    assert bob.ask("DELETE", f"{FAULTS}/{uid}").refuses(404, "your uploads")
    assert Client(server, "wrong").get(FAULTS).refuses(401, "not valid")


def test_a_pasted_token_signs_in_and_a_header_gets_the_cause(local):
    server = local.serve()
    token, other = server.client("alice").token, server.client("bob").token

    def sign_in(text):
        return server.anyone.ask("POST", "/sign-in", urlencode({"token": text}))
    for text in f"\u201c{token}\u201d\u00a0", f"Bearer {token}", f"alice\t{token}":
        assert "afid_session=" in sign_in(text).headers["Set-Cookie"]
    for text, cause in (f"{token} {other}", b"2 tokens"), ("", b"empty"), (token[:-1], b"64 hex"):
        answer = sign_in(text)
        assert answer.status == 401 and cause in answer.body
    assert Client(server, f'"{token}"').get(FAULTS).refuses(401, "no quotes")


def test_tokens_are_made_in_batches_listed_and_revoked(server):
    place = server.place
    tokens = dict(line.split("\t") for line in
                  place.run("token", "add", "cs101", "--count", "12").stdout.splitlines())
    assert list(tokens) == [f"cs101-{i:02}" for i in range(1, 13)]
    first, second, third = (Client(server, token) for token in list(tokens.values())[:3])
    assert first.get("/api/v1/whoami").json.items() >= dict(name="cs101-01",
                                                            role="uploader").items()
    third.add(Draft())
    listed = json.loads(place.run("token", "list", "--json").stdout)
    assert len({token["pseudonym"] for token in listed}) == 12
    assert [token["faults"] for token in listed[:4]] == [0, 0, 1, 0]
    place.run("token", "revoke", "cs101-01")
    place.run("token", "revoke", listed[1]["id"])
    assert [who.get(FAULTS).status for who in (first, second, third)] == [401, 401, 200]
    assert place.run("token", "list").stdout.count("revoked") == 2
    assert "cs101-01" in place.run("token", "revoke", "cs101-01", status=1).stderr


def test_the_folder_is_private_and_holds_no_token(local):
    alice = local.serve().client("alice")
    alice.add(Draft())
    assert b"alice" in local.bytes_on_disk()
    assert alice.token.removeprefix("afid_").encode() not in local.bytes_on_disk()
    assert not any(path.stat().st_mode & 0o077 for path in [local.data, *local.data.rglob("*")])


def test_an_upload_under_way_ends_with_its_token(local):
    alice, body = local.serve().client("alice"), Draft().packed()
    with alice.begin_upload(len(body)) as link:
        until(local.work_dirs)
        local.run("token", "revoke", "alice")
        link.sendall(body)
        assert read_answer(link).refuses(401)
    assert local.stored_files() == []


def test_erasing_a_participant_leaves_nothing_of_them(server):
    alice, bob = server.client("alice-liddell", "admin"), server.client("bob")
    for i in range(3):
        alice.add(Draft(f"jabberwock{i}", "wonderland"))
    his = bob.add(Draft())
    alice.report(his, "verified", system="looking-glass")
    assert "3 faults" in server.place.run("erase", "alice-liddell").stdout
    assert alice.get(FAULTS).refuses(401)
    reader = server.client("reader", "reader")
    assert reader.uids() == [his] and len(server.place.stored_files()) == 1
    assert reader.get(f"{FAULTS}/{his}").json.items() >= dict(verified=False,
                                                              verifications=[]).items()
    left = server.place.bytes_on_disk() + reader.get("/stats").body
    left += server.place.run("token", "list").stdout.encode()
    assert not [word for word in (b"liddell", b"abberwock", b"onderland", b"looking-glass")
                if word in left]
    assert "no participant" in server.place.run("erase", "alice-liddell", status=1).stderr


def test_erasing_refuses_to_miss_the_bundles(local, tmp_path):
    local.blobs = tmp_path / "elsewhere"
    alice = local.serve().client("alice")
    uid = alice.add(Draft())
    local.blobs = None
    assert "--blobs" in local.run("erase", "alice", status=2).stderr
    assert alice.uids() == [uid]


def test_verifiers_share_the_queue(server):
    alice = server.client("alice")
    one, two = server.client("lab-1", "verifier"), server.client("lab-2", "verifier")
    uids = [alice.add(Draft(f"f{i}")) for i in range(6)]
    with ThreadPoolExecutor(6) as pool:
        leases = list(pool.map(lambda _: one.ask("POST", LEASES).json, uids))
    assert sorted(lease["uid"] for lease in leases) == sorted(uids)
    assert leases[0]["expires_in"] == 1800
    assert two.ask("POST", LEASES).status == 204
    assert one.report(uids[0], "verified", system="debian 12").status == 201
    assert one.report(uids[1], "missing-environment", reason="no gcc-12").status == 201
    assert one.ask("POST", LEASES).status == 204
    assert two.ask("POST", LEASES, "{}").json["uid"] == uids[1]
    assert two.report(uids[1], "verified", reason=None).status == 201
    record = alice.get(f"{FAULTS}/{uids[1]}").json
    assert record["verified"] is True
    assert sorted((each["verifier"], each["result"], each["reason"])
                  for each in record["verifications"]) == [
        ("lab-1", "missing-environment", "no gcc-12"), ("lab-2", "verified", "")]
    assert alice.get("/api/v1/stats").json["reproduced"] == 2
    assert one.report(uids[0], "failed").status == 201
    assert two.ask("POST", LEASES).json["uid"] == uids[0]


def test_a_lease_runs_out_and_a_report_is_checked(local):
    server = local.serve("--lease", "1")
    uid = server.client("alice").add(Draft())
    lab = server.client("lab", "verifier")
    assert lab.ask("POST", LEASES).json == {"uid": uid, "expires_in": 1}
    until(lambda: lab.ask("POST", LEASES).status == 200)
    path = f"{FAULTS}/{uid}/verifications"
    assert lab.report(uid, "fine").refuses(400, "result")
    assert lab.report(uid, "failed", reason=5).refuses(400, "reason")
    assert lab.report("0" * 64, "failed").refuses(404)
    assert lab.ask("POST", path, b"\xff{").refuses(400, "JSON")
    assert lab.ask("POST", path).refuses(400, "JSON")
    assert lab.ask("POST", path, " " * 70_000).refuses(413, "64 KB")
