-- What PostgreSQL does in its own way. sqlite.sql has the same names.

-- name: settings
-- They override the defaults of the database. Writers rely on row locks, and on seeing what was
-- committed while they waited: at a stricter level, two that count the same tally would fail.
SET default_transaction_isolation = 'read committed';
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

-- name: word_query
-- As a subquery it is parsed once, and the planner cannot see it. So a search needs no statistics on
-- words, which take longer to load than most searches take to run, and one plan serves them all.
(SELECT CAST('''' || replace($terms, ' ', ''' & ''') || '''' AS tsquery))

-- name: indexed_ids
-- The index does not know which matches are newest, so this reads the row of each. It suits rare
-- words. OFFSET 0 keeps the planner from using the primary key in its place.
SELECT fault FROM (SELECT fault FROM details WHERE words @@ {word_query} OFFSET 0) AS found
WHERE fault < $before ORDER BY fault DESC LIMIT (SELECT $limit)

-- name: newest_words
SELECT fault, words FROM details WHERE fault < (SELECT $before) ORDER BY fault DESC

-- name: reach
-- How many rows a scan may read. Of N rows that match with a density D, a scan reads $limit / D and
-- the index D * N, at twice the cost each. Where both cost the same, a scan needs half of this.
(SELECT CAST(3 * sqrt($limit * max(fault)) AS BIGINT) FROM details)

-- name: scanned_ids
-- It stops at the last match that is wanted, which suits common words.
SELECT fault FROM ({newest_words} LIMIT {reach}) AS newest
WHERE words @@ {word_query} ORDER BY fault DESC LIMIT (SELECT $limit)

-- name: is_common
-- Whether a sample promises that half of the reach has enough matches.
SELECT count(*) * {reach} >= 2 * 128 * $limit FROM ({newest_words} LIMIT 128) AS sample
WHERE words @@ {word_query}

-- name: matching_ids
-- Common words are scanned for. The index serves the others, and any scan that falls short.
SELECT unnest(CASE WHEN cardinality(ids) = $limit THEN ids ELSE ARRAY({indexed_ids}) END) AS fault
FROM (SELECT CASE WHEN ({is_common}) THEN ARRAY({scanned_ids}) END AS ids OFFSET 0) AS scan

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
