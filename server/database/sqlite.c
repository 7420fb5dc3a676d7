/* The Driver for SQLite. */
#include "database/driver.h"

#include <sqlite3.h>
#include <sys/statvfs.h>

extern const char sqlite_sql[];

enum {
    PAGE_SIZE = 4096,
    MAX_LOG = 4 << 20,
    LOG_SHARE_OF_DISK = 32,
};

typedef struct {
    sqlite3 *handle;
    GHashTable *prepared; /* by the address of their text */
} Connection;

static bool succeeds(const Connection *connection, int result, GError **error) {
    return result == SQLITE_OK || result == SQLITE_DONE ||
           FAIL(error, "%s", sqlite3_errmsg(connection->handle));
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static void disconnect(void *pointer) {
    Connection *connection = pointer;
    g_hash_table_unref(connection->prepared);
    sqlite3_close(connection->handle);
    g_free(connection);
}

/* SQLite's memory statistics are switched off, as they take a global lock for each allocation. */
static void start_library(void) {
    static gsize started;
    if (!g_once_init_enter(&started))
        return;
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    g_once_init_leave(&started, 1);
}

/* The write-ahead log is moved into the database at MAX_LOG, or earlier on a small disk. Both have
 * to fit while that happens. */
static int limit_log(sqlite3 *handle, const char *path) {
    struct statvfs disk;
    uint64_t share =
        statvfs(path, &disk) == 0 ? disk.f_blocks * disk.f_frsize / LOG_SHARE_OF_DISK : 0;
    int bytes = share > 0 && share < MAX_LOG ? (int)share : MAX_LOG;
    g_autofree char *pragmas =
        g_strdup_printf("PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d",
                        bytes / PAGE_SIZE, 2 * bytes);
    return sqlite3_exec(handle, pragmas, NULL, NULL, NULL);
}

static void *connect_to(const char *path, GError **error) {
    start_library();
    Connection *connection = g_new0(Connection, 1);
    connection->prepared = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (!succeeds(connection, sqlite3_open_v2(path, &connection->handle, flags, NULL), error) ||
        !succeeds(connection, limit_log(connection->handle, path), error))
        g_clear_pointer(&connection, disconnect);
    return connection;
}

static bool is_ready(void *pointer) {
    const Connection *connection = pointer;
    return sqlite3_get_autocommit(connection->handle);
}

static bool script(void *pointer, const char *text, GError **error) {
    const Connection *connection = pointer;
    return succeeds(connection, sqlite3_exec(connection->handle, text, NULL, NULL, NULL), error);
}

static bool bind_values(sqlite3_stmt *statement, const json_t *values, GError **error) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i) + 1;
        const json_t *value = json_object_get(values, name);
        if (!value)
            return FAIL(error, "a statement lacks its %s", name);
        if (json_is_integer(value))
            sqlite3_bind_int64(statement, i, json_integer_value(value));
        else
            sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_STATIC);
    }
    return true;
}

static json_t *read_row(sqlite3_stmt *statement) {
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        int type = sqlite3_column_type(statement, i);
        json_object_set_new_nocheck(
            row, sqlite3_column_name(statement, i),
            type == SQLITE_NULL ? json_null()
            : type == SQLITE_INTEGER
                ? json_integer(sqlite3_column_int64(statement, i))
                : json_string((const char *)sqlite3_column_text(statement, i)));
    }
    return row;
}

static bool query(void *pointer, const char *text, const json_t *values, json_t *rows,
                  GError **error) {
    Connection *connection = pointer;
    sqlite3_stmt *statement = g_hash_table_lookup(connection->prepared, text);
    if (!statement) {
        if (!succeeds(connection,
                      sqlite3_prepare_v2(connection->handle, text, -1, &statement, NULL), error))
            return false;
        g_hash_table_insert(connection->prepared, (char *)text, statement);
    }
    if (!bind_values(statement, values, error))
        return false;
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW)
        json_array_append_new(rows, read_row(statement));
    bool is_done = succeeds(connection, result, error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return is_done;
}

const Driver sqlite_driver = {sqlite_sql, connect_to, disconnect, is_ready, script, query};
