/* Checks and repairs the store for `afid fsck`: its file, and whether its rows fit together. */
#include "store/store_repair.h"

#include "store/sql.h"

#define WITH_ZEROS "WHERE instr(CAST({column} AS BLOB), x'00')"
#define LACKS(column, table) column " NOT IN (SELECT id FROM " table ")"

/* One kind of row that must not be in the store. */
typedef struct {
    const char *what;
    const char *table;
    const char *condition;
    const char *change; /* what a repair sets in those rows; NULL to delete them */
} Rule;

/* The order matters: a repair may leave rows behind that a later rule then finds. */
static const Rule rules[] = {
    {"faults that cannot be read", "faults",
     "NOT json_valid(failure) OR NOT json_valid(ifnull(triples, '[]')) OR NOT "
     "json_valid(ifnull(mined, '{}'))",
     NULL},
    {"faults of no project", "faults", LACKS("project", "projects"), NULL},
    {"cases that cannot be read", "cases", "NOT json_valid(body)", NULL},
    {"cases of no fault", "cases",
     "status NOT IN ('reserve', 'suite') AND " LACKS("fault", "faults"), NULL},
    {"cases of no suite", "cases", "suite > 0 AND " LACKS("suite", "cases"), NULL},
    {"faults that have lost all their cases", "faults",
     "state NOT IN ('unreproduced', 'dismissed') AND mined IS NULL AND id NOT IN (SELECT fault "
     "FROM cases)",
     "state = 'unreproduced', reason = 'its cases are lost', signature = NULL, awaits_proof = "
     "NULL"},
    {"uploads that cannot be read", "uploads", "NOT json_valid(triple)", NULL},
    {"builds of no project", "builds", LACKS("project", "projects"), NULL},
    {"compiler calls of no build", "calls", LACKS("build", "builds"), NULL},
    {"outputs of no build", "artifacts", LACKS("build", "builds"), NULL},
    {"outputs of no compiler call", "artifacts", "call > 0 AND " LACKS("call", "calls"),
     "call = NULL"},
    {"inputs of no output", "edges", LACKS("artifact", "artifacts"), NULL},
    {"verdicts on no case or build", "verdicts",
     LACKS("test", "cases") " OR " LACKS("build", "builds"), NULL},
    {"proofs of no case", "proofs", LACKS("test", "cases"), NULL},
    {"test results that cannot be read, or are of no suite", "test_results",
     "NOT json_valid(names) OR " LACKS("test", "cases"), NULL},
    {"places of no case", "places", LACKS("test", "cases"), NULL},
    {"replays of no case or build", "queue",
     LACKS("test", "cases") " OR (build > 0 AND " LACKS("build", "builds") ")", NULL},
    {"fixes of no fault", "fixes", LACKS("fault", "faults"), NULL},
    {"projects that would give out a fault's ID twice", "projects",
     "ifnull(faults, 0) < (SELECT max(number) FROM faults WHERE project = projects.id)",
     "faults = (SELECT max(number) FROM faults WHERE project = projects.id)"},
};

#define UNQUEUED                                                                                   \
    "SELECT id FROM cases WHERE ((status = 'pending' OR status <> 'retired' AND awaits_renaming "  \
    "= 1)"                                                                                         \
    " AND id NOT IN (SELECT test FROM queue))"                                                     \
    " OR (status IN ('confirmed', 'suite') AND suite IS NULL AND id NOT IN (SELECT test FROM "     \
    "places))"

/* Returns a statement for each text column of the store: `pattern` with {table}, {column} and
 * {nothing} filled in. {nothing} is NULL, or '' where the column must not be NULL. */
