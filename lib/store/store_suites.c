/* Queries of suites, of the cases that share one, and of its results (see CaseRow.suite). */
#include "store/sql.h"

Case *suite_brief_body(const Case *body) {
    Case *brief = case_new();
    brief->version = body->version;
    brief->program = g_strdup(body->program);
    strings_add_all(brief->argv, body->argv);
    brief->cwd = g_strdup(body->cwd);
    brief->failure = record_copy(&failure_schema, body->failure);
    return brief;
}

CaseRow *suite_fill_in(Store *store, CaseRow *row, GError **error) {
    g_autoptr(CaseRow) suite = row && row->suite && row->body
                                   ? sql_row(store, error, &case_row_schema,
                                             "SELECT * FROM cases WHERE id = ?", "i", row->suite)
                                   : NULL;
    if (!suite || !suite->body)
        return row;
    failure_free(suite->body->failure);
    suite->body->failure = g_steal_pointer(&row->body->failure);
    case_free(row->body);
    row->body = g_steal_pointer(&suite->body);
    strings_add_all(row->places, suite->places);
    row->judged_build = suite->judged_build;
    row->command = suite->command;
    return row;
}

int64_t store_newest_suite(Store *store, int64_t project, const char *command_key, GError **error) {
    return sql_number(
        store, error,
        "SELECT max(id) FROM cases WHERE project = ? AND run_key = ? AND status = 'suite'", "is",
        project, command_key);
}

GPtrArray *store_suite_members(Store *store, int64_t suite, GError **error) {
    return sql_rows(store, error, &case_row_schema,
                    "SELECT * FROM cases WHERE suite = ? AND status = 'confirmed' ORDER BY id", "i",
                    suite);
}

GPtrArray *store_members_of_older_suites(Store *store, const CaseRow *suite, GError **error) {
    return sql_rows(store, error, &case_row_schema,
                    "SELECT * FROM cases WHERE status = 'confirmed' AND suite IN"
                    " (SELECT id FROM cases WHERE project = ? AND run_key = ? AND id <> ?)",
                    "isi", suite->project, suite->run_key, suite->id);
}

CaseRow *store_member_with_key(Store *store, int64_t fault, const char *key, GError **error) {
    return sql_row(store, error, &case_row_schema,
                   "SELECT * FROM cases WHERE fault = ? AND key = ? AND suite > 0", "is", fault,
                   key);
}

GPtrArray *store_faults_with_key(Store *store, int64_t project, const char *key, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT faults.* FROM cases JOIN faults ON faults.id = fault WHERE"
                    " cases.project = ? AND key = ? AND status = 'confirmed' AND suite IS NULL",
                    "is", project, key);
}

#define NAMES_AS_OF                                                                                \
    "SELECT names FROM test_results WHERE test = ?1 AND build <= ?2 ORDER BY build DESC LIMIT 1"

/* A row is added only if the results differ from those before. */
bool store_save_test_names(Store *store, int64_t suite, int64_t build, const TestNames *names,
                           GError **error) {
    g_autofree char *text = record_to_text(&test_names_schema, names);
    return sql_run(store, error,
                   "INSERT OR REPLACE INTO test_results SELECT ?1, ?2, ?3"
                   " WHERE ?3 IS NOT (" NAMES_AS_OF ")",
                   "iir", suite, build, text);
}

TestNames *store_test_names(Store *store, int64_t suite, int64_t build, GError **error) {
    g_autoptr(GPtrArray) texts = sql_texts(store, error, NAMES_AS_OF, "ii", suite, build);
    return texts->len > 0 ? record_from_text(&test_names_schema, texts->pdata[0], error)
                          : test_names_new();
}
