-- What SQLite does in its own way. postgres.sql has the same names.

-- name: settings
PRAGMA busy_timeout = 10000;
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;

-- name: begin_write
BEGIN IMMEDIATE

-- name: begin_snapshot
BEGIN

-- name: begin_setup
-- The writer's lock keeps other processes out already.

-- name: end_setup

-- name: has_format
SELECT 1 FROM sqlite_master WHERE name = 'format'

-- name: prepare_storage
-- With auto_vacuum, the file gives the pages of deleted rows back to the disk.
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;

-- name: serial
INTEGER PRIMARY KEY AUTOINCREMENT

-- name: row_key
INTEGER PRIMARY KEY

-- name: details_bytes
length(CAST(terms AS BLOB)) + length(CAST(record AS BLOB))

-- name: search_schema
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = details, content_rowid = fault, detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '_:'"
);
-- A search for the newest decodes a whole page of each segment: keep them few, and the pages small.
INSERT INTO words (words, rank) VALUES ('automerge', 2), ('pgsz', 1000);
CREATE TRIGGER details_added AFTER INSERT ON details BEGIN
    INSERT INTO words (rowid, terms) VALUES (new.fault, new.terms);
END;
CREATE TRIGGER details_removed AFTER DELETE ON details BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.fault, old.terms);
END;

-- name: matching_ids
SELECT rowid FROM words
WHERE words MATCH '"' || replace($terms, ' ', '" "') || '"' AND rowid < $before
ORDER BY rowid DESC LIMIT $limit

-- name: skip_locked
-- No row is ever locked, as there is only one writer.

-- name: await_writers

-- name: purge_index
-- Drops what the search index still holds of deleted rows.
INSERT INTO words (words) VALUES ('optimize');

-- name: shrink
PRAGMA wal_checkpoint(TRUNCATE);

-- name: purge
-- Drops what the write-ahead log still holds of deleted rows.
{shrink}

-- name: after_copy
{purge_index} {shrink}
