-- From version 1 to version 2.

-- One row: the number of transactions that have changed the store (see store_changes.c). Some
-- stores of version 1 have this table already, and keep their count.
CREATE TABLE IF NOT EXISTS changes AS SELECT 0 AS count;

-- It held each fault as `afid list --json` prints it. That is now made when it is asked for.
DROP TABLE listings;

-- Faults and proofs get a column for each value that a list shows of their JSON, because parsing
-- that for each row takes longer than the rest of the list. SQLite computes a STORED column when
-- the row is written. It cannot add one to a table, so both tables are made anew. The json_valid
-- lets a row with damaged JSON be copied and changed, until `afid fsck` repairs it.

ALTER TABLE faults RENAME TO old_faults;
-- The columns triple_* and `resolution` describe the newest of `triples`.
-- Large columns come last, where a query that does not ask for them need not read past them.
CREATE TABLE faults (
    id INTEGER PRIMARY KEY AUTOINCREMENT, project INTEGER NOT NULL, number INTEGER,
    state TEXT NOT NULL, kind TEXT, summary TEXT, resolution TEXT,
    triple_count AS (iif(json_valid(triples), json_array_length(triples), NULL)) STORED,
    triple_test INTEGER AS (iif(json_valid(triples), triples ->> '$[#-1].test', NULL)) STORED,
    triple_buggy INTEGER AS (iif(json_valid(triples), triples ->> '$[#-1].buggy', NULL)) STORED,
    triple_fixed INTEGER AS (iif(json_valid(triples), triples ->> '$[#-1].fixed', NULL)) STORED,
    runs AS (iif(json_valid(steadiness), steadiness ->> 'runs', NULL)) STORED,
    failures AS (iif(json_valid(steadiness), steadiness ->> 'failures', NULL)) STORED,
    schedule AS (iif(json_valid(steadiness), steadiness ->> 'schedule', NULL)) STORED,
    commit_id AS (iif(json_valid(fixed_commit), fixed_commit ->> 'id', NULL)) STORED,
    program TEXT, reason TEXT, occurrences INTEGER, first_seen INTEGER, last_seen INTEGER,
    found_build INTEGER, failing_build INTEGER, failure_build INTEGER, triples TEXT,
    steadiness TEXT, rejected TEXT, awaits_proof INTEGER, obsolete INTEGER, introduced TEXT,
    notes TEXT, fixed_commit TEXT, signature TEXT, ranking TEXT, mined TEXT, failure TEXT,
    UNIQUE (project, number));
-- The id of a deleted fault is never given out again.
UPDATE sqlite_sequence SET name = 'faults' WHERE name = 'old_faults';
INSERT INTO faults
SELECT id, project, number, state, kind, summary,
    iif(json_valid(triples), triples ->> '$[#-1].resolution', NULL),
    program, reason, occurrences, first_seen, last_seen, found_build, failing_build, failure_build,
    triples, steadiness, rejected, awaits_proof, obsolete, introduced, notes, fixed_commit,
    signature, ranking, NULL, failure
FROM old_faults;
DROP TABLE old_faults;
CREATE INDEX faults_by_signature ON faults (project, signature);
CREATE INDEX faults_unnumbered ON faults (id) WHERE number IS NULL;
CREATE INDEX faults_unproven ON faults (id) WHERE awaits_proof = 1;
CREATE INDEX faults_by_kind ON faults (kind, state);
CREATE INDEX faults_mined ON faults (project, commit_id) WHERE mined IS NOT NULL;

ALTER TABLE proofs RENAME TO old_proofs;
CREATE TABLE proofs (
    test INTEGER NOT NULL, buggy INTEGER NOT NULL, fixed INTEGER NOT NULL, status TEXT NOT NULL,
    hunks AS (iif(json_valid(isolation), isolation ->> 'hunks', NULL)) STORED,
    kept AS (iif(json_valid(isolation), isolation ->> 'kept', NULL)) STORED,
    rebuilds AS (iif(json_valid(isolation), isolation ->> 'rebuilds', NULL)) STORED,
    complete AS (iif(json_valid(isolation), isolation ->> 'complete', NULL)) STORED,
    reason TEXT, by_command INTEGER, sanitized INTEGER, by_chance INTEGER, duration INTEGER,
    skipped TEXT, isolation TEXT, evidence TEXT, part TEXT, test_programs TEXT,
    PRIMARY KEY (test, buggy, fixed)) WITHOUT ROWID;
INSERT INTO proofs SELECT *, NULL, NULL, NULL FROM old_proofs;
DROP TABLE old_proofs;
-- A fix that was verified without evidence is checked again.
UPDATE faults SET awaits_proof = 1 WHERE id IN (
    SELECT fault FROM cases JOIN proofs ON test = cases.id WHERE proofs.status = 'verified');

CREATE INDEX cases_by_found_build ON cases (found_build);
CREATE INDEX verdicts_undecided ON verdicts (build) WHERE resolution = 'undecided';

ALTER TABLE artifacts ADD COLUMN unstripped TEXT;

-- Suites, whose failing tests are cases of their own.
ALTER TABLE cases ADD COLUMN suite INTEGER;
ALTER TABLE cases ADD COLUMN follows INTEGER;
CREATE INDEX cases_by_suite ON cases (suite, status, fault) WHERE suite IS NOT NULL;
CREATE INDEX suites ON cases (id) WHERE status = 'suite';

-- The TestNames of a suite on one build, and on the later ones up to its next row.
CREATE TABLE test_results (
    test INTEGER NOT NULL, build INTEGER NOT NULL, names TEXT NOT NULL, PRIMARY KEY (test, build));

-- Some failures have new names. One case of each fault is replayed to find out: that of its newest
-- fix, or else the smallest.
ALTER TABLE cases ADD COLUMN awaits_renaming INTEGER;
CREATE INDEX cases_to_rename ON cases (project, fault) WHERE awaits_renaming = 1;
UPDATE cases SET awaits_renaming = 1 WHERE id IN (
    SELECT first_value(cases.id) OVER (
        PARTITION BY fault ORDER BY cases.id IS NOT triple_test, size, cases.id)
    FROM cases JOIN faults ON faults.id = fault
    WHERE status IN ('confirmed', 'unreproduced') AND origin IS NULL);
INSERT OR REPLACE INTO queue SELECT id, 0 FROM cases WHERE awaits_renaming = 1;
