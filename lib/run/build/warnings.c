/* Keeps Builder.warnings those of the whole tree, though a build repeats only some of the calls. */
#include "run/build/builder_parts.h"

#include "lang/report.h"

static gboolean is_of_file(gpointer warning, gpointer unused, gpointer name) {
    (void)unused;
    const char *rest = str_after(warning, name);
    return rest && *rest == ':';
}

void warnings_update(const Builder *builder, const char *errors, bool is_clean) {
    static GRegex *warning;
    if (is_clean || script_remakes_all(builder))
        g_hash_table_remove_all(builder->warnings);
    FOR_EACH_ENTRY (path, void, value, builder->dirty)
        g_hash_table_foreach_remove(builder->warnings, is_of_file, (char *)path_name(path));
    /* Cargo has rustc print each warning within a line of JSON. */
    g_autoptr(GMatchInfo) match = report_search(
        &warning, "warning", "(?:([^\\s:/]+):\\d+(?::\\d+)?: )?\\bwarning: ([^\\n\\\\]*)", errors);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *file = report_group(match, 1);
        g_autofree char *message = report_group(match, 2);
        if (message && !g_ascii_isdigit(*message)) /* "3 warnings emitted" */
            g_hash_table_add(builder->warnings, g_strconcat(file ? file : "", ": ", message, NULL));
    }
}
