"""A query that fails is an error, and never an empty answer."""

import contextlib
import sqlite3


def change_store(project, statement):
    project.sh("afid daemon stop")
    with contextlib.closing(sqlite3.connect(project.home / "store.db")) as store, store:
        store.execute(statement)


@contextlib.contextmanager
def without_table(project, table):
    change_store(project, f"ALTER TABLE {table} RENAME TO hidden")
    yield
    change_store(project, f"ALTER TABLE hidden RENAME TO {table}")


def assert_fails(project, command, words):
    done = project.sh(f"afid {command}", status=2)
    assert words.encode() in done.stderr and done.stdout == b"", done


def test_commands_name_the_failure_and_print_nothing_else(project):
    project.crash()
    project.sh("afid wait --all")
    everything = ["list", "list --json", "show 1", "show 1 --json", "status", "status --json"]
    for table, commands in [("projects", everything), ("faults", everything),
                            ("builds", ["list --json", "show 1", "show 1 --json", "history"]),
                            ("cases", ["show 1", "show 1 --json"]),
                            ("verdicts", ["show 1", "show 1 --json"])]:
        with without_table(project, table):
            for command in commands:
                assert_fails(project, command, f"no such table: {table}")


def test_a_value_that_cannot_be_read_is_not_taken_for_empty(project):
    project.crash()
    project.sh("afid wait --all && afid note 1 words")
    change_store(project, "UPDATE faults SET notes = substr(notes, 1, 4)")
    assert_fails(project, "show 1", "run `afid fsck`")
    assert b"notes" in project.sh("afid fsck", status=1).stdout
    assert project.fault()["notes"] == []


def test_the_daemon_reports_it_and_loses_nothing(project):
    project.crash()
    project.sh("afid wait --all")
    stored = set(project.home.glob("blobs/*")) | set(project.home.glob("histories/*.git"))
    for table in "projects", "cases":
        with without_table(project, table):
            project.write("in.txt", f"x {table}\n")
            project.sh("afid ./prog in.txt", status=None)
            assert_fails(project, "wait --timeout 60", f"no such table: {table}")
            assert list(project.home.glob("spool/*")) and all(path.exists() for path in stored)
    assert project.fault()["occurrences"] == 3


def test_a_lost_isolated_patch_is_not_replaced_by_the_whole_edit(project):
    project.crash()
    project.sh("afid wait")
    project.reader("/* fixed */")
    project.sh("afid wait --all")
    change_store(project, f"""UPDATE proofs SET isolation =
                              json_object('patch', '{"0" * 64}', 'hunks', 2, 'kept', 1)""")
    assert_fails(project, "patch 1", "cannot read the stored file")
    project.sh("afid patch 1 --full")
    done = project.sh("afid export 1 -o ../out.afid", status=2)
    assert b"cannot read the stored file" in done.stderr


def test_a_failure_of_the_store_is_no_verdict_and_no_proof(project):
    project.crash()
    project.sh("afid wait")
    stored, = (path for path in project.home.glob("blobs/*") if path.read_bytes() == b"x\n")
    stored.unlink()
    project.reader("")
    assert_fails(project, "wait --timeout 60", "cannot read the stored file")
    project.sh("afid fsck", status=1)
    assert project.outcome() == ("fixed", ["fail", "pass"])
    change_store(project, "DELETE FROM proofs")
    change_store(project, "UPDATE faults SET awaits_proof = 1")
    with without_table(project, "calls"):
        assert_fails(project, "wait --all --timeout 60", "no such table: calls")
    assert project.proven()["verified"]
