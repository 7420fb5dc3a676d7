/* Runs SQL for the files of this folder, moving rows in and out of records (record.h).
 *
 * `types` has a letter per parameter: i for int64_t, s for a string, r for one that is not to be
 * encoded. After a failure, calls do nothing and give empty results until store_check or
 * store_commit reports it. */
#pragma once

#include "store.h"

#include <sqlite3.h>

enum {
    SQL_BUSY_TIMEOUT_MS = 30000
};

struct Store {
    sqlite3 *database;
    GHashTable *statements;
    GError *failure;
};

void sql_script(Store *store, const char *sql);

/* The first column of the first row, or 0. Also for statements that give no row. */
int64_t sql_number(Store *store, const char *sql, const char *types, ...);

GPtrArray *sql_rows(Store *store, const Schema *schema, const char *sql, const char *types, ...);

/* The first row, or NULL. */
void *sql_row(Store *store, const Schema *schema, const char *sql, const char *types, ...);

/* For rows of a number and a text. */
void sql_each(Store *store, StoreVisit visit, void *context, const char *sql, const char *types,
              ...);

/* Inserts or replaces; returns the row's id. */
int64_t sql_save(Store *store, const char *table, const Schema *schema, const void *record);

/* Whether the column is the folder in parameter `n`, or a path below it. */
#define SQL_IS_BELOW(column, n) "substr(" column " || '/', 1, length(?" #n ") + 1) = ?" #n " || '/'"

/* store_queue.c: after a case has been saved or deleted, or an artifact saved. */
void queue_note_case(Store *store, int64_t test);
void queue_note_artifact(Store *store, const Artifact *artifact);

/* store_listings.c: the same for a fault. */
void listings_note_fault(Store *store, const Fault *fault);
void listings_drop_fault(Store *store, int64_t fault);
