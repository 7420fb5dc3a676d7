/* What `afid fsck` asks of the store. */
#include "store/sql.h"

#include <inttypes.h>

#define WITH_ZEROS "WHERE instr(CAST({column} AS BLOB), x'00')"
#define LACKS(column, table) column " NOT IN (SELECT id FROM " table ")"

/* In an order in which a repair leaves only what later rules look for. */
static const struct {
    const char *what;
    const char *table;
    const char *condition;
    const char *change; /* NULL: those rows go */
} rules[] = {
    {"faults that cannot be read", "faults",
     "NOT json_valid(failure) OR NOT json_valid(ifnull(triples, '[]'))", NULL},
    {"faults of no project", "faults", LACKS("project", "projects"), NULL},
    {"cases that cannot be read", "cases", "NOT json_valid(body)", NULL},
    {"cases of no fault", "cases", "status <> 'reserve' AND " LACKS("fault", "faults"), NULL},
    {"faults that have lost all their cases", "faults",
     "state NOT IN ('unreproduced', 'dismissed') AND id NOT IN (SELECT fault FROM cases)",
     "state = 'unreproduced', reason = 'its cases are lost', signature = NULL, awaits_proof = "
     "NULL"},
    {"builds of no project", "builds", LACKS("project", "projects"), NULL},
    {"compiler calls of no build", "calls", LACKS("build", "builds"), NULL},
    {"outputs of no build", "artifacts", LACKS("build", "builds"), NULL},
    {"outputs of no compiler call", "artifacts", "call > 0 AND " LACKS("call", "calls"),
     "call = NULL"},
    {"inputs of no output", "edges", LACKS("artifact", "artifacts"), NULL},
    {"verdicts on no case or build", "verdicts",
     LACKS("test", "cases") " OR " LACKS("build", "builds"), NULL},
    {"proofs of no case", "proofs", LACKS("test", "cases"), NULL},
    {"places of no case", "places", LACKS("test", "cases"), NULL},
    {"replays of no case or build", "queue",
     LACKS("test", "cases") " OR (build > 0 AND " LACKS("build", "builds") ")", NULL},
    {"fixes of no fault", "fixes", LACKS("fault", "faults"), NULL},
    {"projects that would give out a fault's ID twice", "projects",
     "ifnull(faults, 0) < (SELECT max(number) FROM faults WHERE project = projects.id)",
     "faults = (SELECT max(number) FROM faults WHERE project = projects.id)"},
};

#define UNQUEUED                                                                                   \
    "SELECT id FROM cases WHERE (status = 'pending' AND id NOT IN (SELECT test FROM queue))"       \
    " OR (status = 'confirmed' AND id NOT IN (SELECT test FROM places))"

static void take_text(void *slot, int64_t unused, const char *text) {
    (void)unused;
    string_replace(slot, g_strdup(text));
}

static void add_text(void *texts, int64_t unused, const char *text) {
    (void)unused;
    g_ptr_array_add(texts, g_strdup(text));
}

/* Gives a statement for each column of text, with {table}, {column} and {nothing} filled in. The
 * last is the emptiest value that the column allows. */
static GPtrArray *for_each_text_column(Store *store, const char *pattern, GError **error) {
    GPtrArray *statements = strings_new();
    sql_each(store, error, add_text, statements,
             "SELECT 0, replace(replace(replace(?, '{table}', t.name), '{column}', c.name),"
             " '{nothing}', quote(iif(c.[notnull], '', NULL)))"
             " FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
             " WHERE t.type = 'table' AND c.type = 'TEXT'",
             "r", pattern);
    return statements;
}

/* SQLite has no checksums, and does not notice zeros in the last page of a long value. */
static bool has_zeros_in_text(Store *store, GError **error) {
    g_autoptr(GPtrArray) queries =
        for_each_text_column(store, "SELECT 1 FROM {table} " WITH_ZEROS, error);
    FOR_EACH (const char, query, queries)
        if (sql_number(store, error, query, ""))
            return true;
    return false;
}

