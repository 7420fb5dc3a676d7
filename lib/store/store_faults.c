/* Queries of faults, their cases, and the verdicts and proofs of those cases. */
#include "store/sql.h"

#include "lang/lang.h"

#define RESULT_COLUMNS "test, build, result, resolution, stale, retry, detail, flags, settled"
#define OF_FAULT                                                                                   \
    " FROM cases JOIN verdicts ON test = cases.id WHERE fault = ? AND origin IS NULL ORDER BY "    \
    "build, test"
#define CASE_ORDER " ORDER BY origin IS NULL, size, id"
#define UNUSED_SUITES                                                                              \
    "SELECT id FROM cases WHERE status = 'suite' AND NOT EXISTS"                                   \
    " (SELECT 1 FROM cases AS member WHERE member.suite = cases.id)"
#define UNPROVEN                                                                                   \
    "FROM faults WHERE awaits_proof = 1 AND state <> 'dismissed' AND " SQL_IS_NOT_POSTPONED("id")
#define CASE_COMMAND                                                                               \
    "ifnull((SELECT command FROM cases AS shared WHERE shared.id = cases.suite), command) AS "     \
    "command"
#define IS_OPEN "state IN ('open', 'regressed')"

/* The table `fixes` repeats the fixed builds of each fault's `triples`, so that the faults that one
 * build fixed can be looked up. */
bool store_save_fault(Store *store, Fault *fault, GError **error) {
    fault->kind = fault->failure->kind;
    string_replace(&fault->summary, failure_summary(fault->failure, fault->program));
    fault->resolution = fault_triple(fault) ? fault_triple(fault)->resolution
                        : fault->mined      ? fault->mined->resolution
                                            : RESOLUTION_NONE;
    sql_save(store, "faults", &fault_schema, fault, &fault->id, error);
    sql_run(store, error, "DELETE FROM fixes WHERE fault = ?", "i", fault->id);
    FOR_EACH (const Triple, triple, fault->triples)
        if (fault->number && resolution_is_fix(triple->resolution))
            sql_run(store, error, "INSERT OR IGNORE INTO fixes VALUES (?, ?, ?)", "iii",
                    triple->fixed, fault->number, fault->id);
    return !*error;
}

bool store_delete_fault(Store *store, int64_t id, GError **error) {
    sql_run(store, error, "DELETE FROM fixes WHERE fault = ?", "i", id);
    return sql_run(store, error, "DELETE FROM faults WHERE id = ?", "i", id);
}

Fault *store_fault(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &fault_schema, "SELECT * FROM faults WHERE id = ?", "i", id);
}

Fault *store_fault_of_case(Store *store, int64_t case_id, GError **error) {
    return sql_row(store, error, &fault_schema,
                   "SELECT * FROM faults WHERE id = (SELECT fault FROM cases WHERE id = ?)", "i",
                   case_id);
}

Fault *store_fault_numbered(Store *store, int64_t project, int64_t number, GError **error) {
    return sql_row(store, error, &fault_schema,
                   "SELECT * FROM faults WHERE project = ?1 AND number > 0 AND ?2 IN (0, number)"
                   " ORDER BY number DESC",
                   "ii", project, number);
}

Fault *store_fault_with_signature(Store *store, int64_t project, const char *signature,
                                  GError **error) {
    return sql_row(store, error, &fault_schema,
                   "SELECT * FROM faults WHERE project = ? AND signature = ?", "is", project,
                   signature);
}

GPtrArray *store_faults(Store *store, int64_t project, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT id, number, state, summary, occurrences, resolution, obsolete, mined"
                    " FROM faults WHERE project = ? AND number > 0 ORDER BY number",
                    "i", project);
}

GPtrArray *store_fixed_faults(Store *store, int64_t project, int64_t most, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT * FROM faults WHERE project = ? AND state = 'fixed' AND mined IS NULL"
                    " ORDER BY last_seen DESC LIMIT ?",
                    "ii", project, most);
}

GPtrArray *store_faults_mined_from(Store *store, int64_t project, const char *commit,
                                   GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT id, number FROM faults WHERE project = ? AND commit_id = ?"
                    " AND mined IS NOT NULL ORDER BY number",
                    "is", project, commit);
}

GPtrArray *store_faults_fixed_by(Store *store, int64_t build, int64_t most, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT fault AS id, number FROM fixes WHERE build = ? ORDER BY number LIMIT ?",
                    "ii", build, most);
}

GPtrArray *store_unnumbered_faults(Store *store, GError **error) {
    return sql_rows(
        store, error, &fault_schema,
        "SELECT * FROM faults WHERE number IS NULL AND id NOT IN (SELECT fault FROM cases"
        " WHERE status <> 'confirmed' AND run IN"
        " (SELECT run FROM queue CROSS JOIN cases ON id = test WHERE build = 0 AND tentative = 1)) "
        " AND id NOT IN (SELECT fault FROM queue CROSS JOIN cases ON id = test WHERE build = 0 AND "
        "follows > 0)"
        " ORDER BY id",
        "");
}

