"""Uploading, finding and downloading, on each kind of storage."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

from bundles import Draft, tar, zstd
from harness import FAULTS


def test_an_upload_comes_back_as_it_was_sent(server):
    alice, draft = server.client("alice"), Draft(errors="bad row\n")
    answer = alice.upload(draft.packed())
    assert (answer.status, answer.json) == (201, {"uid": draft.uid()})
    path = f"{FAULTS}/{draft.uid()}"
    assert alice.get(path + "/bundle").body == draft.packed()
    assert alice.get(path + "/patch").body == draft.patch()
    listed, = alice.get(FAULTS).json["faults"]
    assert listed.items() >= {
        "uid": draft.uid(), "project": "table", "kind": "signal", "language": "c",
        "summary": "SIGSEGV in parse_row (table.c:8)", "size": len(draft.packed()),
        "lines_added": 1, "lines_removed": 1, "builds_to_fix": 2, "seconds_to_fix": 200,
        "verified": False}.items()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", listed["created_at"])
    record = alice.get(path).json
    assert record.items() >= listed.items()
    assert record["failure"]["stderr"] == "bad row\n"
    assert record["frames"][1] == {"function": "parse_row", "file": "table.c", "line": 8,
                                   "module": None, "own": True}
    assert record["cases"][0]["inputs"][0]["text"] == "apples,3\npears\n"
    assert server.place.work_dirs() == []


def test_the_same_bundle_is_one_fault_however_it_is_packed_and_sent(server):
    alice, draft = server.client("alice"), Draft()
    reordered = zstd(tar({f"./{name}": data for name, data in reversed(draft.sealed().items())}))
    bodies = [draft.packed(), reordered] * 4
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(alice.upload, bodies))
    assert sorted(answer.status for answer in answers) == [200] * 7 + [201]
    assert {answer.json["uid"] for answer in answers} == {draft.uid()}
    assert alice.upload(iter([reordered[:99], reordered[99:]])).status == 200
    kept = next(body for body, answer in zip(bodies, answers) if answer.status == 201)
    assert alice.get(f"{FAULTS}/{draft.uid()}/bundle").body == kept
    assert alice.uids() == [draft.uid()] and len(server.place.stored_files()) == 1


def test_search_finds_words_and_their_parts(server):
    alice = server.client("alice")
    row = alice.add(Draft())
    java = alice.add(Draft("readHTTPHeader", "Größe's shop", "exception", "java",
                           errors="NullPointerException: 文件不存在"))
    cxx = alice.add(Draft("parse_column", language="c++", new_line="    return clamp(row);"))
    for query, found in [
            ({}, [cxx, java, row]), ({"q": "", "kind": ""}, [cxx, java, row]),
            ({"q": "parse_row"}, [row]), ({"q": "PARSE"}, [cxx, row]), ({"q": "clamp"}, [cxx]),
            ({"q": "table.c:8 header"}, [java]), ({"q": "NullPointer"}, [java]),
            ({"q": "nullpointerexception"}, [java]), ({"q": "GRÖSSE"}, [java]),
            ({"q": "文件"}, [java]), ({"q": row}, [row]), ({"q": "clamp header"}, []),
            ({"project": "Größe's shop"}, [java]), ({"project": "Größe"}, []),
            ({"language": "c"}, [row]), ({"language": "c++", "q": "parse"}, [cxx]),
            ({"kind": "exception"}, [java]), ({"kind": "signal", "language": "java"}, []),
            ({"q": '"clamp* (\''}, [cxx]), ({"q": "clamp OR header"}, []), ({"q": "%"}, []),
            ({"q": "'; DROP TABLE faults; --"}, []), ({"q": "_ $1 \\ kind:b & !z"}, []),
            ({"q": "é" * 500}, [])]:
        assert alice.uids(**query) == found, query


def test_pages_of_a_list_neither_skip_nor_repeat(server):
    alice = server.client("alice")
    uids = [alice.add(Draft(f"f{i}")) for i in range(6)]
    first = alice.get(FAULTS, limit=3, q="sigsegv").json
    alice.add(Draft("later"))
    assert alice.ask("DELETE", f"{FAULTS}/{uids[3]}").status == 200
    second = alice.get(FAULTS, limit=3, q="sigsegv", after=first["next"]).json
    assert [fault["uid"] for fault in first["faults"] + second["faults"]] == uids[::-1]
    assert isinstance(first["next"], str) and second["next"] is None


def test_a_download_can_be_resumed(server):
    alice, draft = server.client("alice"), Draft(data=random.randbytes(300_000))
    whole, path = draft.packed(), f"{FAULTS}/{alice.add(draft)}/bundle"
    size = len(whole)
    for wanted, start, end in [("0-", 0, size), ("1000-", 1000, size), ("5-9", 5, 10),
                               ("-7", size - 7, size), (f"{size - 1}-{size * 2}", size - 1, size)]:
        answer = alice.ask("GET", path, headers={"Range": f"bytes={wanted}"})
        assert (answer.status, answer.body) == (206, whole[start:end])
        assert answer.headers["Content-Range"] == f"bytes {start}-{end - 1}/{size}"
    for start in size, 10**30:
        answer = alice.ask("GET", path, headers={"Range": f"bytes={start}-"})
        assert answer.refuses(416) and answer.headers["Content-Range"] == f"bytes */{size}"
    for headers in {"Range": "bytes=9-5"}, {"Range": "bytes=5-", "If-Range": '"another"'}:
        assert alice.ask("GET", path, headers=headers).body == whole
    assert alice.ask("HEAD", path).headers["Content-Length"] == str(size)


def test_a_patch_that_is_large_or_no_utf8_is_kept_byte_for_byte(server):
    alice = server.client("alice")
    for new_line in "    return 0; /* caf\udce9 */", "    row++;\n" * 100_000:
        draft = Draft(new_line=new_line)
        uid = alice.add(draft)
        assert alice.get(f"{FAULTS}/{uid}/patch").body == draft.patch()
        assert alice.get(f"{FAULTS}/{uid}").json["patch"] is None
        assert b'class="added"' in alice.get(f"/faults/{uid}").body
        assert alice.ask("DELETE", f"{FAULTS}/{uid}").status == 200
    assert server.place.stored_files() == []


def export(client, **query):
    answer = client.get("/api/v1/export.jsonl", **query)
    assert answer.status == 200
    return [json.loads(line) for line in answer.body.splitlines()]


def test_the_export_has_the_names_of_swe_bench(server):
    alice, draft = server.client("alice"), Draft(errors="bad row\n")
    assert export(alice) == []
    uid = alice.add(draft)
    other = alice.add(Draft(kind="hang"))
    assert [line["uid"] for line in export(alice)] == [other, uid]
    assert [line["uid"] for line in export(alice, limit=1)] == [other]
    line, = export(alice, kind="signal")
    assert line.items() >= {
        "instance_id": f"table__{uid[:16]}", "repo": "table", "patch": draft.patch().decode(),
        "base_commit": draft.manifest["buggy"], "FAIL_TO_PASS": ["case 1: ./table prices.csv"],
        "PASS_TO_PASS": ["guard 1: ./table good.csv"], "test_patch": "", "version": "",
        "created_at": alice.get(f"{FAULTS}/{uid}").json["created_at"]}.items()
    for part in "./table prices.csv", "SIGSEGV", "parse_row at table.c:8", "bad row":
        assert part in line["problem_statement"]
    assert server.place.work_dirs() == []


def test_the_export_has_the_origin_the_tests_and_the_trigger(local):
    alice, draft = local.serve().client("alice"), Draft(data=b"\0\xff" * 40)
    origin = {"url": "https://example.org/ann/table.git", "base_commit": "a" * 40, "time": 10**18,
              "fixed_commit": "b" * 40, "message": "Allow for no comma", "version": "v2",
              "test_patch": "+100%\n"}
    draft.manifest["origin"] = origin
    draft.manifest["failure"]["output"] = "expected 4"
    draft.suite["cases"][0]["run"]["variables"] = ["MODE=strict"]
    draft.suite["cases"][0]["run"]["failure"]["tests"] = ["row.empty", "row.short"]
    draft.suite["guards"][0]["run"]["failure"]["tests"] = ["row.plain"]
    uid = alice.add(draft)
    line, = export(alice)
    assert line.items() >= {
        "instance_id": f"table__{uid[:16]}", "repo": "ann/table", "base_commit": "a" * 40,
        "fixed_commit": "b" * 40, "test_patch": "+100%\n", "version": "v2",
        "commit_message": "Allow for no comma", "created_at": "2001-09-09T01:46:40Z",
        "uploaded_at": alice.get(f"{FAULTS}/{uid}").json["created_at"],
        "FAIL_TO_PASS": ["row.empty", "row.short"], "PASS_TO_PASS": ["row.plain"]}.items()
    for part in "output:\nexpected 4\n", " MODE=strict\n", "00 ff 00 ff\n[and 16 more bytes]":
        assert part in line["problem_statement"]
    assert "comma" not in line["problem_statement"]
    for wrong in [{"url": "https://ann:secret@example.org/table"}, {"url": "javascript:x"},
                  {"base_commit": "--help"}, {"subfolder": "../up"}]:
        draft.manifest["origin"] = {**origin, **wrong}
        assert alice.upload(draft.packed()).refuses(400, "origin")


def test_long_lists_and_exports_are_whole(local):
    alice = local.serve().client("alice")
    with ThreadPoolExecutor(4) as pool:
        uids = set(pool.map(lambda i: alice.add(Draft(f"f{i}")), range(201)))
    listed = alice.uids(limit=10**6)
    assert set(listed) == uids
    assert [line["uid"] for line in export(alice)] == listed


def test_statistics_follow_uploads_and_deletions(server):
    alice, bob, admin = server.client("alice"), server.client("bob"), server.client("root", "admin")
    alice.add(Draft("a", builds=1, seconds=30))
    alice.add(Draft("b", kind="hang", builds=4, seconds=4000, new_line="a\nb\nc"))
    bob.add(Draft("c", "other", builds=4))
    admin.ask("DELETE", f"{FAULTS}/{bob.add(Draft('d', 'gone', language='java'))}")

    def totals(client, facet):
        return {bar["label"]: bar["total"] for bar in client.get("/api/v1/stats").json[facet]
                if bar["total"]}
    assert admin.get("/api/v1/stats").json.items() >= {"faults": 3, "project_count": 2}.items()
    assert totals(admin, "kind") == {"signal": 2, "hang": 1}
    assert totals(admin, "language") == {"c": 3}
    assert totals(admin, "lines") == {"2": 2, "3–5": 1}
    assert totals(admin, "builds") == {"1": 1, "4–5": 2}
    assert totals(admin, "time") == {"1 min": 1, "5 min": 1, "1 day": 1}
    assert totals(bob, "project") == {"other": 1}


def test_health_and_metrics_need_no_token(server):
    server.client("alice").add(Draft())
    assert server.anyone.get("/healthz").json == {"status": "ok"}
    lines = server.anyone.get("/metrics").body.decode().splitlines()
    assert "afid_faults 1" in lines
    assert f'afid_requests_total{{method="POST",route="{FAULTS}",status="201"}} 1' in lines
    assert all(re.fullmatch(r"# (HELP|TYPE) .+|afid_\w+(\{.+\})? [\d.]+", line) for line in lines)


def test_a_bad_request_is_told_why(local):
    anyone = local.serve("--public").anyone
    for query, cause in [("limit=0", "limit"), ("limit=x", "limit"), ("after=-1", "after"),
                         ("kind=odd", "sanitizer"), ("q=%ff", "UTF-8"), ("q=a%00b", "UTF-8"),
                         ("q=" + "+".join(f"w{i}" for i in range(17)), "16 words")]:
        for path in FAULTS, "/api/v1/export.jsonl":
            assert anyone.get(f"{path}?{query}").refuses(400, cause)
    for path in "0" * 64, "x/bundle", "../patch", "../../../catalog.db", "":
        assert anyone.get(f"{FAULTS}/{path}").refuses(404)
    assert anyone.get("/healthz%00x").refuses(400)
    answer = anyone.ask("PUT", FAULTS, b"body")
    assert answer.refuses(405) and answer.headers["Allow"] == "GET, POST"
