/* Queries of the uploads to a server: those that wait, and those that were sent. */
#include "store/sql.h"

bool store_save_upload(Store *store, Upload *upload, GError **error) {
    return sql_save(store, "uploads", &upload_schema, upload, &upload->id, error);
}

bool store_delete_upload(Store *store, int64_t id, GError **error) {
    return sql_run(store, error, "DELETE FROM uploads WHERE id = ?", "i", id);
}

Upload *store_upload(Store *store, int64_t id, GError **error) {
    return sql_row(store, error, &upload_schema, "SELECT * FROM uploads WHERE id = ?", "i", id);
}

GPtrArray *store_uploads(Store *store, int64_t fault, GError **error) {
    return sql_rows(store, error, &upload_schema,
                    "SELECT * FROM uploads WHERE fault = ? ORDER BY id", "i", fault);
}

GPtrArray *store_uploads_in(Store *store, UploadState state, GError **error) {
    return sql_rows(store, error, &upload_schema,
                    "SELECT * FROM uploads WHERE state = ? ORDER BY id", "s",
                    upload_state_names[state]);
}

int64_t store_count_uploads(Store *store, int64_t project, UploadState state, GError **error) {
    return sql_number(store, error, "SELECT count(*) FROM uploads WHERE state = ? AND project = ?",
                      "si", upload_state_names[state], project);
}

GPtrArray *store_next_uploads(Store *store, GError **error) {
    return sql_rows(store, error, &upload_schema,
                    "SELECT * FROM uploads WHERE id IN (SELECT (SELECT id FROM uploads"
                    " WHERE state = 'waiting' AND project = projects.id ORDER BY since)"
                    " FROM projects)",
                    "");
}

int64_t store_upload_time(Store *store, const Upload *upload, int64_t delay, GError **error) {
    int64_t pause = sql_number(
        store, error, "SELECT max(due) FROM uploads WHERE state = 'waiting' AND due > 0", "");
    return MAX(upload->since + delay, pause);
}

bool store_end_upload_backoff(Store *store, GError **error) {
    return sql_run(store, error, "UPDATE uploads SET due = NULL WHERE due > 0 AND is_told IS NULL",
                   "");
}
