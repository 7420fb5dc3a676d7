-- What PostgreSQL does in its own way. sqlite.sql has the same names.

-- name: settings
SET client_min_messages = error;
SET synchronous_commit = on;
SET jit = off;

-- name: begin_write
BEGIN

-- name: begin_snapshot
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY

-- name: begin_setup
SELECT pg_advisory_lock(hashtext('afid'))

-- name: end_setup
SELECT pg_advisory_unlock(hashtext('afid'))

-- name: has_format
SELECT 1 FROM pg_tables WHERE tablename = 'format' AND schemaname = current_schema()

-- name: prepare_storage

-- name: serial
BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY

-- name: row_key
BIGINT PRIMARY KEY

-- name: details_bytes
octet_length(terms) + octet_length(record)

-- name: search_schema
ALTER TABLE details ADD words tsvector
    GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED;
ALTER TABLE details ALTER words SET STORAGE MAIN, ALTER words SET STATISTICS 1000;
CREATE INDEX details_by_word ON details USING gin (words) WITH (gin_pending_list_limit = 256);

-- name: matching_ids
SELECT fault FROM details
WHERE words @@ CAST('''' || replace($terms, ' ', ''' & ''') || '''' AS tsquery) AND fault < $before
ORDER BY fault DESC LIMIT $limit

-- name: skip_locked
FOR UPDATE SKIP LOCKED

-- name: await_writers
LOCK TABLE faults IN SHARE MODE

-- name: purge_index

-- name: shrink

-- name: purge
VACUUM participants, faults, details, verifications, tallies

-- name: after_copy
VACUUM ANALYZE faults, details
