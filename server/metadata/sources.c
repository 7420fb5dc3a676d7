/* Excerpts of the buggy revision: the lines around the project's own frames, and ranked lines. */
#include "metadata/metadata_parts.h"

enum {
    MAX_FILES = 8,
    MAX_LINES = 300, /* of all excerpts together */
    BEFORE = 15,
    AFTER = 10,
    MAX_SUSPECTS = 10,
};

/* Returns the frames' lines in that file, innermost first. Each uses up some of *lines_left. */
static GArray *lines_in(const json_t *frames, const char *path, int *lines_left) {
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(json_int_t));
    FOR_EACH_JSON (frame, frames) {
        json_int_t line = field_number(frame, "line");
        if (g_strcmp0(field_text(frame, "file"), path) != 0 || line <= 0 ||
            *lines_left <= BEFORE + AFTER)
            continue;
        bool is_new = true;
        for (guint i = 0; i < lines->len; i++)
            is_new &= g_array_index(lines, json_int_t, i) != line;
        if (is_new) {
            g_array_append_val(lines, line);
            *lines_left -= BEFORE + 1 + AFTER;
        }
    }
    return lines;
}

static bool is_near(const GArray *lines, json_int_t number) {
    for (guint i = 0; i < lines->len; i++) {
        json_int_t distance = number - g_array_index(lines, json_int_t, i);
        if (distance >= -BEFORE && distance <= AFTER)
            return true;
    }
    return false;
}

static void add_excerpts(json_t *excerpts, const char *path, GBytes *source, const GArray *wanted) {
    gsize size = 0;
    const char *text = g_bytes_get_data(source, &size);
    json_t *lines = NULL;
    json_int_t number = 1;
    for (size_t at = 0; at < size; number++) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        if (!is_near(wanted, number))
            lines = NULL;
        else if (!lines)
            json_array_append_new(excerpts, json_pack("{sssIso}", "file", path, "first_line",
                                                      number, "lines", lines = json_array()));
        bool has_return = length > 0 && text[at + length - 1] == '\r';
        if (lines)
            json_array_append_new(lines, clip_bytes(text + at, length - has_return, MAX_LINE));
        at += length + 1;
    }
}

/* Returns the project's files that have frames, innermost first. The array does not own them. */
static GPtrArray *files_of(const json_t *frames, GHashTable *seen) {
    GPtrArray *paths = g_ptr_array_new();
    FOR_EACH_JSON (frame, frames) {
        const char *path = field_text(frame, "file");
        if (path && *path && *path != '/' && json_is_true(json_object_get(frame, "own")) &&
            paths->len < MAX_FILES && set_add(seen, path))
            g_ptr_array_add(paths, (char *)path);
    }
    return paths;
}

json_t *metadata_sources(const Bundle *bundle, const json_t *frames, GError **error) {
    g_autoptr(GHashTable) wanted = table_new(NULL);
    g_autoptr(GPtrArray) paths = files_of(frames, wanted);
    g_autoptr(History) history = bundle_history(bundle, HISTORY_READ, error);
    if (!history)
        return NULL;
    /* A frame may name a path that git cannot look up, which is a file that is not there. */
    g_autoptr(GError) cause = NULL;
    g_autoptr(Tree) tree = history_excerpt(history, bundle->manifest->buggy, wanted, &cause);
    if (error_pass_storage(error, cause))
        return NULL;
    g_autoptr(json_t) excerpts = json_array();
    int lines_left = MAX_LINES;
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = tree ? g_hash_table_lookup(tree, path) : NULL;
        if (!file)
            continue;
        g_autoptr(GArray) lines = lines_in(frames, path, &lines_left);
        g_autoptr(GBytes) source = history_blob(history, file->blob, error);
        if (!source)
            return NULL;
        add_excerpts(excerpts, path, source, lines);
    }
    return g_steal_pointer(&excerpts);
}

static json_t *line_of(History *history, Tree *tree, const Suspect *suspect, GError **error) {
    g_autoptr(GBytes) source = history_file(history, tree, suspect->file, error);
    gsize size = 0;
    const char *text = source ? g_bytes_get_data(source, &size) : NULL;
    size_t at = 0;
    for (int64_t line = 1; at < size && line < suspect->line; at++)
        line += text[at] == '\n';
    if (at == size || suspect->line < 1)
        return NULL;
    g_autofree char *line = g_strndup(text + at, MIN(size - at, 2 * MAX_LINE));
    line[strcspn(line, "\r\n")] = '\0';
    return clip_start(g_strstrip(line), MAX_LINE);
}

json_t *metadata_ranking(const Bundle *bundle, GError **error) {
    const Ranking *ranking = bundle->manifest->ranking;
    g_autoptr(History) history = ranking ? bundle_history(bundle, HISTORY_READ, error) : NULL;
    g_autoptr(Tree) tree = history ? history_tree(history, bundle->manifest->buggy, error) : NULL;
    if (!tree)
        return json_null();
    json_t *lines = json_array();
    FOR_EACH (const Suspect, suspect, ranking->suspects) {
        json_t *text = suspect_index < MAX_SUSPECTS ? line_of(history, tree, suspect, error) : NULL;
        if (text)
            json_array_append_new(
                lines,
                json_pack("{so sI sf so sb sb}", "file", clip_start(suspect->file, MAX_LINE),
                          "line", (json_int_t)suspect->line, "score",
                          (double)CLAMP(suspect->score, 0, RANKING_FULL_SCORE) / RANKING_FULL_SCORE,
                          "text", text, "on_stack", suspect->frame > 0, "changed",
                          suspect->changed));
    }
    return json_pack("{ss sI sI so}", "method", ranking_method_names[ranking->method],
                     "failing_runs", (json_int_t)MAX(ranking->failing, 0), "passing_runs",
                     (json_int_t)MAX(ranking->passing, 0), "lines", lines);
}
