/* The Driver for PostgreSQL, on libpq. */
#include "database/driver.h"

#include <libpq-fe.h>
#include <poll.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

extern const char postgres_sql[];

enum {
    MAX_PARAMETERS = 32,
    TYPE_BIGINT = 20,
    TYPE_INTEGER = 23,
    TYPE_TEXT = 25,
};

typedef struct {
    PGconn *handle;
    GHashTable *prepared; /* the name of each statement, by its parameters' types and its text */
} Connection;

static bool fail(const Connection *connection, GError **error) {
    const char *message = PQerrorMessage(connection->handle);
    return FAIL(error, "%.*s", (int)strcspn(message, "\n"), message);
}

static bool succeeds(const Connection *connection, const PGresult *result, GError **error) {
    ExecStatusType status = PQresultStatus(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_EMPTY_QUERY ||
           fail(connection, error);
}

static void disconnect(void *pointer) {
    Connection *connection = pointer;
    PQfinish(connection->handle);
    g_hash_table_unref(connection->prepared);
    g_free(connection);
}

/* libpq lets the URL override the settings that come before it in this list. */
static void *connect_to(const char *url, GError **error) {
    const char *const names[] = {"connect_timeout", "tcp_user_timeout", "application_name",
                                 "dbname",          "client_encoding",  NULL};
    const char *const settings[] = {"10", "30000", "afid-server", url, "UTF8", NULL};
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){PQconnectdbParams(names, settings, 1), table_new(g_free)};
    if (PQstatus(connection->handle) == CONNECTION_OK)
        return connection;
    fail(connection, error);
    disconnect(connection);
    return NULL;
}

/* An idle connection has something to read only if the other side has ended it. */
static bool is_ready(void *pointer) {
    const Connection *connection = pointer;
    return PQtransactionStatus(connection->handle) == PQTRANS_IDLE &&
           poll(&(struct pollfd){PQsocket(connection->handle), POLLIN, 0}, 1, 0) == 0;
}

static bool script(void *pointer, const char *text, GError **error) {
    const Connection *connection = pointer;
    g_autoptr(PGresult) result = PQexec(connection->handle, text);
    return succeeds(connection, result, error);
}

typedef struct {
    int count;
    const char *names[MAX_PARAMETERS]; /* each within the statement's text */
    Oid types[MAX_PARAMETERS];
    const char *texts[MAX_PARAMETERS];
    char digits[MAX_PARAMETERS][24];
} Parameters;

static size_t name_length(const char *name) {
    return strspn(name, G_CSET_a_2_z "_");
}

/* Returns the parameter's number, which is the same for each use of a name. */
static int add_parameter(Parameters *parameters, const char *name, const json_t *value) {
    size_t length = name_length(name);
    for (int i = 0; i < parameters->count; i++)
        if (strncmp(parameters->names[i], name, length) == 0 &&
            name_length(parameters->names[i]) == length)
            return i + 1;
    int i = parameters->count++;
    g_assert(i < MAX_PARAMETERS);
    g_snprintf(parameters->digits[i], sizeof parameters->digits[i], "%" JSON_INTEGER_FORMAT,
               json_integer_value(value));
    parameters->names[i] = name;
    parameters->types[i] = json_is_integer(value) ? TYPE_BIGINT : TYPE_TEXT;
    parameters->texts[i] =
        json_is_integer(value) ? parameters->digits[i] : json_string_value(value);
    return parameters->count;
}

/* Returns the statement with $1, $2 and so on in place of the names of its parameters. */
static char *number_parameters(const char *text, const json_t *values, Parameters *parameters,
                               GError **error) {
    g_autoptr(GString) numbered = g_string_new(NULL);
    for (const char *mark; (mark = strchr(text, '$'));) {
        g_autofree char *name = g_strndup(mark + 1, name_length(mark + 1));
        const json_t *value = json_object_get(values, name);
        if (!value)
            return FAIL_WITH(NULL, error, "a statement lacks its %s", name);
        g_string_append_printf(numbered, "%.*s$%d", (int)(mark - text), text,
                               add_parameter(parameters, mark + 1, value));
        text = mark + 1 + strlen(name);
    }
    return g_strconcat(numbered->str, text, NULL);
}

/* Returns the name under which the statement is prepared. Parsing and planning it for each use
 * would take longer than running most statements does. */
static const char *prepare(Connection *connection, const char *text, const Parameters *parameters,
                           GError **error) {
    g_autoptr(GString) key = g_string_new(NULL);
    for (int i = 0; i < parameters->count; i++)
        g_string_append_c(key, parameters->types[i] == TYPE_TEXT ? 't' : 'n');
    g_string_append(key, text);
    const char *known = g_hash_table_lookup(connection->prepared, key->str);
    if (known)
        return known;
    g_autofree char *name = g_strdup_printf("afid%u", g_hash_table_size(connection->prepared));
    g_autoptr(PGresult) result =
        PQprepare(connection->handle, name, text, parameters->count, parameters->types);
    if (!succeeds(connection, result, error))
        return NULL;
    g_hash_table_insert(connection->prepared, g_strdup(key->str), name);
    return g_steal_pointer(&name);
}

static json_t *read_row(const PGresult *result, int index) {
    json_t *row = json_object();
    for (int i = 0; i < PQnfields(result); i++) {
        const char *text = PQgetvalue(result, index, i);
        bool is_number = PQftype(result, i) == TYPE_BIGINT || PQftype(result, i) == TYPE_INTEGER;
        json_object_set_new_nocheck(row, PQfname(result, i),
                                    PQgetisnull(result, index, i) ? json_null()
                                    : is_number ? json_integer(g_ascii_strtoll(text, NULL, 10))
                                                : json_string(text));
    }
    return row;
}

static bool query(void *pointer, const char *text, const json_t *values, json_t *rows,
                  GError **error) {
    Connection *connection = pointer;
    Parameters parameters = {0};
    g_autofree char *numbered = number_parameters(text, values, &parameters, error);
    const char *name = numbered ? prepare(connection, numbered, &parameters, error) : NULL;
    if (!name)
        return false;
    g_autoptr(PGresult) result =
        PQexecPrepared(connection->handle, name, parameters.count, parameters.texts, NULL, NULL, 0);
    for (int i = 0; i < PQntuples(result); i++)
        json_array_append_new(rows, read_row(result, i));
    return succeeds(connection, result, error);
}

const Driver postgres_driver = {postgres_sql, connect_to, disconnect, is_ready, script, query};
