"""Makes bundles, sound or not, without afid or git. The fuzzer and the benchmark use it too."""

import ctypes
import hashlib
import io
import json
import struct
import tarfile
import urllib.parse
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_compress.restype = ctypes.c_size_t
FOLDER = "/home/user/table"
START = 1_790_000_000 * 10**9
BUGGY = """#include <stdlib.h>
#include <string.h>

/* The number behind
 * the comma. */
static int parse_row(const char *row) {
    const char *comma = strchr(row, ',');
    return atoi(comma + 1);
}

int main(int count, char **arguments) {
    return count == 2 ? parse_row(arguments[1]) : 2;
}
"""
OLD_LINE = "    return atoi(comma + 1);"
NEW_LINE = "    return comma ? atoi(comma + 1) : 0;"

Json = dict[str, Any]
Members = dict[str, bytes]


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def raw(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def zstd(data: bytes) -> bytes:
    room = len(data) + len(data) // 128 + 1024
    packed = ctypes.create_string_buffer(room)
    size = ZSTD.ZSTD_compress(packed, ctypes.c_size_t(room), data, ctypes.c_size_t(len(data)), 1)
    return ctypes.string_at(packed, size)


def tar(members: Members, extras: Iterable[tarfile.TarInfo] = ()) -> bytes:
    whole = io.BytesIO()
    with tarfile.open(fileobj=whole, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for entry in extras:
            archive.addfile(entry)
    return whole.getvalue()


def stored(value: Any) -> Any:
    """As a bundle has it: strings are percent-encoded, and None is left out."""
    if isinstance(value, str):
        return urllib.parse.quote(raw(value), safe=" !\"#$&'()*+,/:;<=>?@[\\]^`{|}\n\t")
    if isinstance(value, dict):
        return {name: stored(item) for name, item in value.items() if item is not None}
    return [stored(item) for item in value] if isinstance(value, list) else value


def pack_entry(kind: int, data: bytes, base: bytes = b"", size: int | None = None) -> bytes:
    size = len(data) if size is None else size
    header, byte, size = b"", kind << 4 | size & 15, size >> 4
    while size:
        header, byte, size = header + bytes([byte | 128]), size & 127, size >> 7
    return header + bytes([byte]) + base + zlib.compress(data, 0 if len(data) < 1 << 25 else 1)


class Pack:
    """Git objects, by their ids."""

    def __init__(self) -> None:
        self.entries: dict[str, bytes] = {}

    def add(self, kind: str, data: bytes) -> str:
        name = hashlib.sha1(b"%s %d\0" % (kind.encode(), len(data)) + data).hexdigest()
        self.entries[name] = pack_entry(["commit", "tree", "blob"].index(kind) + 1, data)
        return name

    def tree(self, entries: Iterable[tuple[str, str, str]]) -> str:
        return self.add("tree", b"".join(raw(f"{mode} {name}\0") + bytes.fromhex(content)
                                         for mode, name, content in entries))

    def commit(self, tree: str, parent: str | None = None) -> str:
        who = "afid <afid@localhost> 1790000000 +0000"
        before = f"parent {parent}\n" if parent else ""
        return self.add("commit", raw(f"tree {tree}\n{before}author {who}\ncommitter {who}\n\n.\n"))

    def revision(self, files: Members, parent: str | None = None) -> str:
        return self.commit(self.tree(("100644", name, self.add("blob", files[name]))
                                     for name in sorted(files)), parent)

    def bundle(self, buggy: str, fixed: str) -> bytes:
        pack = b"PACK" + struct.pack(">II", 2, len(self.entries)) + b"".join(self.entries.values())
        header = (f"# v2 git bundle\n{fixed} refs/heads/fixed\n{fixed} refs/heads/isolated\n"
                  f"{buggy} refs/heads/buggy\n{fixed} HEAD\n\n")
        return header.encode() + pack + hashlib.sha1(pack).digest()


@dataclass
class Draft:
    """A sound bundle. Its manifest, suite, cookbook, pack and members can be changed afterwards."""

    function: str = "parse_row"
    project: str = "table"
    kind: str = "signal"
    language: str = "c"
    file: str = "table.c"
    source: str = BUGGY
    new_line: str = NEW_LINE
    errors: str | None = None
    data: bytes = b"apples,3\npears\n"
    builds: int = 2
    seconds: int = 200
    other_sources: Members = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.pack = Pack()
        fixed_source = self.source.replace(OLD_LINE, self.new_line)
        buggy = self.pack.revision({self.file: raw(self.source), **self.other_sources})
        fixed = self.pack.revision({self.file: raw(fixed_source), **self.other_sources}, buggy)
        self.line = self.source.split("\n").index(OLD_LINE) + 1
        self.members: Members = {"fix.patch": self.patch(), "full.patch": self.patch()}
        self.suite: Json = {"cases": [self.specimen("prices.csv", self.data)],
                            "guards": [self.specimen("good.csv", b"plums,4\n")]}
        self.cookbook: Json = {"ways": [{"calls": [{"argv": ["gcc", self.file], "cwd": FOLDER}]}]}
        self.manifest: Json = {
            "version": 1, "project": self.project, "folder": FOLDER, "language": self.language,
            "summary": f"SIGSEGV in {self.function} ({self.file}:{self.line})",
            "signature": self.function, "resolution": "fixed", "failure": self.failure(),
            "buggy": buggy, "fixed": fixed, "isolated": fixed, "hunks": 1, "kept": 1,
            "timeline": [{"time": START + self.seconds * 10**9 * i // self.builds,
                          "result": "pass" if i == self.builds else "fail"}
                         for i in range(self.builds + 1)],
            "environment": {"system": "debian", "release": "12", "architecture": "amd64",
                            "packages": [{"name": "gcc-12", "version": "12.2.0-14"}]}}

    def patch(self) -> bytes:
        lines = self.source.split("\n")
        added = self.new_line.split("\n")
        return raw("".join(line + "\n" for line in [
            f"diff --git a/{self.file} b/{self.file}", f"--- a/{self.file}", f"+++ b/{self.file}",
            f"@@ -{self.line - 1},3 +{self.line - 1},{len(added) + 2} @@",
            " " + lines[self.line - 2], "-" + OLD_LINE, *("+" + line for line in added),
            " " + lines[self.line]]))

    def failure(self) -> Json:
        frames = [{"function": "strtol"},
                  {"function": self.function, "file": self.file, "line": self.line, "own": True},
                  {"function": "main", "file": self.file, "line": self.source.count("\n") - 1,
                   "own": True}]
        return {"kind": self.kind, "status": 11, "frames": frames, "errors": self.errors}

    def blob(self, data: bytes) -> str:
        content = sha256(data)
        self.members["blobs/" + content] = data
        return content

    def specimen(self, name: str, data: bytes) -> Json:
        run = {"version": 1, "program": f"{FOLDER}/table", "argv": ["./table", name], "cwd": FOLDER,
               "code": [{"path": f"{FOLDER}/table", "kind": "binary"}], "failure": self.failure(),
               "inputs": [{"path": f"{FOLDER}/{name}", "type": "file", "use": "read",
                           "size": len(data), "content": self.blob(data)}]}
        return {"run": run, "responses": [{"side": "fixed", "output": self.blob(b"3\n")}]}

    def sealed(self) -> Members:
        """All members, with a manifest that lists the others."""
        others = {"cases.json": json.dumps(stored(self.suite)).encode(),
                  "recipe.json": json.dumps(stored(self.cookbook)).encode(),
                  "sources.bundle": self.pack.bundle(self.manifest["buggy"],
                                                     self.manifest["fixed"]),
                  **self.members}
        files = [{"name": name, "size": len(data), "sha256": sha256(data)}
                 for name, data in others.items()]
        manifest = json.dumps(stored({**self.manifest, "files": files})).encode()
        return {"manifest.json": manifest, **others}

    def uid(self) -> str:
        return sha256(self.sealed()["manifest.json"])

    def packed(self) -> bytes:
        return zstd(tar(self.sealed()))
