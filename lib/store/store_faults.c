/* Faults, their cases, and the verdicts on those. */
#include "sql.h"

#define CASE_HEAD "id, fault, project, status, judged_build, places"
#define IS_WANTED "(SELECT state FROM faults WHERE faults.id = fault) <> 'dismissed'"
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

GPtrArray *store_faults_fixed_by(Store *store, int64_t build, const Fault *fault) {
    return sql_rows(
        store, &fault_schema,
        "SELECT * FROM faults WHERE ?1 > 0 AND project = ?2 AND id <> ?3 AND EXISTS"
        " (SELECT 1 FROM json_each(triples) WHERE json_extract(value, '$.fixed') = ?1"
        " AND json_extract(value, '$.resolution') IN ('fixed', 'handled')) ORDER BY number",
        "iii", build, fault->project, fault->id);
}

GPtrArray *store_unproven_faults(Store *store) {
    return sql_rows(
        store, &fault_schema,
        "SELECT * FROM faults WHERE awaits_proof = 1 AND state <> 'dismissed' ORDER BY id", "");
}

GPtrArray *store_faults_that_may_be_obsolete(Store *store) {
    return sql_rows(store, &fault_schema,
                    "SELECT * FROM faults WHERE state IN ('open', 'regressed')"
                    " AND json_extract(failure, '$.kind') IN ('exit', 'output')",
                    "");
}

void store_save_case(Store *store, CaseRow *row) {
    row->id = sql_save(store, "cases", &case_row_schema, row);
}

void store_delete_case(Store *store, int64_t id) {
    sql_number(store, "DELETE FROM verdicts WHERE test = ?", "i", id);
    sql_number(store, "DELETE FROM proofs WHERE test = ?", "i", id);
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

void store_note_command(Store *store, const char *run, int64_t command) {
    sql_number(store, "UPDATE cases SET command = ? WHERE run = ?", "is", command, run);
}

GPtrArray *store_waiting_cases(Store *store) {
    return sql_rows(store, &case_row_schema,
                    "SELECT " CASE_HEAD " FROM cases WHERE status = 'pending'"
                    " OR (status = 'confirmed' AND " IS_WANTED " AND " NEXT_BUILD ")"
                    " ORDER BY status <> 'pending', iif(status = 'pending', 0, judged_build), id",
                    "");
}

GPtrArray *store_confirmed_cases(Store *store) {
    return sql_rows(store, &case_row_schema,
                    "SELECT " CASE_HEAD " FROM cases WHERE status = 'confirmed' AND " IS_WANTED,
                    "");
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
                    " WHERE retry = 1 AND build = judged_build AND " IS_WANTED,
                    "");
}

void store_save_proof(Store *store, const Proof *proof) {
    sql_save(store, "proofs", &proof_schema, proof);
}

Proof *store_proof(Store *store, const Triple *triple) {
    return sql_row(store, &proof_schema,
                   "SELECT * FROM proofs WHERE test = ? AND buggy = ? AND fixed = ?", "iii",
                   triple->test, triple->buggy, triple->fixed);
}
