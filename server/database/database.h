/* SQLite or PostgreSQL behind one interface, for any number of threads and processes.
 *
 * A statement is called by its name in the .sql files of this folder. Its parameters are the
 * members of a JSON object, and its rows are JSON objects. Values are integers, strings or null. */
#pragma once

#include "util/fields.h"

#define DATABASE_VERSION 2

typedef struct Database Database;

/* `url` is postgresql://..., or NULL for SQLite in `folder`. Call database_migrate next. */
Database *database_open(const char *folder, const char *url, GError **error);
/* Makes the tables if there are none, and upgrades those of an older version. A newer version fails
 * with AFID_ERROR_NEWER. Processes that start at the same time take turns. */
bool database_migrate(Database *database, GError **error);
void database_close(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)

/* Whether `folder` has a SQLite database. */
bool database_is_in(const char *folder);
/* Returns the size of that database's file, or 0. */
int64_t database_size_in(const char *folder);

typedef enum {
    SQL_READ,     /* each statement sees the newest state */
    SQL_SNAPSHOT, /* all see the same state */
    SQL_WRITE,    /* all or nothing, and durable once sql_end has succeeded */
    SQL_UPKEEP,   /* writes that cannot be in a transaction */
} SqlMode;

/* One connection, lent until sql_end. After a failure, calls do nothing and give no rows, and
 * sql_end reports the failure. */
typedef struct Sql Sql;
Sql *sql_begin(Database *database, SqlMode mode);
bool sql_end(Sql *sql, GError **error);
/* Like sql_end, but rolls back. */
void sql_cancel(Sql *sql);
bool sql_has_failed(const Sql *sql);

/* These take over `values`, which may be NULL. */
json_t *sql_all(Sql *sql, const char *name, json_t *values);
json_t *sql_first(Sql *sql, const char *name, json_t *values); /* NULL if there is no row */
bool sql_run(Sql *sql, const char *name, json_t *values);      /* whether there was a row */

/* Runs a section that has any number of statements, and no parameters. */
void sql_script(Sql *sql, const char *name);

/* sql_script, outside of a transaction. */
bool database_upkeep(Database *database, const char *name, GError **error);

/* sql_all between sql_begin and sql_end. NULL on failure. */
json_t *database_ask(Database *database, SqlMode mode, const char *name, json_t *values,
                     GError **error);
