/* What a candidate's edits of build scripts may do: add files and libraries. Any other edit could
 * switch a check off or leave a test out. */
#include "share/check/candidate_parts.h"

#include "lang/build_scripts.h"
#include "lang/report.h"

static void append_added_lines(GString *text, GBytes *patch) {
    static GRegex *added;
    g_autofree char *all = text_from_output(g_bytes_get_data(patch, NULL), g_bytes_get_size(patch));
    g_autoptr(GMatchInfo) match =
        report_search(&added, "", "^(?:[> \\t]|\\e\\[[\\d;]*m)*\\+(?!\\+\\+ )(.*)", all);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *line = report_group(match, 1);
        g_string_append_printf(text, "%s\n", line ? line : "");
    }
}

char *script_edits_text(const Candidate *candidate) {
    GString *text = g_string_new(NULL);
    bool has_left_out = false;
    FOR_EACH (const char, path, candidate->skipped)
        has_left_out |= build_script_is_named(path);
    if (has_left_out && candidate->patch)
        append_added_lines(text, candidate->patch);
    FOR_EACH (const char, path, candidate->changes) {
        if (!build_script_is_named(path))
            continue;
        g_autofree char *script =
            checker_file_text(candidate->checker, candidate->tree, path, candidate->error);
        g_string_append_printf(text, "%s\n", script);
    }
    return g_string_free(text, FALSE);
}

static GPtrArray *words_in(const Candidate *candidate, Tree *tree, const char *path) {
    g_autofree char *text = checker_file_text(candidate->checker, tree, path, candidate->error);
    return build_script_words(text);
}

/* Whether the word names a file that the candidate adds or deletes, or its object. */
static bool names_moved_file(const Candidate *candidate, const char *word) {
    const char *name = path_name(word);
    size_t stem = strcspn(name, ".");
    FOR_EACH (const char, path, candidate->changes)
        if (word[0] != '-' && name[stem] && strncmp(path_name(path), name, stem + 1) == 0 &&
            (candidate_adds(candidate, path) || !g_hash_table_contains(candidate->tree, path)))
            return true;
    return false;
}

/* Returns the words of the script that the candidate has to keep. A word that the developer's fix
 * adds or removes is not among them. */
static char *fixed_words(const Candidate *candidate, Tree *tree, const char *path) {
    Tree *const *sides = candidate->checker->trees;
    g_autoptr(GPtrArray) before = words_in(candidate, sides[SIDE_BUGGY], path);
    g_autoptr(GPtrArray) after = words_in(candidate, sides[SIDE_FIXED] ?: sides[SIDE_BUGGY], path);
    g_autoptr(GHashTable) in_buggy = table_new(NULL);
    g_autoptr(GHashTable) in_fix = table_new(NULL);
    set_add_all(in_buggy, before);
    set_add_all(in_fix, after);
    g_autofree char *text = checker_file_text(candidate->checker, tree, path, candidate->error);
    g_autoptr(GPtrArray) libraries = build_script_libraries(text);
    g_autoptr(GPtrArray) words = build_script_words(text);
    GString *kept = g_string_new(NULL);
    FOR_EACH (const char, word, words)
        if (g_hash_table_contains(in_buggy, word) == g_hash_table_contains(in_fix, word) &&
            !strings_contain(libraries, word) && !names_moved_file(candidate, word))
            g_string_append_printf(kept, "%s ", word);
    return g_string_free(kept, FALSE);
}

void script_edits_restrict(Candidate *candidate) {
    Tree *buggy = candidate->checker->trees[SIDE_BUGGY];
    Tree *fixed = candidate->checker->trees[SIDE_FIXED];
    for (guint i = candidate->changes->len; i-- > 0;) {
        const char *path = candidate->changes->pdata[i];
        if (!build_script_is_named(path) ||
            (fixed && !tree_differs_at(candidate->tree, fixed, path)))
            continue;
        g_autofree char *before = fixed_words(candidate, buggy, path);
        g_autofree char *now = fixed_words(candidate, candidate->tree, path);
        if (strcmp(before, now) == 0)
            continue;
        tree_take(candidate->tree, buggy, path);
        strings_add_once(candidate->skipped, path);
        g_ptr_array_remove_index(candidate->changes, i);
    }
}
