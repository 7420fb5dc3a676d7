#include "store/sql.h"

void store_save_upload(Store *store, Upload *upload) {
    upload->id = sql_save(store, "uploads", &upload_schema, upload);
}

void store_delete_upload(Store *store, int64_t id) {
    sql_number(store, "DELETE FROM uploads WHERE id = ?", "i", id);
}

Upload *store_upload(Store *store, int64_t id) {
    return sql_row(store, &upload_schema, "SELECT * FROM uploads WHERE id = ?", "i", id);
}

GPtrArray *store_uploads(Store *store, int64_t fault) {
    return sql_rows(store, &upload_schema, "SELECT * FROM uploads WHERE fault = ? ORDER BY id", "i",
                    fault);
}

GPtrArray *store_uploads_in(Store *store, UploadState state) {
    return sql_rows(store, &upload_schema, "SELECT * FROM uploads WHERE state = ? ORDER BY id", "s",
                    upload_state_names[state]);
}

int64_t store_count_uploads(Store *store, int64_t project, UploadState state) {
    return sql_number(store, "SELECT count(*) FROM uploads WHERE state = ? AND project = ?", "si",
                      upload_state_names[state], project);
}

GPtrArray *store_next_uploads(Store *store) {
    return sql_rows(store, &upload_schema,
                    "SELECT * FROM uploads WHERE id IN (SELECT (SELECT id FROM uploads"
                    " WHERE state = 'waiting' AND project = projects.id ORDER BY since)"
                    " FROM projects)",
                    "");
}

int64_t store_upload_time(Store *store, const Upload *upload, int64_t delay) {
    int64_t pause =
        sql_number(store, "SELECT max(due) FROM uploads WHERE state = 'waiting' AND due > 0", "");
    return MAX(upload->since + delay, pause);
}

void store_hasten_uploads(Store *store) {
    sql_number(store, "UPDATE uploads SET due = NULL WHERE due > 0 AND is_told IS NULL", "");
}