void check_clear_damaged_text(Store *store, GError **error) {
    g_autoptr(GPtrArray) changes = for_each_text_column(
        store, "UPDATE OR REPLACE {table} SET {column} = {nothing} " WITH_ZEROS, error);
    FOR_EACH (const char, change, changes)
        sql_script(store, change, error);
}

bool check_file(Store *store, CheckDepth depth, GError **error) {
    g_autofree char *answer = NULL;
    sql_each(store, error, take_text, &answer, "SELECT 0, * FROM pragma_integrity_check(1)", "");
    bool is_flawed = !*error && (g_strcmp0(answer, "ok") != 0 ||
                                 (depth == DEPTH_TEXT && has_zeros_in_text(store, error)));
    if (!is_flawed && !store->is_corrupt)
        return !*error;
    g_clear_error(error);
    store->is_corrupt = true;
    return FAIL_DAMAGED(error, "the store is damaged");
}

bool store_is_intact(Store *store, GError **error) {
    return check_file(store, DEPTH_TEXT, error);
}

/* An index can be made anew from its table. */
bool store_rebuild_indexes(Store *store) {
    sqlite3_exec(store->database, "REINDEX; VACUUM", NULL, NULL, NULL);
    store->is_corrupt = false;
    g_autoptr(GError) error = NULL;
    return store_is_intact(store, &error);
}

void store_examine(Store *store, StoreAccess access, StoreDamage visit, void *context,
                   GError **error) {
    bool repairs = access == STORE_WRITE;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *query =
            g_strdup_printf("SELECT count(*) FROM %s WHERE %s", rules[i].table, rules[i].condition);
        g_autofree char *repair =
            rules[i].change
                ? g_strdup_printf("UPDATE %s SET %s WHERE %s", rules[i].table, rules[i].change,
                                  rules[i].condition)
                : g_strdup_printf("DELETE FROM %s WHERE %s", rules[i].table, rules[i].condition);
        int64_t count = sql_number(store, error, query, "");
        if (count == 0)
            continue;
        if (repairs)
            sql_script(store, repair, error);
        g_autofree char *what = g_strdup_printf("%s: %" PRId64, rules[i].what, count);
        visit(context, what, repairs);
    }
    g_autoptr(GPtrArray) unqueued = sql_rows(store, error, &case_row_schema, UNQUEUED, "");
    for (guint i = 0; repairs && i < unqueued->len; i++)
        queue_note_case(store, ((const CaseRow *)unqueued->pdata[i])->id, error);
    if (unqueued->len > 0)
        visit(context, "cases that would never be replayed", repairs);
}

GPtrArray *store_places_of_blob(Store *store, const char *hash, GError **error) {
    g_autoptr(GPtrArray) rows = sql_rows(store, error, &artifact_schema,
                                         "SELECT place FROM artifacts WHERE content = ?1 UNION "
                                         "SELECT path FROM edges WHERE content = ?1",
                                         "s", hash);
    GPtrArray *places = strings_new();
    FOR_EACH (Artifact, row, rows)
        g_ptr_array_add(places, g_steal_pointer(&row->place));
    return places;
}

void store_unname_blob(Store *store, const char *hash, GError **error) {
    static const char *const changes[] = {
        "UPDATE artifacts SET content = NULL WHERE content = ?",
        "UPDATE edges SET content = NULL WHERE content = ?",
        "UPDATE calls SET variables = NULL WHERE variables = ?",
        "UPDATE builds SET variables = NULL WHERE variables = ?",
        "UPDATE proofs SET isolation = NULL WHERE instr(isolation, ?)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        sql_number(store, error, changes[i], "s", hash);
}

GPtrArray *store_sources_of_build(Store *store, int64_t build, GError **error) {
    return sql_rows(store, error, &edge_schema,
                    "SELECT edges.* FROM artifacts JOIN edges ON artifact = artifacts.id"
                    " WHERE build = ? AND edges.kind = 'source' AND edges.content IS NOT NULL",
                    "i", build);
}

int64_t store_highest_project(Store *store, GError **error) {
    return sql_number(store, error, "SELECT seq FROM sqlite_sequence WHERE name = 'projects'", "");
}
