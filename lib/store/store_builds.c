/* Projects, their builds, and the recipe. */
#include "store/sql.h"

void store_save_project(Store *store, Project *project) {
    project->id = sql_save(store, "projects", &project_schema, project);
}

Project *store_project(Store *store, int64_t id) {
    return sql_row(store, &project_schema, "SELECT * FROM projects WHERE id = ?", "i", id);
}

GPtrArray *store_projects(Store *store) {
    return sql_rows(store, &project_schema, "SELECT * FROM projects", "");
}

Project *store_project_at(Store *store, const char *root) {
    return sql_row(store, &project_schema, "SELECT * FROM projects WHERE root = ?", "s", root);
}

Project *store_project_known_as(Store *store, const char *identity) {
    return sql_row(store, &project_schema, "SELECT * FROM projects WHERE identity = ?", "s",
                   identity);
}

Project *store_project_built_in(Store *store, const char *folder) {
    return store_project(
        store, sql_number(store, "SELECT project FROM builds WHERE cwd = ? ORDER BY id DESC", "s",
                          folder));
}

void store_save_build(Store *store, BuildRow *build) {
    build->id = sql_save(store, "builds", &build_row_schema, build);
}

BuildRow *store_build(Store *store, int64_t id) {
    return sql_row(store, &build_row_schema, "SELECT * FROM builds WHERE id = ?", "i", id);
}

BuildRow *store_last_build(Store *store, int64_t project) {
    return sql_row(store, &build_row_schema,
                   "SELECT * FROM builds WHERE project = ? ORDER BY id DESC", "i", project);
}

BuildRow *store_last_wrapped_build(Store *store, int64_t project) {
    return sql_row(store, &build_row_schema,
                   "SELECT * FROM builds WHERE project = ? AND wrapped = 1 ORDER BY id DESC", "i",
                   project);
}

GPtrArray *store_builds(Store *store, int64_t project) {
    return sql_rows(store, &build_row_schema, "SELECT * FROM builds WHERE project = ? ORDER BY id",
                    "i", project);
}

int64_t store_first_build_of(Store *store, int64_t project, const char *revision) {
    return sql_number(store, "SELECT min(id) FROM builds WHERE project = ? AND revision = ?", "is",
                      project, revision);
}

void store_save_call(Store *store, CallRow *call) {
    call->id = sql_save(store, "calls", &call_row_schema, call);
}

CallRow *store_call(Store *store, int64_t id) {
    return sql_row(store, &call_row_schema, "SELECT * FROM calls WHERE id = ?", "i", id);
}

CallRow *store_call_with_tool(Store *store, const char *tool_stamp) {
    return sql_row(store, &call_row_schema, "SELECT * FROM calls WHERE tool_stamp = ?", "s",
                   tool_stamp);
}

void store_save_artifact(Store *store, Artifact *artifact) {
    artifact->id = sql_save(store, "artifacts", &artifact_schema, artifact);
    queue_note_artifact(store, artifact);
}

Artifact *store_artifact(Store *store, int64_t id) {
    return sql_row(store, &artifact_schema, "SELECT * FROM artifacts WHERE id = ?", "i", id);
}

Artifact *store_find_artifact(Store *store, const char *place, const char *version,
                              const char *content) {
    return sql_row(store, &artifact_schema,
                   "SELECT * FROM artifacts"
                   " WHERE content = ?3 OR (version = ?2 AND (?3 IS NULL OR content IS NULL))"
                   " ORDER BY version IS ?2 DESC, place = ?1 DESC, id DESC",
                   "sss", place, version, content);
}

Artifact *store_artifact_at(Store *store, const char *place) {
    return sql_row(store, &artifact_schema,
                   "SELECT * FROM artifacts WHERE place = ? ORDER BY build DESC, id DESC", "s",
                   place);
}

Artifact *store_recorded_artifact(Store *store, const char *place, int64_t id) {
    return sql_row(store, &artifact_schema,
                   "SELECT * FROM artifacts WHERE place = ?1 AND call > 0"
                   " ORDER BY id > ?2, abs(id - ?2)",
                   "si", place, id);
}

GPtrArray *store_outputs(Store *store, int64_t call) {
    return sql_rows(store, &artifact_schema, "SELECT * FROM artifacts WHERE call = ? ORDER BY id",
                    "i", call);
}

GPtrArray *store_code_as_of(Store *store, int64_t project, int64_t build) {
    return sql_rows(store, &artifact_schema,
                    "SELECT * FROM artifacts WHERE id IN (SELECT max(id) FROM artifacts"
                    " WHERE project = ? AND runnable = 1 AND build <= ? GROUP BY place)",
                    "ii", project, build);
}

void store_save_edge(Store *store, const Edge *edge) {
    sql_save(store, "edges", &edge_schema, edge);
}

GPtrArray *store_edges(Store *store, int64_t artifact) {
    return sql_rows(store, &edge_schema, "SELECT * FROM edges WHERE artifact = ?", "i", artifact);
}

GPtrArray *store_leaves(Store *store, int64_t artifact) {
    return sql_rows(
        store, &edge_schema,
        "WITH RECURSIVE parts (id) AS (VALUES (?) UNION"
        " SELECT input FROM parts JOIN edges ON artifact = parts.id"
        " WHERE kind = 'artifact')"
        " SELECT DISTINCT kind, path, content FROM parts JOIN edges ON artifact = parts.id"
        " WHERE input IS NULL",
        "i", artifact);
}

void store_note_generated(Store *store, const char *path, const char *version) {
    sql_number(store, "INSERT OR REPLACE INTO generated VALUES (?, ?)", "ss", path, version);
}

bool store_is_generated(Store *store, const char *path, const char *version) {
    return sql_number(store, "SELECT 1 FROM generated WHERE path = ? AND version = ?", "ss", path,
                      version);
}
