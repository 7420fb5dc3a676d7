/* The rules that take back one kind of thing that the edit has added, and run the case again. If it
 * then fails as before, its pass was owed to that. */
#include "faults/evidence/evidence_parts.h"

#include <sys/wait.h>

/* Returns NULL if the edit has added nothing of that kind. `path` gets the first file that has. */
static Tree *rewritten_tree(const Edit *edit, RewriteKind kind, const char **path) {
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
static bool fails_as_before(const Edit *edit, Tree *tree) {
    const Sample *own = evidence_own_sample(edit->evidence);
    if (!tree || !own->buggy->has_fault)
        return false;
    g_autoptr(Behaviour) now =
        behaviour_on(edit->evidence, edit->runner, tree, own->test_case, edit->error);
    return now->has_fault || (now->failure && now->failure->kind == KIND_EXCEPTION &&
                              failure_likeness(own->buggy->failure, now->failure) >= 2);
}

static char *without_blanks(char *text) {
    static GRegex *blanks;
    report_rewrite(&text, &blanks, "\\s+", "");
    return text;
}

static bool is_subsequence(const char *part, const char *whole) {
    for (; *part && *whole; whole++)
        part += *part == *whole;
    return !*part;
}

/* Returns the hunk that has only removed the failed assertion or a part of it, or has made it
 * always hold. One that always fails checks nothing, and stands for code that is yet to come. */
static const Hunk *find_removed_check(const Edit *edit) {
    static GRegex *never;
    static GRegex *always;
    const Failure *failure = evidence_own_sample(edit->evidence)->buggy->failure;
    const Frame *site = evidence_failure_site(edit->evidence);
    const Hunk *hunk = site && !site->in_test && failure->kind == KIND_ASSERTION
                           ? edit_hunk_at(edit, site->file, site->line)
                           : NULL;
    if (!hunk)
        return NULL;
    g_autofree char *old = without_blanks(edit_old_code(edit, hunk));
    g_autofree char *new = without_blanks(edit_new_code(edit, hunk));
    g_autofree char *check = without_blanks(g_strdup(failure->title ? failure->title : ""));
    if (text_matches(&never, "assert!?\\(?(?:0|[fF]alse|!\")(?![\\w<>=!])", old))
        return NULL;
    bool is_gone = strstr(old, check) && *check ? !strstr(new, check) : !strstr(new, "assert");
    return (is_gone && (is_subsequence(new, old) || strcmp(new, "pass") == 0)) ||
                   text_matches(&always,
                                "assert!?\\(?(?:1|[tT]rue)(?:\\)|\\|\\||or|;|$)|"
                                "assert.*(?:\\|\\||or)(?:1|[tT]rue)(?:\\)|;|$)",
                                new)
               ? hunk
               : NULL;
}

char *check_switches(const Edit *edit) {
    /* A signal or a hang comes from no check, so other runs have to tell what the edit has lost. */
    FailureKind kind = edit->evidence->test_case->failure->kind;
    if (kind == KIND_SIGNAL || kind == KIND_HANG)
        return NULL;
    const char *path = NULL;
    g_autoptr(Tree) switched_on = rewritten_tree(edit, REWRITE_SWITCH, &path);
    if (fails_as_before(edit, switched_on))
        return g_strdup_printf("it only switches a check or some code off in %s", path);
    const Hunk *removal = find_removed_check(edit);
    if (!removal)
        return NULL;
    g_autoptr(GPtrArray) others = g_ptr_array_copy(edit->hunks, NULL, NULL);
    g_ptr_array_set_free_func(others, NULL);
    g_ptr_array_remove(others, (Hunk *)removal);
    const Evidence *evidence = edit->evidence;
    g_autoptr(Tree) restored =
        hunks_apply(evidence->history, evidence->setup.buggy, edit->tree, others, edit->error);
    return others->len == 0 || fails_as_before(edit, restored)
               ? g_strdup_printf("it only removes the failing assertion in %s", removal->path)
               : NULL;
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

static GStrv output_lines(const Behaviour *behaviour, bool masks_numbers) {
    static GRegex *numbers;
    g_autofree char *text = text_from_output(g_bytes_get_data(behaviour->output, NULL),
                                             g_bytes_get_size(behaviour->output));
    if (masks_numbers)
        report_rewrite(&text, &numbers, "-?\\d[\\d.]*", "#");
    return g_strsplit(g_strchomp(text), "\n", -1);
}

/* Whether `now` has the last line of a run that succeeds, which the failing run did not come to.
 * The line may have other numbers if it is the only one of its form, as a total is. */
static bool prints_last_line_of(const Behaviour *good, const Sample *failing, bool masks_numbers) {
    g_auto(GStrv) wanted = output_lines(good, masks_numbers);
    g_auto(GStrv) before = output_lines(failing->buggy, masks_numbers);
    g_auto(GStrv) now = output_lines(failing->fixed, masks_numbers);
    guint count = g_strv_length(wanted);
    g_autofree char *last = count > 0 ? g_steal_pointer(&wanted[count - 1]) : NULL;
    return last && g_strv_length(now) > g_strv_length(before) &&
           g_strv_contains((const char *const *)now, last) &&
           !g_strv_contains((const char *const *)before, last) &&
           !g_strv_contains((const char *const *)wanted, last);
}

static bool ends_as(const Sample *neighbour, const Sample *failing) {
    /* The edit may also have reworded the output. */
    const Behaviour *good =
        behaviour_succeeds(neighbour->fixed) ? neighbour->fixed : neighbour->buggy;
    if (!behaviour_succeeds(neighbour->buggy) || !failing->buggy->is_known ||
        !failing->fixed->is_known)
        return false;
    return prints_last_line_of(good, failing, false) || prints_last_line_of(good, failing, true) ||
           (*good->file_names && strcmp(good->file_names, failing->fixed->file_names) == 0 &&
            strcmp(failing->buggy->file_sums, failing->fixed->file_sums) != 0);
}

/* Whether the run does work after the point at which it used to fail. */
static bool work_goes_on(const Evidence *evidence) {
    if (evidence->without_bad_line &&
        ends_as(evidence->without_bad_line, evidence->before_good_line))
        return true;
    FOR_EACH (const Sample, sample, evidence->samples)
        if (sample->kind == SAMPLE_VALUE && !evidence->without_bad_line &&
            ends_as(sample, evidence_own_sample(evidence)))
            return true;
    return false;
}

/* Whether the case now succeeds, and says no more than when it failed, though its neighbours do. */
static bool gives_up_in_silence(const Evidence *evidence) {
    const Sample *own = evidence_own_sample(evidence);
    if (!behaviour_succeeds(own->fixed) || !own->buggy->is_known || *own->fixed->errors ||
        !g_bytes_equal(own->fixed->output, own->buggy->output))
        return false;
    const Sample *rest = evidence->without_bad_line;
    return rest && g_bytes_get_size(rest->buggy->output) > g_bytes_get_size(own->fixed->output);
}

char *check_handlers(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    const Sample *own = evidence_own_sample(evidence);
    const Failure *failure = own->buggy->failure;
    if (!failure || !failure_is_crash(failure) || work_goes_on(evidence))
        return NULL;
    if (WIFSIGNALED(failure->status) && own->fixed->caught_signal == WTERMSIG(failure->status) &&
        own->buggy->caught_signal != own->fixed->caught_signal)
        return g_strdup("the same signal still comes, and a handler swallows it");
    static const RewriteKind kinds[] = {REWRITE_CATCH_ALL, REWRITE_HANDLER};
    for (size_t i = 0; i < (gives_up_in_silence(evidence) ? 2 : 1); i++) {
        const char *path = NULL;
        g_autoptr(Tree) passing_on = rewritten_tree(edit, kinds[i], &path);
        if (fails_as_before(edit, passing_on))
            return g_strdup_printf(
                "the same error is still raised, and a handler in %s swallows it", path);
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
