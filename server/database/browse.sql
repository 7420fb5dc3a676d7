-- What the list of faults needs beyond the search for words in common.sql: short uids, counts and
-- the way back. filter_parameters in repository/faults.c makes the parameters.

-- name: found_ids
-- The faults that have the terms, and those whose uid starts with $uid, which is mostly null.
SELECT * FROM ({matching_ids}) AS by_words
UNION ALL
SELECT id FROM faults
WHERE uid >= $uid AND uid < $uid || 'g' AND id < $before AND $owner IN ('', owner)
    AND $project IN ('', project) AND $kind IN ('', kind) AND $language IN ('', language)

-- name: search_faults_and_uids
SELECT {columns} FROM faults WHERE id IN ({found_ids}) ORDER BY id DESC LIMIT $limit

-- name: count_found
-- If the matches reach the limit, their rows are not read, and the answer is only their number.
WITH found (fault) AS ({found_ids}), counted AS (SELECT count(*) AS total FROM found)
SELECT kind, language, count(*) AS total FROM faults
WHERE id IN (SELECT fault FROM found WHERE (SELECT total FROM counted) < $limit)
GROUP BY kind, language
UNION ALL SELECT '', '', total FROM counted WHERE total >= $limit

-- name: newer_listed
SELECT id FROM faults WHERE id >= $from ORDER BY id LIMIT 1 OFFSET $skipped

-- name: newer_found
SELECT id FROM faults WHERE id >= $from AND id IN ({found_ids}) ORDER BY id LIMIT 1 OFFSET $skipped

-- name: find_project
SELECT total FROM tallies WHERE owner = $owner AND facet = 'project' AND label = $project
