-- Makes the tables of version 1. It is released: change the schema in a new step, never here.
--
-- Text is percent-encoded as in util/record.h, lists and nested records are JSON, and NULL stands
-- for zero, false or empty. A column named `test` holds the id of a case. store/rows.h describes
-- the other columns.

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT NOT NULL UNIQUE, faults INTEGER, identity TEXT,
    witnesses TEXT, former_roots TEXT, last_commit TEXT);
CREATE INDEX projects_by_identity ON projects (identity);

CREATE TABLE builds (
    id INTEGER PRIMARY KEY, project INTEGER NOT NULL, revision TEXT NOT NULL, time INTEGER,
    command TEXT, cwd TEXT, ok INTEGER, wrapped INTEGER, branch TEXT, head TEXT, variables TEXT,
    toolchains TEXT, links TEXT, lost INTEGER);
CREATE INDEX builds_by_project ON builds (project, id);
CREATE INDEX builds_by_revision ON builds (project, revision);
CREATE INDEX builds_by_folder ON builds (cwd);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY, build INTEGER NOT NULL, argv TEXT, cwd TEXT, variables TEXT,
    tool TEXT, tool_stamp TEXT, tool_version TEXT, flags TEXT, ok INTEGER);
CREATE INDEX calls_by_tool ON calls (tool_stamp);

CREATE TABLE artifacts (
    id INTEGER PRIMARY KEY, project INTEGER NOT NULL, build INTEGER NOT NULL, call INTEGER,
    place TEXT NOT NULL, version TEXT, content TEXT, mode INTEGER, runnable INTEGER, kind TEXT,
    flags TEXT, previous INTEGER, written_as TEXT);
CREATE INDEX artifacts_by_call ON artifacts (call);
CREATE INDEX artifacts_by_place ON artifacts (place, build);
CREATE INDEX artifacts_by_version ON artifacts (version);
CREATE INDEX artifacts_by_content ON artifacts (content);
CREATE INDEX artifacts_by_project ON artifacts (project, runnable, build);

CREATE TABLE edges (
    artifact INTEGER NOT NULL, kind TEXT NOT NULL, path TEXT NOT NULL, input INTEGER, content TEXT);
CREATE INDEX edges_by_artifact ON edges (artifact);

CREATE TABLE generated (path TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;

-- Large columns come last, where a query that does not ask for them need not read past them.
CREATE TABLE faults (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, number INTEGER,
    state TEXT NOT NULL, kind TEXT, summary TEXT, program TEXT, reason TEXT, occurrences INTEGER,
    first_seen INTEGER, last_seen INTEGER, found_build INTEGER, failing_build INTEGER,
    failure_build INTEGER, triples TEXT, steadiness TEXT, rejected TEXT, awaits_proof INTEGER,
    obsolete INTEGER, introduced TEXT, notes TEXT, fixed_commit TEXT, signature TEXT, ranking TEXT,
    failure TEXT, UNIQUE (project, number));
CREATE INDEX faults_by_signature ON faults (project, signature);
CREATE INDEX faults_unnumbered ON faults (id) WHERE number IS NULL;
CREATE INDEX faults_unproven ON faults (id) WHERE awaits_proof = 1;
CREATE INDEX faults_by_kind ON faults (kind, state);

-- The builds that are fixes in a fault's `triples`.
CREATE TABLE fixes (
    build INTEGER, number INTEGER, fault INTEGER NOT NULL, PRIMARY KEY (build, number))
    WITHOUT ROWID;
CREATE INDEX fixes_by_fault ON fixes (fault);

-- A cache: each fault as `afid list --json` prints it, not percent-encoded. Version 0 is out of date.
CREATE TABLE listings (fault INTEGER PRIMARY KEY, version INTEGER NOT NULL, text TEXT);
CREATE INDEX listings_by_version ON listings (version);

CREATE TABLE cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT, fault INTEGER NOT NULL, project INTEGER NOT NULL,
    status TEXT NOT NULL, key TEXT, run_key TEXT, size INTEGER, found_build INTEGER,
    seen_build INTEGER, judged_build INTEGER, repeats INTEGER, due INTEGER, run TEXT,
    tentative INTEGER, command INTEGER, origin INTEGER, steadiness TEXT, places TEXT,
    body TEXT NOT NULL);
CREATE INDEX cases_by_fault ON cases (fault);
CREATE INDEX cases_by_run ON cases (run);
CREATE INDEX cases_by_run_key ON cases (project, run_key);

-- The `places` of each confirmed case.
CREATE TABLE places (place TEXT, test INTEGER, PRIMARY KEY (place, test)) WITHOUT ROWID;
CREATE INDEX places_by_case ON places (test);

-- Each case that waits, with the first build that it is yet to be tried on, or 0 to be confirmed.
CREATE TABLE queue (test INTEGER PRIMARY KEY, build INTEGER NOT NULL);
CREATE INDEX queue_by_build ON queue (build);

CREATE TABLE verdicts (
    test INTEGER NOT NULL, build INTEGER NOT NULL, result TEXT NOT NULL, resolution TEXT,
    stale INTEGER, retry INTEGER, detail TEXT, flags TEXT, code TEXT, settled INTEGER,
    PRIMARY KEY (test, build));
CREATE INDEX verdicts_to_retry ON verdicts (test) WHERE retry = 1;

CREATE TABLE proofs (
    test INTEGER NOT NULL, buggy INTEGER NOT NULL, fixed INTEGER NOT NULL, status TEXT NOT NULL,
    reason TEXT, by_command INTEGER, sanitized INTEGER, by_chance INTEGER, duration INTEGER,
    skipped TEXT, isolation TEXT, PRIMARY KEY (test, buggy, fixed));

CREATE TABLE uploads (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, fault INTEGER NOT NULL,
    triple TEXT NOT NULL, state TEXT NOT NULL, since INTEGER, server TEXT, uid TEXT, reason TEXT,
    attempts INTEGER, due INTEGER, is_told INTEGER);
CREATE INDEX uploads_by_fault ON uploads (fault);
CREATE INDEX uploads_by_state ON uploads (state, project, since);
CREATE INDEX uploads_due ON uploads (state, due) WHERE due > 0;

-- The spool entries that are in the store, so that none is taken twice.
CREATE TABLE ingested (name TEXT PRIMARY KEY) WITHOUT ROWID;