Fault *store_unproven_fault(Store *store, GError **error) {
    /* The faults that one build has fixed come in a row, since they share builds and replays. */
    return sql_row(store, error, &fault_schema,
                   "SELECT * " UNPROVEN
                   " ORDER BY (SELECT max(build) FROM fixes WHERE fault = faults.id), id LIMIT 1",
                   "");
}

GPtrArray *store_faults_with_revoked_upload(Store *store, int64_t project, GError **error) {
    return sql_rows(
        store, error, &fault_schema,
        "SELECT DISTINCT number FROM uploads JOIN faults ON faults.id = fault JOIN proofs"
        " ON (test, buggy, fixed) = (triple ->> 'test', triple ->> 'buggy', triple ->> "
        "'fixed') WHERE uploads.project = ? AND uploads.state = 'sent'"
        " AND status = 'revoked' ORDER BY number",
        "i", project);
}

int64_t store_count_unproven(Store *store, GError **error) {
    return sql_number(store, error, "SELECT count(*) " UNPROVEN, "");
}

bool store_has_open_fault(Store *store, GError **error) {
    return sql_number(store, error, "SELECT 1 FROM faults WHERE " IS_OPEN " LIMIT 1", "");
}

GPtrArray *store_open_commands(Store *store, GError **error) {
    return sql_rows(store, error, &case_row_schema,
                    "SELECT DISTINCT fault, " CASE_COMMAND " FROM cases"
                    " WHERE fault IN (SELECT id FROM faults WHERE " IS_OPEN ") ORDER BY fault",
                    "");
}

bool store_save_case(Store *store, CaseRow *row, GError **error) {
    g_autoptr(Case) brief = row->suite ? suite_brief_body(row->body) : NULL;
    g_autoptr(GPtrArray) no_places = strings_new();
    CaseRow stored = *row;
    if (brief) {
        stored.body = brief;
        stored.places = no_places;
    }
    sql_save(store, "cases", &case_row_schema, &stored, &row->id, error);
    return queue_note_case(store, row->id, error);
}

bool store_delete_case(Store *store, int64_t id, GError **error) {
    sql_run(store, error, "DELETE FROM verdicts WHERE test = ?", "i", id);
    sql_run(store, error, "DELETE FROM proofs WHERE test = ?", "i", id);
    sql_run(store, error, "DELETE FROM test_results WHERE test = ?", "i", id);
    sql_run(store, error, "DELETE FROM cases WHERE id = ?", "i", id);
    return queue_note_case(store, id, error);
}

bool store_delete_unused_suites(Store *store, GError **error) {
    g_autoptr(GPtrArray) suites = sql_rows(store, error, &case_row_schema, UNUSED_SUITES, "");
    FOR_EACH (const CaseRow, suite, suites)
        store_delete_case(store, suite->id, error);
    return !*error;
}

CaseRow *store_case(Store *store, int64_t id, GError **error) {
    return suite_fill_in(
        store, sql_row(store, error, &case_row_schema, "SELECT * FROM cases WHERE id = ?", "i", id),
        error);
}

static GPtrArray *fill_in_all(Store *store, GPtrArray *rows, GError **error) {
    FOR_EACH (CaseRow, row, rows)
        suite_fill_in(store, row, error);
    return rows;
}

CaseRow *store_case_of_run_key(Store *store, int64_t project, const char *run_key, GError **error) {
    return sql_row(store, error, &case_row_schema,
                   "SELECT * FROM cases WHERE project = ? AND run_key = ? AND status NOT IN "
                   "('reserve', 'suite')",
                   "is", project, run_key);
}

GPtrArray *store_cases(Store *store, int64_t fault, GError **error) {
    return fill_in_all(store,
                       sql_rows(store, error, &case_row_schema,
                                "SELECT * FROM cases WHERE fault = ?" CASE_ORDER, "i", fault),
                       error);
}

/* The ids of the builds that have the same sources as build ?1. */
#define SAME_REVISION                                                                              \
    "(SELECT same.id FROM builds AS one JOIN builds AS same USING (project, revision) WHERE "      \
    "one.id = ?1)"

GPtrArray *store_other_cases_found_on(Store *store, const CaseRow *row, int64_t build,
                                      GError **error) {
    return fill_in_all(store,
                       sql_rows(store, error, &case_row_schema,
                                "SELECT * FROM cases WHERE found_build IN " SAME_REVISION
                                " AND status = 'confirmed' AND origin IS NULL AND fault <> ?2"
                                " AND (suite IS NULL OR suite IS NOT ?3) ORDER BY id LIMIT 16",
                                "iii", build, row->fault, row->suite),
                       error);
}

