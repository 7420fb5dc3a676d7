-- The statements that SQLite and PostgreSQL share. statements.c explains the syntax, and
-- migrations/ has the tables.

-- name: commit
COMMIT

-- name: rollback
ROLLBACK

-- name: get_format
SELECT version FROM format

-- name: clear_format
DELETE FROM format

-- name: set_format
INSERT INTO format VALUES ($version)

-- name: drop_old_copies
-- The copy of each table that a step in migrations/ has made before changing that table.
DROP TABLE IF EXISTS tallies_of_version_1

-- name: add_trial
INSERT INTO trials VALUES ($filler)

-- name: remove_trials
DELETE FROM trials

-- Participants and tokens

-- name: add_participant
INSERT INTO participants VALUES ($pseudonym, $name) ON CONFLICT DO NOTHING

-- name: find_participant
SELECT pseudonym, name FROM participants WHERE name = $name OR pseudonym = $name

-- name: all_participants
SELECT pseudonym, name FROM participants

-- name: remove_participant
DELETE FROM participants WHERE pseudonym = $owner

-- name: add_token
INSERT INTO tokens VALUES ($hash, $owner, $role, $created, $revoked)

-- name: all_tokens
SELECT hash, owner, role, created, revoked, name,
    coalesce((SELECT total FROM tallies WHERE tallies.owner = tokens.owner AND facet = 'all'), 0)
        AS faults,
    coalesce((SELECT total FROM tallies WHERE tallies.owner = tokens.owner AND facet = 'bytes'), 0)
        AS bytes
FROM tokens JOIN participants ON pseudonym = owner ORDER BY name, created, hash

-- name: revoke_tokens
UPDATE tokens SET revoked = $now
WHERE revoked = 0 AND (owner = $owner OR substr(hash, 1, 12) = $id) RETURNING hash

-- name: callers
SELECT hash, name, pseudonym, role FROM tokens JOIN participants ON pseudonym = owner
WHERE revoked = 0

-- name: token_caller
{callers} AND hash = $hash

-- name: session_caller
{callers} AND hash = (SELECT token FROM sessions WHERE sessions.hash = $hash AND expires > $now)

-- name: add_session
INSERT INTO sessions VALUES ($hash, $token, $expires)

-- name: trim_sessions
DELETE FROM sessions WHERE token = $token AND hash NOT IN (
    SELECT hash FROM sessions WHERE token = $token ORDER BY expires DESC LIMIT $kept)

-- name: remove_session
DELETE FROM sessions WHERE hash = $hash

-- Faults. An owner of '' stands for any.

-- name: columns
id, uid, project, kind, language, summary, resolution, size, created, owner, lines_added,
lines_removed, builds_to_fix, seconds_to_fix, reproductions

-- name: add_fault
INSERT INTO faults (uid, stem, owner, created, size, project, kind, language, summary, resolution,
    lines_added, lines_removed, builds_to_fix, seconds_to_fix, patch_size)
VALUES ($uid, $stem, $owner, $created, $size, $project, $kind, $language, $summary, $resolution,
    $lines_added, $lines_removed, $builds_to_fix, $seconds_to_fix, $patch_size)
ON CONFLICT DO NOTHING RETURNING id

-- name: add_details
INSERT INTO details (fault, terms, record, patch) VALUES ($id, $terms, $record, $patch)

-- name: find_fault
SELECT id, stem, size FROM faults WHERE uid = $uid AND $owner IN ('', owner)

-- name: uids_starting
-- The range is for the index. In some collations it holds other uids too.
SELECT uid FROM faults
WHERE uid >= $start AND uid < $start || 'g' AND substr(uid, 1, length($start)) = $start
    AND $owner IN ('', owner)
LIMIT 2

-- name: get_fault
SELECT {columns}, patch_size, record, patch FROM faults JOIN details ON fault = id
WHERE uid = $uid AND $owner IN ('', owner)

-- name: get_patch
SELECT stem, patch_size AS size, patch FROM faults JOIN details ON fault = id
WHERE uid = $uid AND $owner IN ('', owner)

-- name: list_faults
SELECT {columns} FROM faults WHERE id < $before ORDER BY id DESC LIMIT $limit

