-- The rows of store_listing.h. Parameters: the project, the first and the last fault number, and
-- whether dismissed faults are wanted. json_each gives a fault's triples in their order, and naming
-- them in ORDER BY would make SQLite sort.
SELECT number, state, kind, summary, faults.reason AS reason, occurrences, first_seen, last_seen,
    found_build, obsolete, introduced, notes,
    json_extract(fixed_commit, '$.id') AS fixed_commit,
    json_extract(steadiness, '$.runs') AS runs,
    json_extract(steadiness, '$.failures') AS failures,
    json_extract(steadiness, '$.schedule') AS schedule,
    coalesce(proofs.buggy, json_extract(triple.value, '$.buggy'), failing_build) AS buggy,
    coalesce(proofs.fixed, json_extract(triple.value, '$.fixed')) AS fixed,
    json_extract(triple.value, '$.resolution') AS resolution,
    status IS NOT NULL AS has_proof,
    status = 'verified' AS is_verified,
    proofs.reason AS proof_reason,
    isolation IS NOT NULL AS is_isolated,
    json_extract(isolation, '$.hunks') AS hunks,
    json_extract(isolation, '$.kept') AS kept,
    json_extract(isolation, '$.rebuilds') AS rebuilds,
    json_extract(isolation, '$.complete') AS complete
FROM faults
LEFT JOIN json_each(triples) AS triple
LEFT JOIN proofs ON test = json_extract(triple.value, '$.test')
    AND proofs.buggy = json_extract(triple.value, '$.buggy')
    AND proofs.fixed = json_extract(triple.value, '$.fixed')
WHERE project = ? AND number BETWEEN ? AND ? AND (? OR state <> 'dismissed')
ORDER BY number