static GPtrArray *for_each_text_column(Store *store, const char *pattern, GError **error) {
    return sql_texts(store, error,
                     "SELECT replace(replace(replace(?, '{table}', t.name), '{column}', c.name),"
                     " '{nothing}', quote(iif(c.[notnull], '', NULL)))"
                     " FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
                     " WHERE t.type = 'table' AND c.type = 'TEXT'",
                     "r", pattern);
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

bool check_clear_damaged_text(Store *store, GError **error) {
    g_autoptr(GPtrArray) changes = for_each_text_column(
        store, "UPDATE OR REPLACE {table} SET {column} = {nothing} " WITH_ZEROS, error);
    FOR_EACH (const char, change, changes)
        sql_script(store, change, error);
    return !*error;
}

bool check_file(Store *store, CheckDepth depth, GError **error) {
    bool is_ok = sql_number(store, error,
                            "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)", "");
    bool is_flawed =
        !*error && (!is_ok || (depth == DEPTH_TEXT && has_zeros_in_text(store, error)));
    if (!is_flawed && !store->is_corrupt)
        return !*error;
    g_clear_error(error);
    store->is_corrupt = true;
    return FAIL_DAMAGED(error, "the store is damaged");
}

bool store_is_intact(Store *store, GError **error) {
    return check_file(store, DEPTH_TEXT, error);
}

bool store_rebuild_indexes(Store *store) {
    sqlite3_exec(store->database, "REINDEX; VACUUM", NULL, NULL, NULL);
    store->is_corrupt = false;
    g_autoptr(GError) error = NULL;
    return store_is_intact(store, &error);
}

typedef struct {
    Store *store;
    bool repairs;
    StoreDamageVisit visit;
    void *context;
} Examination;

static void apply_rule(const Examination *examination, const Rule *rule, GError **error) {
    g_autofree char *query =
        g_strdup_printf("SELECT count(*) FROM %s WHERE %s", rule->table, rule->condition);
    int64_t count = sql_number(examination->store, error, query, "");
    if (count == 0)
        return;
    g_autofree char *repair =
        rule->change ? g_strdup_printf("UPDATE %s SET %s WHERE %s", rule->table, rule->change,
                                       rule->condition)
                     : g_strdup_printf("DELETE FROM %s WHERE %s", rule->table, rule->condition);
    g_autofree char *what = g_strdup_printf("%s: %" PRId64, rule->what, count);
    examination->visit(examination->context, what,
                       examination->repairs && sql_script(examination->store, repair, error));
}

/* Clears each JSON column that is not valid. `rules` has deleted the rows that need theirs. */
static void examine_json(const Examination *examination, const char *table, const Schema *schema,
                         GError **error) {
    for (const Field *field = schema->fields; field->name; field++) {
        if (!record_field_is_json(field))
            continue;
        g_autofree char *what =
            g_strdup_printf("%s whose \"%s\" cannot be read", table, field->name);
        g_autofree char *condition =
            g_strdup_printf("NOT json_valid(ifnull(%s, '[]'))", field->name);
        g_autofree char *change = g_strconcat(field->name, " = NULL", NULL);
        apply_rule(examination, &(Rule){what, table, condition, change}, error);
    }
}

void store_examine(Store *store, StoreAccess access, StoreDamageVisit visit, void *context,
                   GError **error) {
    static const struct {
        const char *name;
        const Schema *schema;
    } tables[] = {{"projects", &project_schema}, {"builds", &build_row_schema},
                  {"calls", &call_row_schema},   {"artifacts", &artifact_schema},
                  {"faults", &fault_schema},     {"cases", &case_row_schema},
                  {"verdicts", &verdict_schema}, {"proofs", &proof_schema}};
    bool repairs = access == STORE_WRITE;
    Examination examination = {store, repairs, visit, context};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        apply_rule(&examination, &rules[i], error);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        examine_json(&examination, tables[i].name, tables[i].schema, error);
    g_autoptr(GPtrArray) unqueued = sql_rows(store, error, &case_row_schema, UNQUEUED, "");
    for (guint i = 0; repairs && i < unqueued->len; i++)
        queue_note_case(store, ((const CaseRow *)unqueued->pdata[i])->id, error);
    if (unqueued->len > 0)
        visit(context, "cases that would never be replayed", repairs);
}

GPtrArray *store_places_of_blob(Store *store, const char *hash, GError **error) {
    g_autoptr(GPtrArray) rows =
        sql_rows(store, error, &artifact_schema,
                 "SELECT place FROM artifacts WHERE ?1 IN (content, unstripped) UNION "
                 "SELECT path FROM edges WHERE content = ?1",
                 "s", hash);
    GPtrArray *places = strings_new();
    FOR_EACH (Artifact, row, rows)
        g_ptr_array_add(places, g_steal_pointer(&row->place));
    return places;
}

bool store_unname_blob(Store *store, const char *hash, GError **error) {
    static const char *const changes[] = {
        "UPDATE artifacts SET content = NULL WHERE content = ?",
        "UPDATE artifacts SET unstripped = NULL WHERE unstripped = ?",
        "UPDATE edges SET content = NULL WHERE content = ?",
        "UPDATE calls SET variables = NULL WHERE variables = ?",
        "UPDATE builds SET variables = NULL WHERE variables = ?",
        "UPDATE proofs SET isolation = NULL WHERE instr(isolation, ?)",
        "DELETE FROM faults WHERE instr(mined, ?)", /* it can be mined again */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        sql_run(store, error, changes[i], "s", hash);
    return !*error;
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
