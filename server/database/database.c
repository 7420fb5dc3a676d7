/* Lends connections from two pools, and runs transactions and named statements on them. */
#include "database/driver.h"

#include <sys/file.h>

#define SQLITE_FILE "catalog.db"
#define SQLITE_LOCK "catalog.lock"

enum {
    CONNECTIONS = 8
};

struct Sql {
    Database *database;
    void *connection; /* made on first use */
    SqlMode mode;
    GAsyncQueue *pool;
    GError *failure;
};

struct Database {
    const Driver *driver;
    char *address;
    GHashTable *statements;
    GAsyncQueue *readers; /* of idle Sql */
    GAsyncQueue *writers;
    /* Two SQLite connections that write and checkpoint at once can do damage, so a process has one
     * that writes, and processes take turns by this lock. -1 with PostgreSQL. */
    int lock;
};

static void sql_free(void *pointer) {
    Sql *sql = pointer;
    g_clear_pointer(&sql->connection, sql->database->driver->disconnect);
    g_free(sql);
}

static GAsyncQueue *pool_new(Database *database, int size) {
    GAsyncQueue *pool = g_async_queue_new_full(sql_free);
    for (int i = 0; i < size; i++)
        g_async_queue_push(pool,
                           g_memdup2(&(Sql){.database = database, .pool = pool}, sizeof(Sql)));
    return pool;
}

static const char *statement(const Sql *sql, const char *name) {
    const char *text = g_hash_table_lookup(sql->database->statements, name);
    g_assert(text);
    return text;
}

void sql_script(Sql *sql, const char *name) {
    if (!sql->failure)
        sql->database->driver->script(sql->connection, statement(sql, name), &sql->failure);
}

static void make_ready(Sql *sql) {
    const Driver *driver = sql->database->driver;
    if (sql->connection && driver->is_ready(sql->connection))
        return;
    g_clear_pointer(&sql->connection, driver->disconnect);
    sql->connection = driver->connect(sql->database->address, &sql->failure);
    sql_script(sql, "settings");
    if (sql->failure)
        g_clear_pointer(&sql->connection, driver->disconnect);
}

static bool holds_lock(const Sql *sql) {
    return sql->mode >= SQL_WRITE && sql->database->lock >= 0;
}

static bool is_transaction(const Sql *sql) {
    return sql->mode == SQL_SNAPSHOT || sql->mode == SQL_WRITE;
}

Sql *sql_begin(Database *database, SqlMode mode) {
    Sql *sql = g_async_queue_pop(mode >= SQL_WRITE ? database->writers : database->readers);
    sql->mode = mode;
    if (holds_lock(sql) && TEMP_FAILURE_RETRY(flock(database->lock, LOCK_EX)) < 0)
        error_set(&sql->failure, AFID_ERROR_FAILED, errno, "cannot lock the database");
    make_ready(sql);
    if (is_transaction(sql))
        sql_script(sql, mode == SQL_WRITE ? "begin_write" : "begin_snapshot");
    return sql;
}

bool sql_end(Sql *sql, GError **error) {
    if (is_transaction(sql))
        sql_script(sql, "commit");
    if (is_transaction(sql) && sql->failure && sql->connection)
        sql->database->driver->script(sql->connection, statement(sql, "rollback"), NULL);
    if (holds_lock(sql))
        flock(sql->database->lock, LOCK_UN);
    g_autoptr(GError) failure = g_steal_pointer(&sql->failure);
    g_async_queue_push_front(sql->pool, sql);
    return !failure || FAIL(error, "the database cannot be used: %s", failure->message);
}

void sql_cancel(Sql *sql) {
    error_set(&sql->failure, AFID_ERROR_FAILED, 0, "cancelled");
    sql_end(sql, NULL);
}

bool sql_has_failed(const Sql *sql) {
    return sql->failure != NULL;
}

json_t *sql_all(Sql *sql, const char *name, json_t *values) {
    json_t *rows = json_array();
    if (!sql->failure && !sql->database->driver->query(sql->connection, statement(sql, name),
                                                       values, rows, &sql->failure))
        json_array_clear(rows);
    json_decref(values);
    return rows;
}

json_t *sql_first(Sql *sql, const char *name, json_t *values) {
    g_autoptr(json_t) rows = sql_all(sql, name, values);
    return json_incref(json_array_get(rows, 0));
}

bool sql_run(Sql *sql, const char *name, json_t *values) {
    g_autoptr(json_t) row = sql_first(sql, name, values);
    return row != NULL;
}

json_t *database_ask(Database *database, SqlMode mode, const char *name, json_t *values,
                     GError **error) {
    Sql *sql = sql_begin(database, mode);
    g_autoptr(json_t) rows = sql_all(sql, name, values);
    return sql_end(sql, error) ? g_steal_pointer(&rows) : NULL;
}

bool database_upkeep(Database *database, const char *name, GError **error) {
    Sql *sql = sql_begin(database, SQL_UPKEEP);
    sql_script(sql, name);
    return sql_end(sql, error);
}

bool database_is_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, SQLITE_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

int64_t database_size_in(const char *folder) {
    g_autofree char *path = g_build_filename(folder, SQLITE_FILE, NULL);
    return stamp_of_path(AT_FDCWD, path, 0).size;
}

Database *database_open(const char *folder, const char *url, GError **error) {
    if (url && !g_str_has_prefix(url, "postgresql://") && !g_str_has_prefix(url, "postgres://"))
        return FAIL_WITH(NULL, error, "the database's URL must start with postgresql://");
    g_autofree char *lock = g_build_filename(folder, SQLITE_LOCK, NULL);
    g_autoptr(Database) database = g_new0(Database, 1);
    database->driver = url ? &postgres_driver : &sqlite_driver;
    database->address = url ? g_strdup(url) : g_build_filename(folder, SQLITE_FILE, NULL);
    database->statements = statements_load(database->driver->dialect);
    database->readers = pool_new(database, CONNECTIONS);
    database->writers = pool_new(database, url ? CONNECTIONS / 2 : 1);
    database->lock = url ? -1 : open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool is_open = url || database->lock >= 0 || FAIL_ERRNO(error, "cannot write %s", lock);
    return is_open ? g_steal_pointer(&database) : NULL;
}

void database_close(Database *database) {
    g_async_queue_unref(database->readers);
    g_async_queue_unref(database->writers);
    g_hash_table_unref(database->statements);
    fd_clear(&database->lock);
    g_free(database->address);
    g_free(database);
}
