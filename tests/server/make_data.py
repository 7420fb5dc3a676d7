"""Writes server-N.tar.xz, which test_upgrade.py opens, with the afid-server at $AFID_PREFIX.

N is its database's format version. The archive has a SQLite repository, a dump of the same from
PostgreSQL, a token, and what the server answered. tests/data/make runs this as
python3 make_data.py BUNDLE FOLDER
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from bundles import Draft, sha256
from harness import FAULTS, Place, Postgres


def answers(client):
    uids = client.uids()
    return {"tokens": json.loads(client.server.place.run("token", "list", "--json").stdout),
            "found": client.uids(q="f1"), "stats": client.get("/api/v1/stats").json,
            "faults": [client.get(f"{FAULTS}/{uid}").json for uid in uids],
            "files": [sha256(client.get(f"{FAULTS}/{uid}/{part}").body) for uid in uids
                      for part in ("bundle", "patch")]}


def write_sqlite(folder, bundle):
    with Place(folder / "data") as place:
        server = place.serve()
        alice, admin = server.client("alice"), server.client("admin", "admin")
        uids = [alice.add(Draft(f"f{i}", "größe", new_line=line))
                for i, line in enumerate(["a", "\udce9", " " * 1_100_000])]
        assert alice.upload(bundle.read_bytes()).status == 201
        server.client("lab", "verifier").report(uids[0], "verified", system="debian 12")
        server.client("bob").add(Draft("his"))
        place.run("token", "revoke", "bob")
        (folder / "answers.json").write_text(json.dumps(
            {"alice": alice.token, "admin": admin.token, "answers": answers(admin)}))


def write_dump(folder):
    """Returns the format version."""
    cluster = Postgres(folder / "postgres")
    try:
        url = cluster.new_database().split("?")[0]
        Place(folder / "data", url).run("migrate")
        dump = cluster.tool("pg_dump", "--no-owner", "--table=public.*", url)
        # Only recent versions of psql know these commands.
        (folder / "dump.sql").write_text(re.sub(r"(?m)^\\(un)?restrict .*", "", dump))
        return cluster.sql(url, "SELECT version FROM format")
    finally:
        cluster.control("stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        write_sqlite(Path(work), Path(sys.argv[1]))
        version = write_dump(Path(work))
        subprocess.run(["tar", "--owner=0", "--group=0", "--numeric-owner", "--exclude=reserve",
                        "-cJf", f"{sys.argv[2]}/server-{version}.tar.xz", "-C", work, "data",
                        "dump.sql", "answers.json"], check=True)
