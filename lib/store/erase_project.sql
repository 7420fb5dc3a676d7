-- For store_delete_project, which has put the project's id into `doomed`.
DELETE FROM verdicts WHERE test IN (SELECT id FROM cases WHERE project IN doomed);
DELETE FROM proofs WHERE test IN (SELECT id FROM cases WHERE project IN doomed);
DELETE FROM places WHERE test IN (SELECT id FROM cases WHERE project IN doomed);
DELETE FROM queue WHERE test IN (SELECT id FROM cases WHERE project IN doomed);
DELETE FROM cases WHERE project IN doomed;
DELETE FROM fixes WHERE fault IN (SELECT id FROM faults WHERE project IN doomed);
DELETE FROM faults WHERE project IN doomed;
DELETE FROM uploads WHERE project IN doomed;
DELETE FROM edges WHERE artifact IN (SELECT id FROM artifacts WHERE project IN doomed);
DELETE FROM artifacts WHERE project IN doomed;
DELETE FROM calls WHERE build IN (SELECT id FROM builds WHERE project IN doomed);
DELETE FROM builds WHERE project IN doomed;
DELETE FROM projects WHERE id IN doomed;
DELETE FROM doomed;
