#include "store/sql.h"

const char *const sql_file_suffixes[] = {"", "-wal", "-shm", "-journal", NULL};

bool sql_remove_files(int dir, const char *name) {
    for (const char *const *suffix = sql_file_suffixes; *suffix; suffix++) {
        g_autofree char *path = g_strconcat(name, *suffix, NULL);
        if (unlinkat(dir, path, 0) < 0 && errno != ENOENT)
            return false;
    }
    return true;
}

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static void is_postponed(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values) {
    sqlite3_result_int(call, g_hash_table_contains(sqlite3_user_data(call),
                                                   GSIZE_TO_POINTER(sqlite3_value_int64(*values))));
}

Store *sql_connect(const char *path, StoreAccess access, GError **error) {
    Store *store = g_new0(Store, 1);
    *store = (Store){.statements = table_new(finalize),
                     .postponed = g_hash_table_new(NULL, NULL),
                     .changes_file = -1};
    /* Only one thread at a time may use a Store, so SQLite need not lock it for each column. */
    int flags = SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READWRITE |
                (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(path, &store->database, flags, NULL) != SQLITE_OK)
        storage_fails(error, STORAGE_ERROR_UNAVAILABLE, sqlite3_system_errno(store->database),
                      "cannot open %s", path);
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    sqlite3_create_function(store->database, "is_postponed", 1, SQLITE_UTF8, store->postponed,
                            is_postponed, NULL, NULL);
    /* By default, closing moves the write-ahead log into the file. That must not happen to a
     * damaged store, so only a writer that has opened a sound one switches it on again. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return store;
}

void store_close(Store *store) {
    g_hash_table_unref(store->statements);
    if (store->is_corrupt)
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(store->database);
    g_hash_table_unref(store->postponed);
    fd_clear(&store->changes_file);
    g_free(store);
}

static bool succeeds(Store *store, int result, GError **error) {
    bool is_corrupt = result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
    store->is_corrupt |= is_corrupt;
    return result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE ||
           storage_fails(error, is_corrupt ? STORAGE_ERROR_DAMAGED : STORAGE_ERROR_UNAVAILABLE, 0,
                         "the store cannot be used: %s%s", sqlite3_errmsg(store->database),
                         is_corrupt ? "; run `afid fsck`" : "");
}

bool sql_script(Store *store, const char *sql, GError **error) {
    return !*error && succeeds(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL), error);
}

/* Returns NULL if `error` is set, now or before. The functions below take that as no rows. */
static sqlite3_stmt *prepare(Store *store, const char *sql, GError **error) {
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!*error && !statement &&
        succeeds(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL), error))
        g_hash_table_insert(store->statements, g_strdup(sql), statement);
    return *error ? NULL : statement;
}

static sqlite3_stmt *prepare_with(Store *store, const char *sql, const char *types, va_list values,
                                  GError **error) {
    sqlite3_stmt *statement = prepare(store, sql, error);
    for (int i = 0; statement && types[i]; i++) {
        if (types[i] == 'i') {
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
            continue;
        }
        const char *text = va_arg(values, const char *);
        sqlite3_bind_text(statement, i + 1,
                          text && types[i] == 's' ? record_escape(text) : g_strdup(text), -1,
                          g_free);
    }
    return statement;
}

/* Declares `statement` from the calling function's `store`, `error`, `sql`, `types` and `...`. */
#define PREPARE_STATEMENT()                                                                        \
    va_list values;                                                                                \
    va_start(values, types);                                                                       \
    sqlite3_stmt *statement = prepare_with(store, sql, types, values, error);                      \
    va_end(values)

/* Returns whether there is a further row. */
static bool step(Store *store, sqlite3_stmt *statement, GError **error) {
    int result = statement ? sqlite3_step(statement) : SQLITE_DONE;
    return succeeds(store, result, error) && result == SQLITE_ROW;
}

bool sql_run(Store *store, GError **error, const char *sql, const char *types, ...) {
    PREPARE_STATEMENT();
    step(store, statement, error);
    sqlite3_reset(statement);
    return !*error;
}

