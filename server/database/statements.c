/* Loads the statements from the .sql files, which the build embeds.
 *
 * In those files, a line "-- name: NAME" starts a statement, $WORD is a parameter, and {NAME}
 * stands for the text of an earlier statement. A dialect's file is read first. */
#include "database/driver.h"

extern const char browse_sql[];
extern const char common_sql[], database_step_1[], database_step_2[];

static const char *const steps[] = {database_step_1, database_step_2};
G_STATIC_ASSERT(G_N_ELEMENTS(steps) == DATABASE_VERSION);

static gboolean include(const GMatchInfo *match, GString *text, void *statements) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *included = g_hash_table_lookup(statements, name);
    g_assert(included);
    g_string_append(text, included);
    return FALSE;
}

static void load_file(GHashTable *statements, const char *file) {
    static GRegex *comment;
    static GRegex *reference;
    g_auto(GStrv) sections = g_strsplit(file, "\n-- name: ", -1);
    for (char **section = sections + 1; *section; section++) {
        size_t length = strcspn(*section, "\n");
        g_autofree char *bare = g_regex_replace_literal(text_pattern(&comment, "--.*$"),
                                                        *section + length, -1, 0, "", 0, NULL);
        char *text = g_regex_replace_eval(text_pattern(&reference, "\\{(\\w+)\\}"), bare, -1, 0, 0,
                                          include, statements, NULL);
        g_hash_table_insert(statements, g_strndup(*section, length), g_strstrip(text));
    }
}

GHashTable *statements_load(const char *dialect) {
    GHashTable *statements = table_new(g_free);
    load_file(statements, dialect);
    load_file(statements, common_sql);
    load_file(statements, browse_sql);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        load_file(statements, steps[i]);
    return statements;
}
