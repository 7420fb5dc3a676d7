/* Faults, their cases, and the verdicts on those. */
#include "sql.h"

#define CASE_HEAD "id, fault, project, status, judged_build, places"
#define NEXT_BUILD                                                                                 \
    "(SELECT min(build) FROM json_each(cases.places) JOIN artifacts ON place = value"              \
    " WHERE artifacts.project = cases.project AND runnable = 1 AND build > judged_build)"

void store_save_fault(Store *store, Fault *fault) {
    fault->id = sql_save(store, "faults", &fault_schema, fault);
}

void store_delete_fault(Store *store, int64_t id) {
    sql_number(store, "DELETE FROM faults WHERE id = ?", "i", id);
}

Fault *store_fault(Store *store, int64_t id) {
    return sql_row(store, &fault_schema, "SELECT * FROM faults WHERE id = ?", "i", id);
}

Fault *store_fault_numbered(Store *store, int64_t project, int64_t number) {
    return sql_row(store, &fault_schema,
                   "SELECT * FROM faults WHERE project = ?1 AND number > 0 AND ?2 IN (0, number)"
                   " ORDER BY number DESC",
                   "ii", project, number);
}

Fault *store_fault_signed(Store *store, int64_t project, const char *signature) {
    return sql_row(store, &fault_schema, "SELECT * FROM faults WHERE project = ? AND signature = ?",
                   "is", project, signature);
}

GPtrArray *store_faults(Store *store, int64_t project) {
    return sql_rows(store, &fault_schema,
                    "SELECT * FROM faults WHERE project = ? AND number > 0 ORDER BY number", "i",
                    project);
}

GPtrArray *store_unnumbered_faults(Store *store) {
    return sql_rows(
        store, &fault_schema,
        "SELECT * FROM faults WHERE number IS NULL AND id NOT IN (SELECT fault FROM cases"
        " WHERE status <> 'confirmed' AND run IN"
        " (SELECT run FROM cases WHERE status = 'pending' AND tentative = 1)) ORDER BY id",
        "");
}

void store_save_case(Store *store, CaseRow *row) {
    row->id = sql_save(store, "cases", &case_row_schema, row);
}

void store_delete_case(Store *store, int64_t id) {
    sql_number(store, "DELETE FROM verdicts WHERE test = ?", "i", id);
    sql_number(store, "DELETE FROM cases WHERE id = ?", "i", id);
}

CaseRow *store_case(Store *store, int64_t id) {
    return sql_row(store, &case_row_schema, "SELECT * FROM cases WHERE id = ?", "i", id);
}

CaseRow *store_case_of_run_key(Store *store, int64_t project, const char *run_key) {
    return sql_row(store, &case_row_schema,
                   "SELECT * FROM cases WHERE project = ? AND run_key = ? AND status <> 'reserve'",
                   "is", project, run_key);
}

GPtrArray *store_cases(Store *store, int64_t fault) {
    return sql_rows(store, &case_row_schema,
                    "SELECT * FROM cases WHERE fault = ? ORDER BY size, id", "i", fault);
}

GPtrArray *store_cases_of_run(Store *store, const char *run) {
    return sql_rows(store, &case_row_schema, "SELECT * FROM cases WHERE run = ? ORDER BY id", "s",
                    run);
}

GPtrArray *store_waiting_cases(Store *store) {
    return sql_rows(store, &case_row_schema,
                    "SELECT " CASE_HEAD " FROM cases WHERE status = 'pending'"
                    " OR (status = 'confirmed' AND " NEXT_BUILD ")"
                    " ORDER BY status <> 'pending', iif(status = 'pending', 0, judged_build), id",
                    "");
}

GPtrArray *store_confirmed_cases(Store *store) {
    return sql_rows(store, &case_row_schema,
                    "SELECT " CASE_HEAD " FROM cases WHERE status = 'confirmed'", "");
}

int64_t store_next_build(Store *store, int64_t test) {
    return sql_number(store, "SELECT " NEXT_BUILD " FROM cases WHERE id = ?", "i", test);
}

void store_save_verdict(Store *store, const Verdict *verdict) {
    sql_save(store, "verdicts", &verdict_schema, verdict);
}

GPtrArray *store_case_verdicts(Store *store, int64_t test) {
    return sql_rows(store, &verdict_schema, "SELECT * FROM verdicts WHERE test = ? ORDER BY build",
                    "i", test);
}

GPtrArray *store_fault_verdicts(Store *store, int64_t fault) {
    return sql_rows(store, &verdict_schema,
                    "SELECT verdicts.* FROM cases JOIN verdicts ON test = cases.id WHERE fault = ?"
                    " ORDER BY build, test",
                    "i", fault);
}

GPtrArray *store_retries(Store *store) {
    return sql_rows(store, &verdict_schema,
                    "SELECT verdicts.* FROM verdicts JOIN cases ON test = cases.id"
                    " WHERE retry = 1 AND build = judged_build",
                    "");
}
