#include "store/history/hunks.h"

#include <git2.h>

enum {
    MAX_FOR_MOVES = 2000 /* with more hunks, moves are not looked for, as that is quadratic */
};

typedef struct {
    GPtrArray *hunks;
    const char *path;
} Collector;

static void add_hunk(GPtrArray *hunks, const char *path, const Hunk *facts) {
    Hunk *hunk = g_malloc(sizeof *hunk + strlen(path) + 1);
    *hunk = *facts;
    hunk->leader = hunks->len;
    memcpy(hunk->path, path, strlen(path) + 1);
    g_ptr_array_add(hunks, hunk);
}

/* git counts from 1, but names an empty range by the line before it. */
static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *context) {
    (void)delta;
    const Collector *collector = context;
    add_hunk(collector->hunks, collector->path,
             &(Hunk){HUNK_LINES, hunk->old_start - (hunk->old_lines > 0), hunk->old_lines,
                     hunk->new_start - (hunk->new_lines > 0), hunk->new_lines, 0});
    return 0;
}

static bool add_edits(History *history, const TreeFile *from, const TreeFile *to,
                      Collector *collector, GError **error) {
    g_autoptr(GBytes) before = history_blob(history, from->blob, error);
    g_autoptr(GBytes) after = history_blob(history, to->blob, error);
    if (!before || !after)
        return false;
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.context_lines = 0;
    options.flags = GIT_DIFF_INDENT_HEURISTIC;
    guint count = collector->hunks->len;
    git_diff_buffers(g_bytes_get_data(before, NULL), g_bytes_get_size(before), NULL,
                     g_bytes_get_data(after, NULL), g_bytes_get_size(after), NULL, &options, NULL,
                     NULL, on_hunk, NULL, collector);
    if (collector->hunks->len == count && !g_bytes_equal(before, after))
        add_hunk(collector->hunks, collector->path, &(Hunk){.kind = HUNK_FILE});
    else if (from->mode != to->mode)
        add_hunk(collector->hunks, collector->path, &(Hunk){.kind = HUNK_MODE});
    return true;
}

/* A position in a text, at the start of a line. */
typedef struct {
    const char *at;
    const char *end;
    int line;
} Lines;

static Lines lines_of(GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    data = size ? data : "";
    return (Lines){data, data + size, 0};
}

/* Moves on to the line with index `up_to`, and adds the lines on the way to `kept`, if given. */
static void pass_lines(Lines *lines, int up_to, GString *kept) {
    const char *start = lines->at;
    for (; lines->line < up_to && lines->at < lines->end; lines->line++) {
        const char *newline = memchr(lines->at, '\n', (size_t)(lines->end - lines->at));
        lines->at = newline ? newline + 1 : lines->end;
    }
    if (kept)
        g_string_append_len(kept, start, lines->at - start);
}

/* Applies the `count` hunks of one file that start at `hunks`. */
static bool apply_to_file(History *history, Tree *tree, Tree *to, Hunk *const *hunks, guint count,
                          GError **error) {
    const char *path = hunks[0]->path;
    g_autoptr(GBytes) before = history_file(history, tree, path, error);
    g_autoptr(GBytes) after = history_file(history, to, path, error);
    if (!before || !after)
        return false;
    Lines old = lines_of(before);
    Lines new = lines_of(after);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count && hunks[i]->kind == HUNK_LINES; i++) {
        pass_lines(&old, hunks[i]->old_start, text);
        pass_lines(&old, hunks[i]->old_start + hunks[i]->old_lines, NULL);
        pass_lines(&new, hunks[i]->new_start, NULL);
        pass_lines(&new, hunks[i]->new_start + hunks[i]->new_lines, text);
    }
    pass_lines(&old, G_MAXINT, text);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    g_autofree char *blob = history_add_blob(history, bytes, error);
    const TreeFile *file =
        g_hash_table_lookup(hunks[count - 1]->kind == HUNK_MODE ? to : tree, path);
    if (blob)
        tree_set(tree, path, blob, file->mode);
    return blob != NULL;
}

Tree *hunks_apply(History *history, Tree *from, Tree *to, const GPtrArray *hunks, GError **error) {
    g_autoptr(Tree) tree = tree_copy(from);
    Hunk *const *all = (Hunk *const *)hunks->pdata;
    for (guint first = 0, end = 0; first < hunks->len; first = end) {
        while (end < hunks->len && strcmp(all[end]->path, all[first]->path) == 0)
            end++;
        if (all[first]->kind == HUNK_FILE)
            tree_take(tree, to, all[first]->path);
        else if (!apply_to_file(history, tree, to, all + first, end - first, error))
            return NULL;
    }
    return g_steal_pointer(&tree);
}

static GBytes *text_of(History *history, Tree *tree, const Hunk *hunk, int start, int count,
                       GError **error) {
    g_autoptr(GBytes) bytes = history_file(history, tree, hunk->path, error);
    if (!bytes || hunk->kind != HUNK_LINES)
        return g_steal_pointer(&bytes);
    Lines lines = lines_of(bytes);
    GString *text = g_string_new(NULL);
    pass_lines(&lines, start, NULL);
    pass_lines(&lines, start + count, text);
    return g_string_free_to_bytes(text);
}

