/* Finds the hunks that assign to the same field or global variable. One of them alone may pass
 * every run, and still leave that state wrong for an input that nobody has tried. */
#include "faults/evidence/evidence_parts.h"

#include "lang/report.h"

static bool is_global(const char *name, const char *source) {
    g_autofree char *declaration =
        g_strdup_printf("^(?![\\s#/*])[^(\\n]*?(?<![\\w.])%s\\s*(?:\\[.*?\\]\\s*)?[=;,]", name);
    return g_regex_match_simple(declaration, source, G_REGEX_MULTILINE, 0);
}

/* A field has a dot before its name. */
static GPtrArray *assigned_state(const Edit *edit, const Hunk *hunk) {
    static GRegex *assignment;
    GPtrArray *names = strings_new();
    if (hunk->kind == HUNK_FILE || !language_of_file(hunk->path))
        return names;
    g_autofree char *old = edit_old_code(edit, hunk);
    g_autofree char *new = edit_new_code(edit, hunk);
    g_autofree char *code = g_strjoin("\n", old, new, NULL);
    g_autoptr(GBytes) bytes = edit_source(edit, edit->tree, hunk->path);
    g_autofree char *source =
        bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    g_autoptr(GMatchInfo) match = report_search(
        &assignment, "",
        "(->|\\.)?\\b([A-Za-z_]\\w*)\\s*(?:\\[.*?\\]\\s*)?(?:[-+*/|&^]?=(?![=>~])|\\+\\+|--)",
        code);
    for (; source && match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *access = report_group(match, 1);
        g_autofree char *name = report_group(match, 2);
        bool is_field = access && *access;
        if (is_field || is_global(name, source))
            g_ptr_array_add(names, g_strconcat(is_field ? "." : "", name, NULL));
    }
    return names;
}

bool evidence_add_related_hunks(History *history, Tree *before, Tree *now, GPtrArray *hunks,
                                bool *marks, GError **error) {
    Edit edit = {history, before, now, hunks, error, NULL, NULL};
    g_autoptr(GHashTable) state = table_new(NULL);
    FOR_EACH (const Hunk, hunk, hunks) {
        g_autoptr(GPtrArray) names =
            marks[hunk->leader] ? assigned_state(&edit, hunk) : strings_new();
        set_add_all(state, names);
    }
    bool has_added = false;
    for (guint i = 0; g_hash_table_size(state) > 0 && i < hunks->len; i++) {
        const Hunk *hunk = hunks->pdata[i];
        g_autoptr(GPtrArray) names =
            marks[hunk->leader] ? strings_new() : assigned_state(&edit, hunk);
        FOR_EACH (const char, name, names)
            if (g_hash_table_contains(state, name))
                has_added = marks[hunk->leader] = true;
    }
    return has_added;
}
