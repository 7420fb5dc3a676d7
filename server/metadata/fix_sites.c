/* Finds the places in the buggy revision that a bundle's patch changes. */
#include "metadata/metadata_parts.h"

enum {
    MAX_SITES = 10
};

/* `name` is what follows "--- ". Returns NULL for a new file. */
static char *path_in(const char *name) {
    g_autofree char *quoted = *name == '"' ? g_strndup(name + 1, MAX(strlen(name), 2) - 2) : NULL;
    g_autofree char *bare = quoted && !g_str_has_suffix(quoted, "\\")
                                ? g_strcompress(quoted)
                                : g_strndup(name, strcspn(name, "\t"));
    return g_strdup(str_after(bare, "a/"));
}

json_t *metadata_fix_sites(const Bundle *bundle) {
    g_autoptr(GBytes) fix = bundle_member(bundle, BUNDLE_FIX);
    gsize size = 0;
    const char *patch = fix ? g_bytes_get_data(fix, &size) : NULL;
    json_t *sites = json_array();
    g_autofree char *path = NULL;
    bool is_in_hunk = false;
    json_int_t number = 0; /* of the line in the buggy file; 0 after a hunk's first change */
    for (size_t at = 0; at < size && json_array_size(sites) < MAX_SITES;) {
        const char *end = memchr(patch + at, '\n', size - at);
        size_t length = end ? (size_t)(end - patch) - at : size - at;
        g_autofree char *line = g_strndup(patch + at, MIN(length, 2 * MAX_LINE));
        at += length + 1;
        is_in_hunk = *line == '@' || (is_in_hunk && *line != 'd');
        if (!is_in_hunk && str_after(line, "--- ")) {
            string_replace(&path, path_in(str_after(line, "--- ")));
        } else if (str_after(line, "@@ -")) {
            number = (json_int_t)MIN(g_ascii_strtoull(str_after(line, "@@ -"), NULL, 10), G_MAXINT);
        } else if (is_in_hunk && path && number > 0 && *line == ' ') {
            number++;
        } else if (is_in_hunk && path && number > 0) {
            json_array_append_new(sites, json_pack("{so sI sb}", "file", clip_start(path, MAX_LINE),
                                                   "line", number, "own", true));
            number = 0;
        }
    }
    return sites;
}
