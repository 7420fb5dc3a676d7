"""What the bundle reader refuses, with the cause, with nothing kept, and in little memory."""

import hashlib
import random
import subprocess
import tarfile
from pathlib import Path

import pytest
from bundles import Draft, pack_entry, tar, zstd
from harness import Place

MB = 1 << 20


def changed(change):
    draft = Draft()
    change(draft)
    return draft.packed()


def manifest(**fields):
    return changed(lambda draft: draft.manifest.update(fields))


def run(**fields):
    return changed(lambda draft: draft.suite["cases"][0]["run"].update(fields))


def members(others):
    """Changed behind the manifest's back. None removes one."""
    merged = {**Draft().sealed(), **others}
    return zstd(tar({name: data for name, data in merged.items() if data is not None}))


def entry(name, kind, target=""):
    extra = tarfile.TarInfo(name)
    extra.type, extra.linkname = kind, target
    return zstd(tar(Draft().sealed(), [extra]))


def buggy_tree(make):
    """`make` gets the pack and the id of a blob."""
    def change(draft):
        tree = make(draft.pack, draft.pack.add("blob", b"x" * 1000))
        draft.manifest["buggy"] = draft.pack.commit(tree)
    return changed(change)


def nested(pack, blob, names, depth):
    tree = pack.tree([("100644", "leaf", blob)])
    for _ in range(depth):
        tree = pack.tree([("40000", name, tree) for name in names])
    return tree


def git_entry(data):
    return changed(lambda draft: draft.pack.entries.update(extra=data))


def git_bundle(change):
    return changed(lambda draft: draft.members.update(
        {"sources.bundle": change(draft.sealed()["sources.bundle"])}))


def endless_member():
    header = tarfile.TarInfo("blobs/" + "0" * 64)
    header.size = 1 << 40
    return zstd(header.tobuf(tarfile.GNU_FORMAT) + bytes(MB))


def drop_first_object(draft):
    del draft.pack.entries[next(iter(draft.pack.entries))]


DAMAGED = {
    "empty": (lambda: b"", "empty"),
    "foreign": (lambda: b"%PDF-1.7\n" * 100, "no bundle"),
    "bare tar": (lambda: tar(Draft().sealed()), "zstd"),
    "no tar": (lambda: zstd(b"words\n" * 1000), "tar"),
    "other tar": (lambda: zstd(tar({"README": b"hello"})), "README"),
    "cut in half": (lambda: Draft().packed()[:700], "truncated"),
    "last byte cut": (lambda: Draft().packed()[:-1], "truncated"),
    "cut before packing": (lambda: zstd(tar(Draft().sealed())[:2000]), "truncated"),
    "trailing bytes": (lambda: Draft().packed() + b"more bytes", "damaged"),
    "wide window": (lambda: b"\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00", "memory"),
    "newer": (lambda: changed(lambda draft: (draft.manifest.update(version=2),
                                             draft.members.update(novelty=b""))), "version 2"),
    "newer case": (lambda: run(version=9), "version 9"),
    "no version": (lambda: manifest(version=None), "version"),
    "no manifest": (lambda: members({"manifest.json": None}), "manifest.json"),
    "no json": (lambda: members({"manifest.json": b"{"}), "not JSON"),
    "deep json": (lambda: members({"manifest.json": b"[" * 100_000}), "not JSON"),
    "lacking": (lambda: members({"fix.patch": None}), "lacks fix.patch"),
    "unlisted": (lambda: members({"LICENSE": b"MIT"}), "does not list"),
    "altered": (lambda: members({"fix.patch": Draft().patch().upper()}), "hash"),
    "misnamed blob": (lambda: changed(lambda draft: draft.members.update(
        {"blobs/" + "0" * 64: b"x"})), "hash"),
    "upwards": (lambda: members({"../../escaped": b"x"}), "escapes"),
    "absolute": (lambda: members({"/escaped": b"x"}), "escapes"),
    "through blobs": (lambda: members({"blobs/../../escaped": b"x"}), "escapes"),
    "terminal codes": (lambda: members({"\x1b[2J\udcff": b"x"}), "\\x1b[2J\\xff"),
    "symlink": (lambda: entry("LICENSE", tarfile.SYMTYPE, "elsewhere"), "no plain file"),
    "hard link": (lambda: entry("LICENSE", tarfile.LNKTYPE, "fix.patch"), "no plain file"),
    "fifo": (lambda: entry("LICENSE", tarfile.FIFOTYPE), "no plain file"),
    "twice": (lambda: entry("fix.patch", tarfile.REGTYPE), "twice"),
    "wrong type": (lambda: manifest(summary=5), "summary"),
    "nul": (lambda: manifest(summary="a\0b"), "summary"),
    "no failure": (lambda: manifest(failure=None), "failure"),
    "no fix": (lambda: manifest(resolution="reverted"), "no fix"),
    "project path": (lambda: manifest(project="../up"), "project"),
    "no case": (lambda: changed(lambda draft: draft.suite.clear()), "no case"),
    "case path": (lambda: run(cwd="/home/../etc"), "cwd"),
    "absent blob": (lambda: run(stdin_content="../manifest.json"), "lacks the blob"),
    "absent commit": (lambda: manifest(buggy="1" * 40), "revision"),
    "absent object": (lambda: changed(drop_first_object), "git objects"),
    "git header": (lambda: git_bundle(lambda data: data[1:]), "branches"),
    "git checksum": (lambda: git_bundle(lambda data: data[:-20] + bytes(20)), "git objects"),
    "git cut": (lambda: git_bundle(lambda data: data[:-60]), "git objects"),
    "git size": (lambda: git_entry(pack_entry(3, bytes(MB), size=5)), "git objects"),
    "git no base": (lambda: git_entry(pack_entry(7, b"\1\1\1x", bytes(20))), "git objects"),
    "git dot dot": (lambda: buggy_tree(lambda pack, blob: nested(pack, blob, [".."], 1)),
                    "escapes"),
    "git in git": (lambda: buggy_tree(lambda pack, blob: nested(pack, blob, [".GIT"], 1)),
                   "escapes"),
    "git through link": (lambda: buggy_tree(lambda pack, blob: pack.tree(
        [("120000", "a", blob), ("40000", "a", nested(pack, blob, [], 0))])), "escapes"),
    "git submodule": (lambda: buggy_tree(lambda pack, blob: pack.tree([("160000", "a", blob)])),
                      "git objects|no file"),
}
TOO_LARGE = {
    "member": (endless_member, "64 MB"),
    "padding": (lambda: Draft().packed() + zstd(bytes(MB)) * 5000, "64 MB"),
    "json bytes": (lambda: members({"cases.json": b" " * 17 * MB}), "16 MB"),
    "json values": (lambda: members({"manifest.json": b"[" + b"{}," * 4 * MB + b"0]"}), "values"),
    "cases": (lambda: changed(lambda draft: draft.suite.update(guards=draft.suite["cases"] * 64)),
              "64 cases"),
    "git object": (lambda: git_entry(pack_entry(3, b"", size=1 << 30)), "32 MB"),
    "git delta": (lambda: git_entry(pack_entry(7, b"\1\x80\x80\x80\x80\4", bytes(20))), "32 MB"),
    "git wide": (lambda: buggy_tree(lambda pack, blob: nested(pack, blob, "ab", 40)), "too many"),
    "git deep": (lambda: buggy_tree(lambda pack, blob: nested(pack, blob, "a", 200)), "too many"),
}


