/* Takes back one kind of thing that the edit has added, to run the case again. If it then fails as
 * before, its pass was owed to that. The rule against new exits is here too. */
#include "faults/evidence/evidence_parts.h"

#include <sys/wait.h>

Tree *rewritten_tree(const Edit *edit, RewriteKind kind, const char **path) {
    g_autoptr(Tree) tree = NULL;
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(SourceLines));
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        SourceLines added = hunk_new_lines(hunk);
        g_array_append_val(lines, added);
        const Hunk *next =
            hunk_index + 1 < edit->hunks->len ? edit->hunks->pdata[hunk_index + 1] : NULL;
        if (next && strcmp(next->path, hunk->path) == 0)
            continue;
        g_autoptr(GBytes) source =
            language_of_file(hunk->path) ? edit_source(edit, edit->tree, hunk->path) : NULL;
        g_autoptr(GBytes) bytes = source ? source_rewrite(hunk->path, source, lines, kind) : NULL;
        g_array_set_size(lines, 0);
        if (!bytes)
            continue;
        *path = tree ? *path : hunk->path;
        g_autoptr(Tree) earlier = tree;
        tree = edit_tree_with(edit, earlier ? earlier : edit->tree, hunk->path, bytes);
    }
    return g_steal_pointer(&tree);
}

/* A handler that throws the error on may change its stack, but not its type. */
bool fails_as_before(const Edit *edit, Tree *tree) {
    const Sample *own = evidence_own_sample(edit->evidence);
    if (!tree || !own->buggy->has_fault)
        return false;
    g_autoptr(Behaviour) now =
        behaviour_on(edit->evidence, edit->runner, tree, own->test_case, edit->error);
    return now->has_fault || (now->failure && now->failure->kind == KIND_EXCEPTION &&
                              failure_likeness(own->buggy->failure, now->failure) >= 2);
}

/* Whether a run that succeeds does so by one of the exits that the tree has marked. */
static bool ends_by_new_exit(const Edit *edit, Tree *marked, const Case *test_case) {
    Case whole = *test_case;
    Failure of_process = {.kind = KIND_EXIT};
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    of_process.frames = of_process.tests = none;
    whole.failure = &of_process;
    whole.runs_only_its_tests = false;
    g_autoptr(Behaviour) now =
        behaviour_on(edit->evidence, edit->runner, marked, &whole, edit->error);
    return now->failure && now->failure->status == W_EXITCODE(SOURCE_MARKED_STATUS, 0);
}

char *check_new_exits(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    const char *path = NULL;
    g_autoptr(Tree) marked = rewritten_tree(edit, REWRITE_EXIT, &path);
    for (guint i = 0; marked && i < evidence->samples->len; i++) {
        const Sample *sample = evidence->samples->pdata[i];
        bool is_test = sample->kind == SAMPLE_CASE
                           ? evidence_is_of_test(evidence)
                           : sample->kind == SAMPLE_TEST_PROGRAM && !sample->buggy->failure;
        bool has_lost_work = sample->kind != SAMPLE_CUT && behaviour_succeeds(sample->buggy) &&
                             !behaviours_are_equal(sample->buggy, sample->fixed);
        if ((is_test || has_lost_work) && !sample->fixed->failure &&
            ends_by_new_exit(edit, marked, sample->test_case))
            return is_test ? g_strdup_printf("a new exit in %s ends a test before its checks", path)
                           : g_strdup_printf("a new exit in %s ends runs that worked, such as %s",
                                             path, sample->name);
    }
    return NULL;
}

bool evidence_doubts_edit(History *history, Tree *before, Tree *now, const Case *test_case,
                          GError **error) {
    g_autoptr(GPtrArray) hunks = hunks_between(history, before, now, error);
    Edit edit = {history, before, now, hunks, error, NULL, NULL};
    static const RewriteKind kinds[] = {REWRITE_SWITCH, REWRITE_CATCH_ALL, REWRITE_EXIT};
    for (size_t i = 0; hunks && i < G_N_ELEMENTS(kinds); i++) {
        const char *path = NULL;
        g_autoptr(Tree) rewritten = kinds[i] != REWRITE_EXIT || case_is_test_run(test_case)
                                        ? rewritten_tree(&edit, kinds[i], &path)
                                        : NULL;
        if (rewritten)
            return true;
    }
    g_autofree char *cut_off = edit_find_dead_code(&edit);
    return cut_off != NULL;
}
