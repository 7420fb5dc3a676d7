/* Runs SQL for the files of this folder, moving rows in and out of records (record.h).
 *
 * `types` has a letter per parameter: i for int64_t, s for a string, r for one that is not to be
 * encoded. Errors are as in store.h. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

enum {
    SQL_BUSY_TIMEOUT_MS = 30000
};

struct Store {
    sqlite3 *database;
    GHashTable *statements;
    GError *failure;
    bool is_corrupt;       /* SQLite has found its file damaged */
    GHashTable *postponed; /* store_postpone */
    int changes_file;      /* of the writer of an AFID_HOME: HOME_STORE_CHANGES; else -1 */
    int rows_at_begin;     /* sqlite3_total_changes */
};

typedef enum {
    STORE_MAY_BE_NEW,
    STORE_MUST_EXIST, /* a file that is missing or has no tables fails with AFID_ERROR_DAMAGED */
} StorePresence;

/* store.c */
Store *store_open_file(const char *path, StoreAccess access, StorePresence presence,
                       GError **error);

/* Returns a connection even if it fails, for the caller to close. */
Store *sql_connect(const char *path, StoreAccess access, GError **error);

/* migrate.c. Returns the format version, and fails with AFID_ERROR_NEWER if it is too high. */
int64_t migrate_read_version(Store *store, const char *path, GError **error);
/* For the writer: saves a copy of an older store, and then upgrades it. */
bool migrate_in_place(Store *store, int64_t version, GError **error);
/* For a reader: replaces an older *store by an upgraded copy in memory. */
bool migrate_in_memory(Store **store, int64_t version, GError **error);
/* Removes the copy that migrate_in_place has saved, if it is there. */
bool migrate_remove_old_copy(const Store *store, GError **error);

/* store_changes.c */
void changes_set(Store *store, int64_t count, GError **error);
/* What HOME_STORE_CHANGES says, or -1 if it is missing or damaged. */
int64_t changes_read_file(const char *home_path);
/* Has the store keep that file up to date from now on. */
void changes_open_file(Store *store, const char *home_path);
void changes_write_file(Store *store);

/* store_check.c */
typedef enum {
    DEPTH_STRUCTURE, /* what SQLite checks */
    DEPTH_TEXT,      /* and that no text has zeros in it */
} CheckDepth;

/* Fails as store_is_intact does. */
bool check_file(Store *store, CheckDepth depth, GError **error);
void check_clear_damaged_text(Store *store, GError **error);

/* For a WHERE clause: whether the fault with that id is not postponed. */
#define SQL_IS_NOT_POSTPONED(fault) "NOT is_postponed(" fault ")"

void sql_script(Store *store, const char *sql, GError **error);

/* The first column of the first row, or 0. Also for statements that give no row. */
int64_t sql_number(Store *store, GError **error, const char *sql, const char *types, ...);

GPtrArray *sql_rows(Store *store, GError **error, const Schema *schema, const char *sql,
                    const char *types, ...);

/* The first row, or NULL. */
void *sql_row(Store *store, GError **error, const Schema *schema, const char *sql,
              const char *types, ...);

/* For rows of a number and a text. */
typedef void (*StoreVisit)(void *context, int64_t id, const char *text);
void sql_each(Store *store, GError **error, StoreVisit visit, void *context, const char *sql,
              const char *types, ...);

/* Inserts or replaces; returns the row's id. */
int64_t sql_save(Store *store, const char *table, const Schema *schema, const void *record,
                 GError **error);

/* Whether the column is the folder in parameter `n`, or a path below it. */
#define SQL_IS_BELOW(column, n) "substr(" column " || '/', 1, length(?" #n ") + 1) = ?" #n " || '/'"

/* store_queue.c: after a case has been saved or deleted, or an artifact saved. */
void queue_note_case(Store *store, int64_t case_id, GError **error);
void queue_note_artifact(Store *store, const Artifact *artifact, GError **error);

/* store_fixes.c: the same for a fault. */
void fixes_note_fault(Store *store, const Fault *fault, GError **error);
void fixes_drop_fault(Store *store, int64_t fault, GError **error);
