/* Reads the sources on both sides of an edit. */
#include "faults/evidence/evidence_parts.h"

#include "lang/lexer.h"

const Frame *evidence_failure_site(const Evidence *evidence) {
    const Failure *failure = evidence_own_sample(evidence)->buggy->failure;
    const Frame *site = failure ? failure_site(failure) : NULL;
    return site && site->file && site->line > 0 &&
                   g_hash_table_contains(evidence->setup.buggy, site->file)
               ? site
               : NULL;
}

GBytes *edit_source(const Edit *edit, Tree *tree, const char *path) {
    return history_file(edit->history, tree, path, edit->error);
}

SourceLines hunk_old_lines(const Hunk *hunk) {
    return hunk->kind == HUNK_FILE ? (SourceLines){1, G_MAXINT}
                                   : (SourceLines){hunk->old_start + 1, hunk->old_lines};
}

SourceLines hunk_new_lines(const Hunk *hunk) {
    return hunk->kind == HUNK_FILE ? (SourceLines){1, G_MAXINT}
                                   : (SourceLines){hunk->new_start + 1, hunk->new_lines};
}

const Hunk *edit_hunk_at(const Edit *edit, const char *path, int64_t line) {
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        SourceLines lines = hunk_old_lines(hunk);
        if (strcmp(hunk->path, path) == 0 && line >= lines.first &&
            line < lines.first + lines.count)
            return hunk;
    }
    return NULL;
}

static char *code_at(const Edit *edit, Tree *tree, const char *path, SourceLines lines) {
    g_autoptr(GBytes) source = language_of_file(path) ? edit_source(edit, tree, path) : NULL;
    return source_code_at(path, source, lines);
}

char *edit_old_code(const Edit *edit, const Hunk *hunk) {
    return code_at(edit, edit->buggy, hunk->path, hunk_old_lines(hunk));
}

char *edit_new_code(const Edit *edit, const Hunk *hunk) {
    return code_at(edit, edit->tree, hunk->path, hunk_new_lines(hunk));
}

Tree *edit_tree_with(const Edit *edit, Tree *tree, const char *path, GBytes *bytes) {
    Tree *copy = tree_copy(tree);
    const TreeFile *file = g_hash_table_lookup(tree, path);
    g_autofree char *blob = history_add_blob(edit->history, bytes, edit->error);
    if (blob)
        tree_set(copy, path, blob, file->mode);
    return copy;
}

static int count_early_exits(const Edit *edit, Tree *tree, const char *path) {
    g_autoptr(GBytes) source = edit_source(edit, tree, path);
    g_autofree char *text =
        source ? text_from_output(g_bytes_get_data(source, NULL), g_bytes_get_size(source)) : NULL;
    return text ? lexer_count_early_exits(language_of_file(path), text) : 0;
}

char *edit_find_dead_code(const Edit *edit) {
    Tree *buggy = edit->buggy;
    g_autoptr(GPtrArray) paths = tree_changes(buggy, edit->tree);
    FOR_EACH (const char, path, paths)
        if (language_of_file(path) && g_hash_table_contains(buggy, path) &&
            count_early_exits(edit, edit->tree, path) > count_early_exits(edit, buggy, path))
            return g_strdup(path);
    return NULL;
}

GPtrArray *edit_quoted_words(const Edit *edit, Tree *tree, const char *path, SourceLines lines) {
    GPtrArray *words = strings_new();
    g_autoptr(GBytes) source = language_of_file(path) ? edit_source(edit, tree, path) : NULL;
    source_add_quoted_words(path, source, lines, words);
    return words;
}
