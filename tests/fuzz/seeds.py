"""Writes sound bundles into the folder that is named, in the forms that fuzz_bundle.c takes."""

import sys
from pathlib import Path

from bundles import Draft, pack_entry, tar

FIRST = ["manifest.json", "cases.json", "recipe.json", "fix.patch", "full.patch", "sources.bundle"]


def rich_draft():
    draft = Draft("größe", kind="sanitizer", errors="ERROR: heap\n", data=b"\0\1",
                  new_line='    """ /* \\ */ \'x\' # 1\r\n\\ No newline')
    base = draft.pack.add("blob", b"base")
    draft.pack.entries["delta"] = pack_entry(7, b"\4\5\x90\4\1!", bytes.fromhex(base))
    draft.manifest.update(notes=["a note"], steadiness={"runs": 9, "failures": 3})
    draft.suite["cases"][0]["run"].update(
        stdin_content=draft.blob(b"in"), stdin_size=2, typed=draft.blob(b"y\n"),
        dialogue=[{"prompt": "?", "size": 2}],
        network={"connections": [{"peer": "a", "local": "b", "size": 3}],
                 "received": draft.blob(b"GET")})
    return draft


for number, draft in enumerate([Draft(), rich_draft()]):
    members = draft.sealed()
    loose = [members.pop(name) for name in FIRST] + list(members.values())
    for form, data in enumerate([draft.packed(), tar(draft.sealed()), b"\n--8<--\n".join(loose)]):
        (Path(sys.argv[1]) / f"{number}-{form}").write_bytes(bytes([form]) + data)
