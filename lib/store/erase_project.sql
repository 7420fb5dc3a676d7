-- Deletes all rows of a project. store_delete_project has put its id into the table `erased_project`.
DELETE FROM verdicts WHERE test IN (SELECT id FROM cases WHERE project IN erased_project);
DELETE FROM proofs WHERE test IN (SELECT id FROM cases WHERE project IN erased_project);
DELETE FROM test_results WHERE test IN (SELECT id FROM cases WHERE project IN erased_project);
DELETE FROM places WHERE test IN (SELECT id FROM cases WHERE project IN erased_project);
DELETE FROM queue WHERE test IN (SELECT id FROM cases WHERE project IN erased_project);
DELETE FROM cases WHERE project IN erased_project;
DELETE FROM fixes WHERE fault IN (SELECT id FROM faults WHERE project IN erased_project);
DELETE FROM faults WHERE project IN erased_project;
DELETE FROM uploads WHERE project IN erased_project;
DELETE FROM edges WHERE artifact IN (SELECT id FROM artifacts WHERE project IN erased_project);
DELETE FROM artifacts WHERE project IN erased_project;
DELETE FROM calls WHERE build IN (SELECT id FROM builds WHERE project IN erased_project);
DELETE FROM builds WHERE project IN erased_project;
DELETE FROM projects WHERE id IN erased_project;
DELETE FROM erased_project;
