#include "store/sql.h"

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static void is_postponed(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    sqlite3_result_int(call, g_hash_table_contains(sqlite3_user_data(call),
                                                   GSIZE_TO_POINTER(sqlite3_value_int64(*values))));
}

Store *sql_connect(const char *path, StoreAccess access, GError **error) {
    Store *store = g_new0(Store, 1);
    *store = (Store){.statements = table_new(finalize),
                     .postponed = g_hash_table_new(NULL, NULL),
                     .changes_file = -1};
    int flags = SQLITE_OPEN_READWRITE | (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(path, &store->database, flags, NULL) != SQLITE_OK)
        error_set(error, AFID_ERROR_FAILED, sqlite3_system_errno(store->database), "cannot open %s",
                  path);
    sqlite3_busy_timeout(store->database, SQL_BUSY_TIMEOUT_MS);
    sqlite3_create_function(store->database, "is_postponed", 1, SQLITE_UTF8, store->postponed,
                            is_postponed, NULL, NULL);
    /* Closing would fold the log into the file, which must not happen to a damaged one. */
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
    g_clear_error(&store->failure);
    g_free(store);
}

static bool check(Store *store, int result, GError **error) {
    bool is_corrupt = result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
    store->is_corrupt |= is_corrupt;
    return result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE ||
           FAIL(error, "the store cannot be used: %s%s", sqlite3_errmsg(store->database),
                is_corrupt ? "; run `afid fsck`" : "");
}

void sql_script(Store *store, const char *sql, GError **error) {
    if (!*error)
        check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL), error);
}

static sqlite3_stmt *prepare(Store *store, const char *sql, GError **error) {
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!*error && !statement &&
        check(store, sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL), error))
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

static bool step(Store *store, sqlite3_stmt *statement, GError **error) {
    int result = statement ? sqlite3_step(statement) : SQLITE_DONE;
    return check(store, result, error) && result == SQLITE_ROW;
}

int64_t sql_number(Store *store, GError **error, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare_with(store, sql, types, values, error);
    va_end(values);
    int64_t number = step(store, statement, error) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

void sql_each(Store *store, GError **error, StoreVisit visit, void *context, const char *sql,
              const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare_with(store, sql, types, values, error);
    va_end(values);
    while (step(store, statement, error))
        visit(context, sqlite3_column_int64(statement, 0),
              (const char *)sqlite3_column_text(statement, 1));
    sqlite3_reset(statement);
}

static json_t *column_value(sqlite3_stmt *statement, int column, FieldType type) {
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return NULL;
    if (type == FIELD_NUMBER)
        return json_integer(sqlite3_column_int64(statement, column));
    if (type == FIELD_FLAG)
        return json_boolean(sqlite3_column_int(statement, column));
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return type >= FIELD_TEXTS ? json_loads(text, 0, NULL) : json_string(text);
}

/* The field of each column, or NULL where the record has none. */
static const Field **match_columns(sqlite3_stmt *statement, const Schema *schema) {
    const Field **fields = g_new0(const Field *, sqlite3_column_count(statement));
    for (int column = 0; column < sqlite3_column_count(statement); column++)
        fields[column] = record_field(schema, sqlite3_column_name(statement, column));
    return fields;
}

static void *next_row(Store *store, sqlite3_stmt *statement, const Schema *schema,
                      const Field **fields, GError **error) {
    void *record = step(store, statement, error) ? record_new(schema) : NULL;
    for (int column = 0; record && column < sqlite3_column_count(statement); column++) {
        const Field *field = fields[column];
        g_autoptr(json_t) value = field ? column_value(statement, column, field->type) : NULL;
        if (field && !record_set(record, field, value, NULL)) {
            error_set(error, AFID_ERROR_FAILED, 0,
                      "the store cannot be used: a row's \"%s\" is not valid; run `afid fsck`",
                      field->name);
            record_free(schema, g_steal_pointer(&record));
        }
    }
    return record;
}

GPtrArray *sql_rows(Store *store, GError **error, const Schema *schema, const char *sql,
                    const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare_with(store, sql, types, values, error);
    va_end(values);
    GPtrArray *rows = g_ptr_array_new_with_free_func(schema->free);
    g_autofree const Field **fields = match_columns(statement, schema);
    for (void *row; (row = next_row(store, statement, schema, fields, error));)
        g_ptr_array_add(rows, row);
    sqlite3_reset(statement);
    return rows;
}

void *sql_row(Store *store, GError **error, const Schema *schema, const char *sql,
              const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare_with(store, sql, types, values, error);
    va_end(values);
    g_autofree const Field **fields = match_columns(statement, schema);
    void *row = next_row(store, statement, schema, fields, error);
    sqlite3_reset(statement);
    return row;
}

static void bind_value(sqlite3_stmt *statement, int index, const json_t *value) {
    if (!value)
        sqlite3_bind_null(statement, index);
    else if (json_is_string(value))
        sqlite3_bind_text(statement, index, g_strdup(json_string_value(value)), -1, g_free);
    else if (json_is_array(value) || json_is_object(value))
        sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
    else
        sqlite3_bind_int64(statement, index, json_is_true(value) ? 1 : json_integer_value(value));
}

int64_t sql_save(Store *store, const char *table, const Schema *schema, const void *record,
                 GError **error) {
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (const Field *field = schema->fields; field->name; field++) {
        g_string_append_printf(columns, ",%s", field->name);
        g_string_append(marks, ",?");
    }
    g_autofree char *sql = g_strdup_printf("INSERT OR REPLACE INTO %s (%s) VALUES (%s)", table,
                                           columns->str + 1, marks->str + 1);
    sqlite3_stmt *statement = prepare(store, sql, error);
    g_autoptr(json_t) object = record_to_json(schema, record);
    for (int i = 0; statement && schema->fields[i].name; i++)
        bind_value(statement, i + 1, json_object_get(object, schema->fields[i].name));
    step(store, statement, error);
    sqlite3_reset(statement);
    return sqlite3_last_insert_rowid(store->database);
}