@pytest.fixture(scope="module")
def alice(tmp_path_factory):
    with Place(tmp_path_factory.mktemp("refusals") / "data") as place:
        yield place.serve("--max-unpacked", "64", "--rate", "0").client("alice")


@pytest.mark.parametrize("name", DAMAGED | TOO_LARGE)
def test_a_bad_bundle_is_refused_with_its_cause(alice, name):
    make, causes = (DAMAGED | TOO_LARGE)[name]
    place = alice.server.place
    before = alice.uids(), place.stored_files()
    answer = alice.upload(make())
    assert answer.refuses(400 if name in DAMAGED else 413)
    assert any(cause in answer.json["error"] for cause in causes.split("|")), answer.body
    assert (alice.uids(), place.stored_files()) == before and place.work_dirs() == []


def test_a_chain_of_deltas_is_given_up(local, tmp_path):
    """Each link copies its base, which is too large for libgit2 to keep, and changes the end.

    The whole chain takes longer than the client waits, so the check must be broken off."""
    clock = tmp_path / "fast_clock.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", clock,
                    Path(__file__).with_name("fast_clock.c")], check=True)
    server = local.serve(below=["env", f"LD_PRELOAD={clock}",
                                "ASAN_OPTIONS=verify_asan_link_order=0"])
    draft, size = Draft(), 0x110000
    body, sizes = bytes(size - 4), b"\x80\x80\x44" * 2
    base = draft.pack.add("blob", body + b"base")
    for end in (i.to_bytes(4, "big") for i in range(1800)):
        delta = sizes + b"\xf0" + len(body).to_bytes(3, "little") + b"\4" + end
        draft.pack.entries[end] = pack_entry(7, delta, bytes.fromhex(base))
        base = hashlib.sha1(b"blob %d\0" % size + body + end).hexdigest()
    alice = server.client("alice")
    assert alice.upload(draft.packed()).refuses(413, "60 s")
    alice.add(Draft())


def test_odd_but_sound_bundles_are_shown(alice):
    odd_frames = [{"file": file, "line": line, "own": True} for file, line in [
        ("table.c/", 1), ("a//b", 1), ("", 1), ("../x", 1), ("/etc/hostname", 1),
        ("table.c", 2**63 - 1), ("table.c", -2**63), ("table.c", 8)]]
    for body in [
            manifest(timeline=None, summary="", notes=["\udcff" * 5000] * 50),
            manifest(timeline=[{"time": 2**63 - 1}, {"time": 0}] * 200),
            manifest(failure={"status": -1, "frames": odd_frames * 20, "errors": "é" * 99_999}),
            Draft(data=bytes(5000)).packed(), Draft(data=b"").packed(),
            *(changed(lambda draft: draft.members.update({"fix.patch": patch})) for patch in [
                b"", b"@@\n\xc3\xa9\n+", b"diff --git \n@@ -99999999999999999999 +\n-\0"])]:
        answer = alice.upload(body)
        assert answer.status == 201, answer.body
        assert alice.get(f"/faults/{answer.json['uid']}").body.decode().endswith("</html>\n")
    assert len(alice.get("/api/v1/export.jsonl").body.splitlines()) == len(alice.uids())


def test_an_upload_is_not_held_in_memory(local):
    """Half is an input, and half is in git."""
    local.environment["ASAN_OPTIONS"] = "quarantine_size_mb=0"
    server = local.serve()
    alice = server.client("alice")
    alice.add(Draft())
    before = server.peak_megabytes()
    noise = random.randbytes(MB)
    alice.add(Draft(data=noise * 48, other_sources={f"{i}.h": noise[i:] for i in range(48)}))
    assert server.peak_megabytes() - before < 32
