/* What database.c needs of a database system. A connection is used by one thread at a time. */
#pragma once

#include "database/database.h"

typedef struct {
    const char *dialect; /* its own statements, beside those of common.sql */
    void *(*connect)(const char *address, GError **error);
    void (*disconnect)(void *connection);
    /* Whether it is still connected, and in no transaction. */
    bool (*is_ready)(void *connection);
    bool (*script)(void *connection, const char *text, GError **error);
    /* `text` lives as long as the connection. Appends to `rows`. */
    bool (*query)(void *connection, const char *text, const json_t *values, json_t *rows,
                  GError **error);
} Driver;

extern const Driver sqlite_driver;
extern const Driver postgres_driver;

/* statements.c: the text of each statement by its name. */
GHashTable *statements_load(const char *dialect);