GPtrArray *store_own_cases(Store *store, int64_t fault, GError **error) {
    return fill_in_all(store,
                       sql_rows(store, error, &case_row_schema,
                                "SELECT * FROM cases WHERE fault = ? AND origin IS NULL" CASE_ORDER,
                                "i", fault),
                       error);
}

GPtrArray *store_case_heads(Store *store, int64_t fault, GError **error) {
    return sql_rows(store, error, &case_row_schema,
                    "SELECT id, project, status, key, found_build, judged_build, run, origin, "
                    "steadiness, places, suite, " CASE_COMMAND
                    " FROM cases WHERE fault = ?" CASE_ORDER,
                    "i", fault);
}

GPtrArray *store_cases_of_run(Store *store, const char *run, GError **error) {
    return sql_rows(store, error, &case_row_schema, "SELECT * FROM cases WHERE run = ? ORDER BY id",
                    "s", run);
}

GPtrArray *store_project_cases(Store *store, int64_t project, GError **error) {
    return sql_rows(store, error, &case_row_schema, "SELECT * FROM cases WHERE project = ?", "i",
                    project);
}

bool store_note_command(Store *store, const char *run, int64_t command, GError **error) {
    return sql_run(store, error, "UPDATE cases SET command = ? WHERE run = ?", "is", command, run);
}

bool store_save_verdict(Store *store, const Verdict *verdict, GError **error) {
    return sql_save(store, "verdicts", &verdict_schema, verdict, NULL, error);
}

Verdict *store_undecided_verdict(Store *store, GError **error) {
    return sql_row(store, error, &verdict_schema,
                   "SELECT test, build FROM verdicts CROSS JOIN cases ON cases.id = test"
                   " CROSS JOIN faults ON faults.id = fault"
                   " WHERE verdicts.resolution = 'undecided' AND NOT ifnull(stale, 0)"
                   " AND state <> 'dismissed' AND " SQL_IS_NOT_POSTPONED("fault") " ORDER BY build",
                   "");
}

GPtrArray *store_case_verdicts(Store *store, int64_t case_id, GError **error) {
    return sql_rows(store, error, &verdict_schema,
                    "SELECT * FROM verdicts WHERE test = ? ORDER BY build", "i", case_id);
}

GPtrArray *store_case_results(Store *store, int64_t case_id, GError **error) {
    return sql_rows(store, error, &verdict_schema,
                    "SELECT " RESULT_COLUMNS " FROM verdicts WHERE test = ? ORDER BY build", "i",
                    case_id);
}

GPtrArray *store_fault_verdicts(Store *store, int64_t fault, GError **error) {
    return sql_rows(store, error, &verdict_schema, "SELECT code, " RESULT_COLUMNS OF_FAULT, "i",
                    fault);
}

GPtrArray *store_fault_results(Store *store, int64_t fault, GError **error) {
    return sql_rows(store, error, &verdict_schema, "SELECT " RESULT_COLUMNS OF_FAULT, "i", fault);
}

Verdict *store_verdict_on(Store *store, int64_t case_id, int64_t build, GError **error) {
    return sql_row(store, error, &verdict_schema,
                   "SELECT * FROM verdicts WHERE test = ? AND build = ?", "ii", case_id, build);
}

Verdict *store_verdict_before(Store *store, int64_t case_id, int64_t build, GError **error) {
    return sql_row(store, error, &verdict_schema,
                   "SELECT * FROM verdicts WHERE test = ? AND build < ? ORDER BY build DESC", "ii",
                   case_id, build);
}

bool store_save_proof(Store *store, const Proof *proof, GError **error) {
    return sql_save(store, "proofs", &proof_schema, proof, NULL, error);
}

GPtrArray *store_faults_verified_on(Store *store, int64_t build, int64_t suite, GError **error) {
    return sql_rows(store, error, &fault_schema,
                    "SELECT faults.id FROM fixes JOIN faults ON faults.id = fixes.fault"
                    " JOIN cases ON cases.id = triple_test JOIN proofs ON test = triple_test"
                    " AND buggy = triple_buggy AND fixed = triple_fixed AND fixed = fixes.build"
                    " WHERE fixes.build IN " SAME_REVISION " AND proofs.status = 'verified'"
                    " AND evidence IS NOT NULL AND (suite IS NULL OR suite IS NOT ?2)",
                    "ii", build, suite);
}

bool store_delete_proof(Store *store, const Triple *triple, GError **error) {
    return sql_run(store, error, "DELETE FROM proofs WHERE test = ? AND buggy = ? AND fixed = ?",
                   "iii", triple->case_id, triple->buggy, triple->fixed);
}

Proof *store_proof(Store *store, const Triple *triple, GError **error) {
    return sql_row(store, error, &proof_schema,
                   "SELECT * FROM proofs WHERE test = ? AND buggy = ? AND fixed = ?", "iii",
                   triple->case_id, triple->buggy, triple->fixed);
}