GBytes *hunk_new_text(History *history, Tree *to, const Hunk *hunk, GError **error) {
    return text_of(history, to, hunk, hunk->new_start, hunk->new_lines, error);
}

/* Returns the text without white space, since moved lines may be indented anew, or "" if it is only
 * punctuation. */
static char *without_spaces(GBytes *bytes) {
    GString *kept = g_string_new(NULL);
    bool has_word = false;
    for (Lines text = bytes ? lines_of(bytes) : (Lines){0}; text.at < text.end; text.at++) {
        has_word |= g_ascii_isalnum(*text.at);
        if (*text.at && !g_ascii_isspace(*text.at))
            g_string_append_c(kept, *text.at);
    }
    return g_string_free(g_string_truncate(kept, has_word ? kept->len : 0), FALSE);
}

static void join_groups(GPtrArray *hunks, const Hunk *a, const Hunk *b) {
    guint first = MIN(a->leader, b->leader);
    guint second = MAX(a->leader, b->leader);
    FOR_EACH (Hunk, hunk, hunks)
        hunk->leader = hunk->leader == second ? first : hunk->leader;
}

/* Gives the two hunks of a move one leader, so that they are kept or dropped together. Half a move
 * is a deletion, which often ends a failure without being its fix. */
static bool group_moves(History *history, Tree *from, Tree *to, GPtrArray *hunks, GError **error) {
    g_autoptr(GPtrArray) removed = strings_new();
    g_autoptr(GPtrArray) added = strings_new();
    FOR_EACH (const Hunk, hunk, hunks) {
        bool counts = hunk->kind == HUNK_LINES && hunks->len <= MAX_FOR_MOVES;
        g_autoptr(GBytes) old_text =
            counts ? text_of(history, from, hunk, hunk->old_start, hunk->old_lines, error) : NULL;
        g_autoptr(GBytes) new_text = counts ? hunk_new_text(history, to, hunk, error) : NULL;
        if (counts && (!old_text || !new_text))
            return false;
        g_ptr_array_add(removed, without_spaces(old_text));
        g_ptr_array_add(added, without_spaces(new_text));
    }
    FOR_EACH (const char, gone, removed) {
        const Hunk *source = hunks->pdata[gone_index];
        if (!*gone)
            continue;
        FOR_EACH (const char, come, added) {
            const Hunk *target = hunks->pdata[come_index];
            bool is_same = (source->new_lines == 0 && strstr(come, gone)) ||
                           (target->old_lines == 0 && *come && strstr(gone, come));
            if (is_same && source != target && g_strcmp0(source->path, target->path) == 0) {
                join_groups(hunks, source, target);
                break;
            }
        }
    }
    return true;
}

GPtrArray *hunks_between(History *history, Tree *from, Tree *to, GError **error) {
    g_autoptr(GPtrArray) hunks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = tree_changes(from, to);
    FOR_EACH (const char, path, paths) {
        const TreeFile *before = g_hash_table_lookup(from, path);
        const TreeFile *after = g_hash_table_lookup(to, path);
        if (!before || !after || before->mode == HISTORY_SYMLINK || after->mode == HISTORY_SYMLINK)
            add_hunk(hunks, path, &(Hunk){.kind = HUNK_FILE});
        else if (!add_edits(history, before, after, &(Collector){hunks, path}, error))
            return NULL;
    }
    return group_moves(history, from, to, hunks, error) ? g_steal_pointer(&hunks) : NULL;
}

bool hunks_map_line(const GPtrArray *hunks, const char *path, int64_t old_line, int64_t new_line) {
    int64_t shift = 0;
    FOR_EACH (const Hunk, hunk, hunks) {
        if (strcmp(hunk->path, path) != 0 || hunk->kind != HUNK_LINES ||
            old_line <= hunk->old_start)
            continue;
        if (old_line <= hunk->old_start + hunk->old_lines)
            return new_line > hunk->new_start && new_line <= hunk->new_start + hunk->new_lines;
        shift += hunk->new_lines - hunk->old_lines;
    }
    return new_line == old_line + shift;
}

int64_t hunks_follow_line(const GPtrArray *hunks, const char *path, int64_t line) {
    int64_t shift = 0;
    FOR_EACH (const Hunk, hunk, hunks) {
        if (strcmp(hunk->path, path) != 0 || hunk->kind == HUNK_MODE ||
            (hunk->kind == HUNK_LINES && line <= hunk->old_start))
            continue;
        if (hunk->kind == HUNK_FILE || line <= hunk->old_start + hunk->old_lines)
            return hunk->kind == HUNK_LINES && hunk->new_lines > 0
                       ? hunk->new_start + MIN(line - hunk->old_start, hunk->new_lines)
                       : 0;
        shift += hunk->new_lines - hunk->old_lines;
    }
    return line + shift;
}
