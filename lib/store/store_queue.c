/* The queue of cases that wait to be confirmed or replayed.
 *
 * The tables `places` and `queue` are derived from the cases and the artifacts. They are updated
 * whenever one of those is saved, so that finding the next replay need not read them all. */
#include "store/sql.h"

/* A suite is wanted if any of its members is. */
#define IS_WANTED                                                                                  \
    "iif(cases.status = 'suite', EXISTS (SELECT 1 FROM cases AS member JOIN faults ON faults.id "  \
    "= member.fault"                                                                               \
    " WHERE member.suite = cases.id AND member.status = 'confirmed' AND state <> 'dismissed'),"    \
    " (SELECT state FROM faults WHERE faults.id = cases.fault) <> 'dismissed')"
/* The row that is replayed for the sake of case ?1. */
#define REPLAYED_ROW "ifnull((SELECT suite FROM cases WHERE id = ?1 AND status = 'confirmed'), ?1)"
#define CAN_RUN "(awaits_renaming = 1 OR " IS_WANTED ") AND " SQL_IS_NOT_POSTPONED("fault")
#define QUEUED "queue CROSS JOIN cases ON id = test WHERE " CAN_RUN
/* Their other replays wait, or they would look a fault up by a name that it does not have yet. */
#define RENAMING_PROJECTS                                                                          \
    "SELECT project FROM cases WHERE awaits_renaming = 1 AND status <> 'retired' "                 \
    "AND " SQL_IS_NOT_POSTPONED("fault")
/* The builds after the last verdict on case ?1 that made a program which the case runs. */
#define LATER_BUILDS                                                                               \
    "places JOIN cases ON cases.id = test CROSS JOIN artifacts INDEXED BY artifacts_by_place"      \
    " USING (place, project) WHERE test = ?1 AND runnable = 1 AND build > judged_build"

bool queue_note_case(Store *store, int64_t case_id, GError **error) {
    sql_run(store, error, "DELETE FROM places WHERE test = ?", "i", case_id);
    sql_run(store, error, "DELETE FROM queue WHERE test = ?", "i", case_id);
    sql_run(
        store, error,
        "INSERT OR IGNORE INTO places SELECT value, cases.id FROM cases, json_each(cases.places)"
        " WHERE cases.id = ? AND status IN ('confirmed', 'suite')",
        "i", case_id);
    return sql_run(store, error,
                   "INSERT OR IGNORE INTO queue SELECT id, 0 FROM cases WHERE id = ?1"
                   " AND (status = 'pending' OR status <> 'retired' AND awaits_renaming = 1)"
                   " UNION ALL SELECT test, min(build) FROM " LATER_BUILDS " GROUP BY test",
                   "i", case_id);
}

bool queue_note_artifact(Store *store, const Artifact *artifact, GError **error) {
    if (artifact->runnable)
        sql_run(store, error,
                "INSERT OR IGNORE INTO queue SELECT test, ?3 FROM places JOIN cases ON id = test"
                " WHERE place = ?1 AND project = ?2 AND judged_build < ?3",
                "sii", artifact->place, artifact->project, artifact->build);
    return !*error;
}

void store_postpone(Store *store, int64_t fault) {
    g_hash_table_add(store->postponed, GSIZE_TO_POINTER(fault));
}

void store_resume_all(Store *store) {
    g_hash_table_remove_all(store->postponed);
}

GPtrArray *store_waiting_cases(Store *store, int64_t time, int64_t most, GError **error) {
    return sql_rows(
        store, error, &case_row_schema,
        "SELECT id, status, repeats, awaits_renaming FROM " QUEUED
        " AND (awaits_renaming = 1 OR ifnull(due, 0) <= ?1 AND project NOT IN (" RENAMING_PROJECTS
        "))"
        " AND NOT (status = 'pending' AND ifnull(follows, 0) IN"
        " (SELECT id FROM " QUEUED " AND status = 'suite' AND ifnull(due, 0) <= ?1))"
        " ORDER BY build, test LIMIT ?2",
        "ii", time, most);
}

int64_t store_count_waiting(Store *store, GError **error) {
    return sql_number(store, error, "SELECT count(*) FROM " QUEUED, "");
}

int64_t store_next_due(Store *store, GError **error) {
    return sql_number(store, error, "SELECT min(due) FROM " QUEUED, "");
}

bool store_end_backoff(Store *store, int64_t fault, GError **error) {
    return sql_run(store, error,
                   "UPDATE cases SET repeats = NULL, due = NULL WHERE repeats > 0 AND id IN"
                   " (SELECT ifnull(suite, id) FROM cases WHERE fault = ?)",
                   "i", fault);
}

int64_t store_next_build(Store *store, int64_t case_id, GError **error) {
    return sql_number(store, error, "SELECT build FROM queue WHERE test = " REPLAYED_ROW, "i",
                      case_id);
}

int64_t store_newest_build(Store *store, int64_t case_id, GError **error) {
    return sql_number(store, error, "SELECT max(build) FROM " LATER_BUILDS, "i", case_id);
}

GPtrArray *store_retries(Store *store, GError **error) {
    return sql_rows(store, error, &verdict_schema,
                    "SELECT verdicts.* FROM verdicts CROSS JOIN cases ON test = cases.id"
                    " WHERE retry = 1 AND build = judged_build AND " CAN_RUN,
                    "");
}

GPtrArray *store_wanted_places(Store *store, GError **error) {
    return sql_rows(store, error, &artifact_schema,
                    "SELECT DISTINCT project, place FROM places CROSS JOIN cases ON id = test"
                    " WHERE " IS_WANTED,
                    "");
}