-- name: search_faults
SELECT {columns} FROM faults WHERE id IN ({matching_ids}) ORDER BY id DESC

-- name: newest_stems
SELECT stem FROM faults ORDER BY id DESC LIMIT 3

-- name: faults_of_owner
SELECT id, stem FROM faults WHERE owner = $owner LIMIT $limit

-- name: faults_in_full
SELECT {columns}, stem, patch_size, terms, record, patch FROM faults JOIN details ON fault = id
WHERE id > $after AND fault > $after ORDER BY id LIMIT $limit

-- name: get_details
SELECT terms, record FROM details WHERE fault = $id

-- name: replace_record
UPDATE details SET record = $record WHERE fault = $id AND record = $old RETURNING fault

-- name: remove_details
DELETE FROM details WHERE fault = $id RETURNING terms, record

-- name: remove_fault
DELETE FROM faults WHERE id = $id RETURNING {columns}, patch_size

-- Statistics

-- name: tally
-- The order keeps two transactions from waiting for each other.
INSERT INTO tallies
SELECT owner, facet, label, $step * CASE facet WHEN 'bytes' THEN $bytes ELSE 1 END
FROM (SELECT '' AS owner UNION ALL SELECT $owner) AS owners, (
    SELECT 'all' AS facet, '' AS label
    UNION ALL SELECT 'bytes', ''
    UNION ALL SELECT 'kind', $kind
    UNION ALL SELECT 'language', $language
    UNION ALL SELECT 'project', $project
    UNION ALL SELECT 'lines', $lines
    UNION ALL SELECT 'builds', $builds
    UNION ALL SELECT 'time', $time) AS labels
WHERE true ORDER BY owner, facet
ON CONFLICT (owner, facet, label) DO UPDATE SET total = tallies.total + excluded.total
RETURNING owner, facet, total

-- name: all_tallies
SELECT owner, facet, label, total FROM tallies

-- name: add_tally
INSERT INTO tallies VALUES ($owner, $facet, $label, $total)

-- name: trim_tallies
DELETE FROM tallies WHERE owner IN ('', $owner) AND total = 0

-- name: get_tallies
SELECT label, total FROM tallies WHERE owner = $owner AND facet = $facet
ORDER BY total DESC, label LIMIT $limit

-- name: count_labels
SELECT count(*) AS total FROM tallies WHERE owner = $owner AND facet = $facet

-- name: count_reproduced
SELECT count(*) AS total FROM faults WHERE reproductions > 0 AND $owner IN ('', owner)

-- Verifications

-- name: lease
UPDATE faults SET holder = $verifier, leased_until = $until
WHERE id = (
    SELECT id FROM faults
    WHERE reproductions = 0 AND leased_until <= $now AND NOT EXISTS (
        SELECT 1 FROM verifications WHERE fault = id AND verifier = $verifier)
    ORDER BY id LIMIT 1 {skip_locked})
RETURNING uid

-- name: release
-- It also locks the row, so that two reports are counted one after the other.
UPDATE faults SET leased_until = CASE WHEN holder = $verifier THEN 0 ELSE leased_until END,
    holder = nullif(holder, $verifier)
WHERE uid = $uid RETURNING id

-- name: add_verification
INSERT INTO verifications VALUES ($id, $verifier, $result, $reason, $system, $created)
ON CONFLICT (fault, verifier) DO UPDATE SET result = excluded.result, reason = excluded.reason,
    system = excluded.system, created = excluded.created

-- name: recount
UPDATE faults SET reproductions = (
    SELECT count(*) FROM verifications WHERE fault = id AND result = 'verified')
WHERE id = $id

-- name: get_verifications
SELECT verifier, name, result, reason, system, created
FROM verifications JOIN participants ON pseudonym = verifier
WHERE fault = $id ORDER BY created DESC, name

-- name: latest_verifications
SELECT name AS verifier, result, verifications.created AS created, uid, summary
FROM verifications CROSS JOIN faults CROSS JOIN participants
WHERE id = fault AND pseudonym = verifier AND $owner IN ('', owner)
ORDER BY verifications.created DESC LIMIT $limit

-- name: remove_verifications
DELETE FROM verifications WHERE verifier = $owner RETURNING fault AS id
