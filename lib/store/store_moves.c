/* Rewrites the paths in the rows of a project whose folder has moved. */
#include "store/sql.h"

enum {
    ROWS_AT_A_TIME = 1000
};

#define PAGE " AND id > ?2 ORDER BY id LIMIT ?3"
#define MOVED_PATH "path = ?2 || substr(path, length(?1) + 1) WHERE " SQL_IS_BELOW("path", 1)

bool store_move_builds(Store *store, int64_t project, const char *from, const char *to,
                       TextVisit visit, void *context, GError **error) {
    static const struct {
        const char *name;
        const Schema *schema;
        const char *query;
    } tables[] = {
        {"builds", &build_row_schema, "SELECT * FROM builds WHERE project = ?1" PAGE},
        {"artifacts", &artifact_schema,
         "SELECT * FROM artifacts NOT INDEXED WHERE project = ?1" PAGE},
        {"calls", &call_row_schema,
         "SELECT * FROM calls WHERE build IN (SELECT id FROM builds WHERE project = ?1)" PAGE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (int64_t last = 0, count = 1; count > 0;) {
            g_autoptr(GPtrArray) rows = sql_rows(store, error, tables[i].schema, tables[i].query,
                                                 "iii", project, last, (int64_t)ROWS_AT_A_TIME);
            count = rows->len;
            FOR_EACH (void, row, rows) {
                record_each_text(tables[i].schema, row, visit, context);
                sql_save(store, tables[i].name, tables[i].schema, row, &last, error);
            }
        }
    sql_run(store, error,
            "UPDATE edges SET " MOVED_PATH
            " AND artifact IN (SELECT id FROM artifacts WHERE project = ?3)",
            "ssi", from, to, project);
    return sql_run(store, error, "UPDATE OR REPLACE generated SET " MOVED_PATH, "ss", from, to);
}
