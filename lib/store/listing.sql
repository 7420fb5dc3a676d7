-- The rows of store_listing.h. Parameters: the project, the first and the last fault number, and
-- whether dismissed faults are wanted. JSON is parsed only for a fault with several triples.
SELECT number, state, kind, summary, faults.reason AS reason, occurrences, first_seen, last_seen,
    found_build, obsolete, introduced, notes, commit_id, mined, runs, failures, schedule,
    iif(triples IS NULL OR triple_count = 1, NULL, (
        SELECT json_group_array(json_set(value, '$.verified', ifnull(status = 'verified', -1)))
        FROM json_each(triples) LEFT JOIN proofs
            ON (test, buggy, fixed) = (value ->> 'test', value ->> 'buggy', value ->> 'fixed')
        WHERE key < json_array_length(triples) - 1)) AS earlier,
    ifnull(triple_buggy, failing_build) AS buggy, triple_fixed AS fixed, resolution,
    ifnull(status = 'verified', -1) AS verified, proofs.reason AS proof_reason,
    isolation IS NOT NULL AS is_isolated, hunks, kept, rebuilds, complete
FROM faults LEFT JOIN proofs ON (test, buggy, fixed) = (triple_test, triple_buggy, triple_fixed)
WHERE project = ?1 AND number BETWEEN ?2 AND ?3 AND (?4 OR state <> 'dismissed')
ORDER BY number
