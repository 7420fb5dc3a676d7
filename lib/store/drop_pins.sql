-- For store_drop_pins: forgets the stored bytes of each program that no case needs.
-- ?1 is true if the newest program at each place stays, even though no case runs it.
-- `deciding` has the verdicts that a fault's state rests on, and `needed` the artifacts to keep.
WITH deciding (test, build) AS (
    SELECT test, max(build) FROM verdicts GROUP BY test
    UNION SELECT test, max(build) FROM verdicts WHERE result = 'fail' AND stale IS NULL GROUP BY test
    UNION SELECT cases.id, json_extract(triple.value, side.column1)
        FROM faults, json_each(triples) AS triple, (VALUES ('$.buggy'), ('$.fixed')) AS side
        JOIN cases ON fault = faults.id),
needed (id) AS (
    SELECT value FROM deciding JOIN verdicts USING (test, build), json_each(code)
    UNION SELECT ifnull(json_extract(value, '$.artifact'), 0) FROM cases, json_each(body, '$.code')
    UNION SELECT artifacts.id FROM queue JOIN places USING (test) JOIN artifacts USING (place)
        WHERE artifacts.build >= queue.build AND test IN
            (SELECT ifnull(suite, cases.id) FROM cases JOIN faults ON faults.id = fault
             WHERE state <> 'dismissed' AND status <> 'retired')
    -- A case that is yet to be confirmed has no places, and may be tried on any later build.
    UNION SELECT artifacts.id FROM cases JOIN artifacts USING (project)
        WHERE status IN ('pending', 'reserve') AND runnable = 1 AND build >= ifnull(found_build, 0)
    UNION SELECT max(id) FROM artifacts WHERE runnable = 1
        AND (?1 OR place IN (SELECT place FROM places)) GROUP BY project, place)
UPDATE artifacts SET content = NULL, unstripped = NULL
WHERE content IS NOT NULL AND kind <> 'script' AND id NOT IN needed
