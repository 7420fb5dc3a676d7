-- From version 1 to version 2.

-- One row: the number of transactions that have changed the store (see store_changes.c). Some
-- stores of version 1 have this table already, and keep their count.
CREATE TABLE IF NOT EXISTS changes AS SELECT 0 AS count;

-- It held each fault as `afid list --json` prints it. That is now made when it is asked for.
DROP TABLE listings;
