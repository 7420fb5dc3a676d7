-- From version 1 to version 2.

-- name: to_version_2
CREATE TABLE tallies_of_version_1 AS SELECT * FROM tallies;

-- The facet 'bytes' is what faults take of a quota, as fault_bytes in statistics.c counts it.
INSERT INTO tallies
SELECT owner, 'bytes', '', sum(size + patch_size + {details_bytes})
FROM faults JOIN details ON fault = id GROUP BY owner;
INSERT INTO tallies SELECT '', facet, label, sum(total) FROM tallies WHERE facet = 'bytes'
GROUP BY facet, label;

-- Has a row only while the health check tries whether the database can be written.
CREATE TABLE trials (filler TEXT NOT NULL);
