-- The rows of store_listing.h. Parameters: the project, the first and the last fault number,
-- whether dismissed faults are wanted, and the JSON path of the triple to read, such as '$[0]'.
SELECT number, state, kind, summary, faults.reason AS reason, occurrences, first_seen, last_seen,
    found_build, obsolete, introduced, notes,
    json_extract(fixed_commit, '$.id') AS fixed_commit,
    json_extract(steadiness, '$.runs') AS runs,
    json_extract(steadiness, '$.failures') AS failures,
    json_extract(steadiness, '$.schedule') AS schedule,
    json_array_length(triples) AS triple_count,
    coalesce(proofs.buggy, json_extract(triples, ?5 || '.buggy'), failing_build) AS buggy,
    coalesce(proofs.fixed, json_extract(triples, ?5 || '.fixed')) AS fixed,
    json_extract(triples, ?5 || '.resolution') AS resolution,
    status IS NOT NULL AS has_proof,
    status = 'verified' AS is_verified,
    proofs.reason AS proof_reason,
    isolation IS NOT NULL AS is_isolated,
    json_extract(isolation, '$.hunks') AS hunks,
    json_extract(isolation, '$.kept') AS kept,
    json_extract(isolation, '$.rebuilds') AS rebuilds,
    json_extract(isolation, '$.complete') AS complete
FROM faults
LEFT JOIN proofs ON test = json_extract(triples, ?5 || '.test')
    AND proofs.buggy = json_extract(triples, ?5 || '.buggy')
    AND proofs.fixed = json_extract(triples, ?5 || '.fixed')
WHERE project = ?1 AND number BETWEEN ?2 AND ?3 AND (?4 OR state <> 'dismissed')
ORDER BY number
