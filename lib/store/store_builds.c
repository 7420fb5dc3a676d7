/* Queries of projects, their builds, and the recipe: calls, artifacts and edges. */
#include "store/sql.h"

bool store_save_project(Store *store, Project *project, GError **error) {
    return sql_save(store, "projects", &project_schema, project, &project->id, error);
}

Project *store_project(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &project_schema, "SELECT * FROM projects WHERE id = ?", "i", id);
}

GPtrArray *store_projects(Store *store, GError **error) {
    return sql_rows(store, error, &project_schema, "SELECT * FROM projects", "");
}

Project *store_project_at(Store *store, const char *root, GError **error) {
    return sql_row(store, error, &project_schema, "SELECT * FROM projects WHERE root = ?", "s",
                   root);
}

Project *store_project_with_identity(Store *store, const char *identity, GError **error) {
    return sql_row(store, error, &project_schema, "SELECT * FROM projects WHERE identity = ?", "s",
                   identity);
}

Project *store_project_built_in(Store *store, const char *folder, GError **error) {
    return store_project(store,
                         sql_number(store, error,
                                    "SELECT project FROM builds WHERE cwd = ? ORDER BY id DESC",
                                    "s", folder),
                         error);
}

bool store_save_build(Store *store, BuildRow *build, GError **error) {
    return sql_save(store, "builds", &build_row_schema, build, &build->id, error);
}

BuildRow *store_build(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &build_row_schema, "SELECT * FROM builds WHERE id = ?", "i", id);
}

BuildRow *store_last_build(Store *store, int64_t project, GError **error) {
    return sql_row(store, error, &build_row_schema,
                   "SELECT * FROM builds WHERE project = ? ORDER BY id DESC", "i", project);
}

BuildRow *store_last_wrapped_build(Store *store, int64_t project, GError **error) {
    return sql_row(store, error, &build_row_schema,
                   "SELECT * FROM builds WHERE project = ? AND wrapped = 1 ORDER BY id DESC", "i",
                   project);
}

GPtrArray *store_builds(Store *store, int64_t project, GError **error) {
    return sql_rows(store, error, &build_row_schema,
                    "SELECT * FROM builds WHERE project = ? ORDER BY id", "i", project);
}

int64_t store_first_build_of(Store *store, int64_t project, const char *revision, GError **error) {
    return sql_number(store, error, "SELECT min(id) FROM builds WHERE project = ? AND revision = ?",
                      "is", project, revision);
}

bool store_save_call(Store *store, CallRow *call, GError **error) {
    return sql_save(store, "calls", &call_row_schema, call, &call->id, error);
}

CallRow *store_call(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &call_row_schema, "SELECT * FROM calls WHERE id = ?", "i", id);
}

CallRow *store_call_with_tool(Store *store, const char *tool_stamp, GError **error) {
    return sql_row(store, error, &call_row_schema, "SELECT * FROM calls WHERE tool_stamp = ?", "s",
                   tool_stamp);
}

bool store_save_artifact(Store *store, Artifact *artifact, GError **error) {
    sql_save(store, "artifacts", &artifact_schema, artifact, &artifact->id, error);
    return queue_note_artifact(store, artifact, error);
}

Artifact *store_artifact(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &artifact_schema, "SELECT * FROM artifacts WHERE id = ?", "i", id);
}

Artifact *store_find_artifact(Store *store, const char *place, const char *version,
                              const char *content, GError **error) {
    return sql_row(store, error, &artifact_schema,
                   "SELECT * FROM artifacts"
                   " WHERE content = ?3 OR (version = ?2 AND (?3 IS NULL OR content IS NULL))"
                   " ORDER BY version IS ?2 DESC, place = ?1 DESC, id DESC",
                   "sss", place, version, content);
}

Artifact *store_artifact_at(Store *store, const char *place, GError **error) {
    return sql_row(store, error, &artifact_schema,
                   "SELECT * FROM artifacts WHERE place = ? ORDER BY build DESC, id DESC", "s",
                   place);
}

Artifact *store_recorded_artifact(Store *store, const char *place, int64_t id, GError **error) {
    return sql_row(store, error, &artifact_schema,
                   "SELECT * FROM artifacts WHERE place = ?1 AND call > 0"
                   " ORDER BY id > ?2, abs(id - ?2)",
                   "si", place, id);
}

GPtrArray *store_outputs(Store *store, int64_t call, GError **error) {
    return sql_rows(store, error, &artifact_schema,
                    "SELECT * FROM artifacts WHERE call = ? ORDER BY id", "i", call);
}

GPtrArray *store_code_as_of(Store *store, int64_t project, int64_t build, GError **error) {
    return sql_rows(store, error, &artifact_schema,
                    "SELECT * FROM artifacts WHERE id IN (SELECT max(id) FROM artifacts"
                    " WHERE project = ? AND runnable = 1 AND build <= ? GROUP BY place)",
                    "ii", project, build);
}

bool store_save_edge(Store *store, const Edge *edge, GError **error) {
    return sql_save(store, "edges", &edge_schema, edge, NULL, error);
}

GPtrArray *store_edges(Store *store, int64_t artifact, GError **error) {
    return sql_rows(store, error, &edge_schema, "SELECT * FROM edges WHERE artifact = ?", "i",
                    artifact);
}

GPtrArray *store_leaves(Store *store, int64_t artifact, GError **error) {
    return sql_rows(
        store, error, &edge_schema,
        "WITH RECURSIVE parts (id) AS (VALUES (?) UNION"
        " SELECT input FROM parts JOIN edges ON artifact = parts.id"
        " WHERE kind = 'artifact')"
        " SELECT DISTINCT kind, path, content FROM parts JOIN edges ON artifact = parts.id"
        " WHERE input IS NULL",
        "i", artifact);
}

bool store_note_generated(Store *store, const char *path, const char *version, GError **error) {
    return sql_run(store, error, "INSERT OR REPLACE INTO generated VALUES (?, ?)", "ss", path,
                   version);
}

bool store_is_generated(Store *store, const char *path, const char *version, GError **error) {
    return sql_number(store, error, "SELECT 1 FROM generated WHERE path = ? AND version = ?", "ss",
                      path, version);
}
