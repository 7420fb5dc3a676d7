/* The inside of the store, for lib/store alone: its connection, and the functions that run SQL and
 * move rows in and out of records (util/record.h). Errors are as in store.h.
 *
 * `types` has a letter for each parameter of the statement:
 *   i  an int64_t
 *   s  a string, which is percent-encoded as stored text is; may be NULL
 *   r  a raw string, which is passed as it is */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

enum {
    SQL_BUSY_TIMEOUT_MS = 30000
};

struct Store {
    sqlite3 *database;
    GHashTable *statements; /* the prepared ones, by their text */
    bool is_corrupt;        /* SQLite has found the file damaged */
    GHashTable *postponed;  /* the set of fault ids given to store_postpone */
    int changes_file;  /* HOME_STORE_CHANGES, open only in the writer of an AFID_HOME; else -1 */
    int rows_at_begin; /* sqlite3_total_changes at store_begin */
};

/* sql.c */

/* Returns a connection even if it fails, for the caller to close. */
Store *sql_connect(const char *path, StoreAccess access, GError **error);

/* A database's files are its name with each of these suffixes. The list ends with NULL. */
extern const char *const sql_file_suffixes[];
/* Removes those that exist. Sets errno. */
bool sql_remove_files(int dir, const char *name);

/* Runs any number of statements that have no parameters. */
bool sql_script(Store *store, const char *sql, GError **error);
/* Runs one statement that gives no rows. */
bool sql_run(Store *store, GError **error, const char *sql, const char *types, ...);

/* Returns the first column of the first row, or 0. */
int64_t sql_number(Store *store, GError **error, const char *sql, const char *types, ...);
/* Returns the first column of each row where it is not NULL, as it is stored. */
GPtrArray *sql_texts(Store *store, GError **error, const char *sql, const char *types, ...);

/* These two fill each field of a record from the column of the same name, if there is one. sql_row
 * returns the first row, or NULL. */
GPtrArray *sql_rows(Store *store, GError **error, const Schema *schema, const char *sql,
                    const char *types, ...);
void *sql_row(Store *store, GError **error, const Schema *schema, const char *sql,
              const char *types, ...);

/* Inserts or replaces a row, and puts its id into *id unless that is NULL. */
bool sql_save(Store *store, const char *table, const Schema *schema, const void *record,
              int64_t *id, GError **error);

/* A condition: the column is the folder in parameter `n`, or a path below it. */
#define SQL_IS_BELOW(column, n) "substr(" column " || '/', 1, length(?" #n ") + 1) = ?" #n " || '/'"
#define SQL_IS_NOT_POSTPONED(fault) "NOT is_postponed(" fault ")"

/* store.c */

typedef enum {
    STORE_MAY_BE_NEW,
    STORE_MUST_EXIST, /* a file that is missing or has no tables fails with AFID_ERROR_DAMAGED */
} StorePresence;

Store *store_open_file(const char *path, StoreAccess access, StorePresence presence,
                       GError **error);

/* migrate.c */

/* Returns the format version, and fails with AFID_ERROR_NEWER if it is too high. */
int64_t migrate_read_version(Store *store, const char *path, GError **error);
/* For the writer: saves a copy of an older store, and then upgrades it. */
bool migrate_in_place(Store *store, int64_t version, GError **error);
/* For a reader: replaces an older *store by an upgraded copy in memory. */
bool migrate_in_memory(Store **store, int64_t version, GError **error);
/* Removes the copy that migrate_in_place has saved, if it is there. */
bool migrate_remove_old_copy(const Store *store, GError **error);

/* store_changes.c */

bool changes_set(Store *store, int64_t count, GError **error);
/* Returns the count in HOME_STORE_CHANGES, or -1 if that file is missing or damaged. */
int64_t changes_read_file(const char *home_path);
/* Opens that file, so that changes_write_file updates it after each commit. */
void changes_open_file(Store *store, const char *home_path);
void changes_write_file(Store *store);

/* store_check.c */

typedef enum {
    DEPTH_STRUCTURE, /* SQLite's integrity check */
    DEPTH_TEXT,      /* that, and that no text has zero bytes in it */
} CheckDepth;

/* Fails with AFID_ERROR_DAMAGED if the store does not pass. */
bool check_file(Store *store, CheckDepth depth, GError **error);
/* Empties each text that has zero bytes in it. */
bool check_clear_damaged_text(Store *store, GError **error);

/* store_suites.c */

/* Returns what a member's own row keeps of its body. */
Case *suite_brief_body(const Case *body);
/* If the row is a member, gives it all that it shares with its suite. Returns `row`, which may be
 * NULL. */
CaseRow *suite_fill_in(Store *store, CaseRow *row, GError **error);

/* store_queue.c: these update the queue after a case or an artifact has been saved or deleted. */

bool queue_note_case(Store *store, int64_t case_id, GError **error);
bool queue_note_artifact(Store *store, const Artifact *artifact, GError **error);
