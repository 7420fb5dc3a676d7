/* Leases faults to verifiers, and stores their reports. */
#include "repository/repository_parts.h"

char *repository_lease(Repository *repository, const char *verifier, int seconds, GError **error) {
    json_int_t now = seconds_now();
    g_autoptr(json_t) rows = database_ask(
        repository->database, SQL_WRITE, "lease",
        json_pack("{sssIsI}", "verifier", verifier, "now", now, "until", now + seconds), error);
    return g_strdup(field_text(json_array_get(rows, 0), "uid"));
}

bool repository_report(Repository *repository, const char *uid, const Report *report,
                       GError **error) {
    g_autoptr(json_t) values = json_pack(
        "{ss ss ss ss ss sI}", "uid", uid, "verifier", report->verifier, "result", report->result,
        "reason", report->reason, "system", report->system, "created", (json_int_t)seconds_now());
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    g_autoptr(json_t) fault = sql_first(sql, "release", json_incref(values));
    if (fault) {
        json_object_update(values, fault);
        sql_run(sql, "add_verification", json_incref(values));
        sql_run(sql, "recount", json_incref(values));
    }
    return sql_end(sql, error) && fault;
}

json_t *repository_reports(Repository *repository, const json_t *fault, GError **error) {
    return database_ask(repository->database, SQL_READ, "get_verifications",
                        json_pack("{sI}", "id", field_number(fault, "id")), error);
}