int64_t sql_number(Store *store, GError **error, const char *sql, const char *types, ...) {
    PREPARE_STATEMENT();
    int64_t number = step(store, statement, error) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

GPtrArray *sql_texts(Store *store, GError **error, const char *sql, const char *types, ...) {
    PREPARE_STATEMENT();
    GPtrArray *texts = strings_new();
    while (step(store, statement, error))
        if (sqlite3_column_text(statement, 0))
            g_ptr_array_add(texts, g_strdup((const char *)sqlite3_column_text(statement, 0)));
    sqlite3_reset(statement);
    return texts;
}

/* Returns the field for each column, with NULL where the record has none of that name. */
static const Field **match_columns(sqlite3_stmt *statement, const Schema *schema) {
    const Field **fields = g_new0(const Field *, sqlite3_column_count(statement));
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        fields[column] = record_field(schema, sqlite3_column_name(statement, column));
    return fields;
}

static bool read_column(sqlite3_stmt *statement, int column, void *record, const Field *field) {
    if (field->type == FIELD_NUMBER)
        G_STRUCT_MEMBER(int64_t, record, field->offset) = sqlite3_column_int64(statement, column);
    else if (field->type == FIELD_FLAG)
        G_STRUCT_MEMBER(bool, record, field->offset) = sqlite3_column_int(statement, column);
    else
        return record_field_from_text(record, field,
                                      (const char *)sqlite3_column_text(statement, column));
    return true;
}

static void *next_row(Store *store, sqlite3_stmt *statement, const Schema *schema,
                      const Field **fields, GError **error) {
    void *record = step(store, statement, error) ? record_new(schema) : NULL;
    for (int column = 0, count = sqlite3_column_count(statement); record && column < count;
         column++)
        if (fields[column] && !read_column(statement, column, record, fields[column])) {
            storage_fails(error, STORAGE_ERROR_DAMAGED, 0,
                          "the store cannot be used: a row's \"%s\" is not valid; run `afid fsck`",
                          fields[column]->name);
            record_free(schema, g_steal_pointer(&record));
        }
    return record;
}

GPtrArray *sql_rows(Store *store, GError **error, const Schema *schema, const char *sql,
                    const char *types, ...) {
    PREPARE_STATEMENT();
    GPtrArray *rows = g_ptr_array_new_with_free_func(schema->free);
    g_autofree const Field **fields = match_columns(statement, schema);
    for (void *row; (row = next_row(store, statement, schema, fields, error));)
        g_ptr_array_add(rows, row);
    sqlite3_reset(statement);
    if (*error)
        g_ptr_array_set_size(rows, 0);
    return rows;
}

void *sql_row(Store *store, GError **error, const Schema *schema, const char *sql,
              const char *types, ...) {
    PREPARE_STATEMENT();
    g_autofree const Field **fields = match_columns(statement, schema);
    void *row = next_row(store, statement, schema, fields, error);
    sqlite3_reset(statement);
    return row;
}

/* Zero and false are stored as NULL. An id of NULL is how SQLite is asked for a new one. */
static void bind_field(sqlite3_stmt *statement, int index, const void *record, const Field *field) {
    if (field->type != FIELD_NUMBER && field->type != FIELD_FLAG) {
        sqlite3_bind_text(statement, index, record_field_to_text(record, field), -1, g_free);
        return;
    }
    int64_t number = field->type == FIELD_FLAG ? G_STRUCT_MEMBER(bool, record, field->offset)
                                               : G_STRUCT_MEMBER(int64_t, record, field->offset);
    if (number)
        sqlite3_bind_int64(statement, index, number);
    else
        sqlite3_bind_null(statement, index);
}

bool sql_save(Store *store, const char *table, const Schema *schema, const void *record,
              int64_t *id, GError **error) {
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (const Field *field = schema->fields; field->name; field++) {
        g_string_append(g_string_append_c(columns, ','), field->name);
        g_string_append(marks, ",?");
    }
    g_autofree char *sql = g_strdup_printf("INSERT OR REPLACE INTO %s (%s) VALUES (%s)", table,
                                           columns->str + 1, marks->str + 1);
    sqlite3_stmt *statement = prepare(store, sql, error);
    for (int i = 0; statement && schema->fields[i].name; i++)
        bind_field(statement, i + 1, record, &schema->fields[i]);
    step(store, statement, error);
    sqlite3_reset(statement);
    if (id && !*error)
        *id = sqlite3_last_insert_rowid(store->database);
    return !*error;
}
