/* Brings a database of an older format version up to the present one.
 *
 * migrations/N.sql turns version N - 1 into version N, and a database without tables has version 0.
 * So a new database is made by the same steps that upgrade an old one. To change the schema, add
 * the next file, embed it in server/CMakeLists.txt, list it in statements.c and raise
 * DATABASE_VERSION.
 *
 * A step first copies each table that it changes. Add such a copy to `drop_old_copies` in
 * common.sql, which runs whenever a fault or a participant is deleted, so that nothing erased lives
 * on in it. */
#include "database/database.h"

static int64_t read_version(Sql *sql) {
    g_autoptr(json_t) row =
        sql_run(sql, "has_format", NULL) ? sql_first(sql, "get_format", NULL) : NULL;
    return field_number(row, "version");
}

/* A step that fails is rolled back when the caller closes the database. */
static void run_step(Sql *sql, int64_t version) {
    g_debug("the database is brought to format version %" PRId64, version);
    g_autofree char *step = g_strdup_printf("to_version_%" PRId64, version);
    sql_script(sql, "begin_write");
    sql_script(sql, step);
    sql_script(sql, "clear_format");
    sql_run(sql, "set_format", json_pack("{sI}", "version", (json_int_t)version));
    sql_script(sql, "commit");
}

bool database_migrate(Database *database, GError **error) {
    Sql *sql = sql_begin(database, SQL_UPKEEP);
    sql_script(sql, "begin_setup");
    int64_t version = read_version(sql);
    if (version == 0)
        sql_script(sql, "prepare_storage");
    for (int64_t reached = MAX(version, 0); reached < DATABASE_VERSION; reached++)
        run_step(sql, reached + 1);
    if (version == 0)
        sql_script(sql, "drop_old_copies");
    sql_script(sql, "end_setup");
    if (!sql_end(sql, error))
        return false;
    if (version > DATABASE_VERSION)
        error_set(error, AFID_ERROR_NEWER, 0,
                  "the database has the newer format version %" PRId64
                  ", and this afid-server reads up to %d; upgrade afid-server",
                  version, DATABASE_VERSION);
    return version <= DATABASE_VERSION;
}
