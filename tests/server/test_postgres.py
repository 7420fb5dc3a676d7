"""What only PostgreSQL does: a database's own defaults, and two ways to search."""

from concurrent.futures import ThreadPoolExecutor

from bundles import Draft
from harness import FAULTS, Place


def test_writers_at_once_succeed_whatever_the_default_isolation(postgres, tmp_path):
    url = postgres.new_database() + "%20-cdefault_transaction_isolation%3Dserializable"
    assert postgres.sql(url, "SHOW transaction_isolation") == "serializable"
    with Place(tmp_path / "data", url) as place, ThreadPoolExecutor(8) as pool:
        alice = place.serve().client("alice")
        uids = list(pool.map(alice.add, [Draft(f"f{i}") for i in range(24)]))
        assert alice.get("/api/v1/stats").json["faults"] == 24
        assert list(pool.map(lambda uid: alice.ask("DELETE", f"{FAULTS}/{uid}").status,
                             uids)) == [200] * 24
        assert alice.get("/api/v1/whoami").json["bytes"] == 0


def test_common_and_rare_words_give_the_same_pages(postgres, tmp_path):
    """`lately` looks common to the sample, and then runs out within the reach of the scan."""
    words = {"half": range(2, 1001, 2), "rare": range(7, 1001, 150), "early": range(1, 60),
             "lately": [1, 2, 3, *range(985, 1001)]}
    with Place(tmp_path / "data", postgres.new_database()) as place:
        reader = place.serve().client("lab", "reader")
        terms = ", ".join(f"CASE WHEN id = ANY(ARRAY{list(ids)}) THEN '{word}' END"
                          for word, ids in words.items())
        postgres.sql(place.database, f"""
            INSERT INTO faults OVERRIDING SYSTEM VALUE
            SELECT id, id, '', pseudonym, 0, 0, 'p', 'signal', 'c', '', 'fixed', 0, 0, 0, 0, 0
            FROM generate_series(1, 1000) AS id, participants;
            INSERT INTO details SELECT id, concat_ws(' ', 'any', {terms}), '' FROM faults""")
        for query in [*words, "half early", "half rare"]:
            found, page = [], {"next": ""}
            while page["next"] is not None:
                page = reader.get(FAULTS, q=query, limit=17, after=page["next"]).json
                found += [int(fault["uid"]) for fault in page["faults"]]
            wanted = set.intersection(*(set(words[word]) for word in query.split()))
            assert found == sorted(wanted, reverse=True), query
