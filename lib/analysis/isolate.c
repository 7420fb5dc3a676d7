/* Finds the hunks of a verified fix that its cases need, by delta debugging. Each set of hunks is
 * applied to the buggy tree, built, and put to the fix check. The set that is found must then do
 * as the whole edit does in all further runs. If it does not, the search is repeated, and each set
 * is also put to the runs that have differed. */
#include "analysis/analysis.h"

#include "faults/prove/stored_fix.h"
#include "lang/build_scripts.h"
#include "store/blobs.h"
#include "store/history/hunks.h"
#include "util/search/search.h"

enum {
    FAR = 1 << 20, /* in lines: further than any in a file of the stack */
    GUESSED = -1,  /* the distance of a hunk that guess_hunks has found */
    PER_FRAME = 10,
    MAX_SEARCHES = 8, /* after that, all hunks are kept */
};

typedef struct {
    const Hunk *hunk;
    guint index; /* in the diff. It also stands for the hunks whose leader it is */
    int64_t distance;
} SuspectHunk;

typedef struct {
    StoredFix *fix;
    Tree *target;     /* from stored_fix_edit */
    GPtrArray *hunks; /* from the buggy tree to that */
    GArray *suspects; /* see order_suspects */
    Runner *runner;
    BuildMode mode;           /* of that runner */
    StoredEvidence *evidence; /* NULL in the first search */
    const bool *required;     /* by suspect: a set without it is not tried. May be NULL */
    guint smallest;           /* the fewest hunks that have been enough so far */
} HunkSearch;

static int64_t distance_of(const Hunk *hunk, const Failure *failure, const Recipe *recipe) {
    int64_t nearest = recipe_has_source(recipe, hunk->path) ? FAR : 2 * FAR;
    FOR_EACH (const Frame, frame, failure->frames) {
        int64_t lines = MAX(
            MAX(hunk->old_start + 1 - frame->line, frame->line - hunk->old_start - hunk->old_lines),
            0);
        if (frame->own && g_strcmp0(frame->file, hunk->path) == 0)
            nearest = MIN(nearest, lines + (int64_t)frame_index * PER_FRAME);
    }
    return nearest;
}

static int by_distance(const void *a, const void *b) {
    int64_t difference = ((const SuspectHunk *)a)->distance - ((const SuspectHunk *)b)->distance;
    return (difference > 0) - (difference < 0);
}

static GArray *find_suspects(const StoredFix *fix, const GPtrArray *hunks) {
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(SuspectHunk));
    FOR_EACH (const Hunk, hunk, hunks) {
        SuspectHunk suspect = {hunk, hunk_index,
                               distance_of(hunk, fix->job->fault->failure, fix->fixed_recipe)};
        if (hunk->leader == hunk_index)
            g_array_append_val(suspects, suspect);
    }
    return suspects;
}

/* Returns a flag for each hunk of the diff, which is set for the chosen suspects. */
static bool *marks_of(const HunkSearch *search, const bool *chosen) {
    bool *marks = g_new0(bool, search->hunks->len + 1);
    for (guint i = 0; i < search->suspects->len; i++)
        marks[g_array_index(search->suspects, SuspectHunk, i).index] = chosen[i];
    return marks;
}

/* The chosen suspects' hunks, in the order of the diff. */
static GPtrArray *hunks_of(const HunkSearch *search, const bool *chosen) {
    g_autofree bool *marks = marks_of(search, chosen);
    GPtrArray *hunks = g_ptr_array_new();
    FOR_EACH (Hunk, hunk, search->hunks)
        if (marks[hunk->leader])
            g_ptr_array_add(hunks, hunk);
    return hunks;
}

static Answer is_like_whole(const HunkSearch *search, Tree *tree, Comparing comparing) {
    FaultJob *job = search->fix->job;
    const StoredEvidence *stored = search->evidence;
    g_autofree char *difference =
        evidence_compare_part(stored->evidence, stored->runner, tree, comparing, &job->error);
    if (difference)
        g_debug("a set of hunks is not the whole fix: %s", difference);
    return fault_job_has_stopped(job) ? ANSWER_STOP : difference ? ANSWER_NO : ANSWER_YES;
}

static Answer fixes_in(const HunkSearch *search, Runner *runner, const bool *chosen) {
    FaultJob *job = search->fix->job;
    g_autoptr(GPtrArray) hunks = hunks_of(search, chosen);
    g_autoptr(Tree) tree =
        hunks_apply(job->context.history, search->fix->buggy, search->target, hunks, &job->error);
    g_autoptr(CheckResult) result =
        tree ? fault_job_check(job, runner, tree, RUN_EXPECT_PASS) : NULL;
    if (!result || fault_job_has_stopped(job))
        return ANSWER_STOP;
    /* Another fault's test may have ended or stalled the run before this one's had a result. */
    if ((check_result_is(result, RESULT_INCONCLUSIVE) || check_result_is(result, RESULT_TIMEOUT)) &&
        fault_job_stop_sharing(job))
        return fixes_in(search, runner, chosen);
    if (!check_result_is(result, RESULT_PASS))
        return result->build_failure ? ANSWER_UNKNOWN : ANSWER_NO;
    return search->evidence ? is_like_whole(search, tree, COMPARE_KNOWN) : ANSWER_YES;
}

static Answer fixes(const bool *chosen, void *context) {
    HunkSearch *search = context;
    for (guint i = 0; search->required && i < search->suspects->len; i++)
        if (search->required[i] && !chosen[i])
            return ANSWER_NO;
    g_autoptr(GPtrArray) hunks = hunks_of(search, chosen);
    budget_report(search->fix->job->budget, "trying %u of %u hunks; %u are enough so far",
                  hunks->len, search->hunks->len, search->smallest);
    Answer answer = fixes_in(search, search->runner, chosen);
    if (answer == ANSWER_YES)
        search->smallest = MIN(search->smallest, hunks->len);
    return answer;
}

/* Runs the tests that the case shares its replays with, on the suspects whose number has that bit.
 * The numbers start at 1. Returns NULL if the tree does not build. */
static RunResult *run_with_bit(const HunkSearch *search, Runner *runner, const CheckedCase *checked,
                               guint bit) {
    FaultJob *job = search->fix->job;
    g_autofree bool *chosen = g_new(bool, search->suspects->len);
    for (guint i = 0; i < search->suspects->len; i++)
        chosen[i] = (i + 1) & bit;
    g_autoptr(GPtrArray) hunks = hunks_of(search, chosen);
    g_autoptr(Tree) tree =
        hunks_apply(job->context.history, search->fix->buggy, search->target, hunks, &job->error);
    job->rebuilds++;
    RunOptions options = {.goal = RUN_SINGLE, .shared = checked->shared};
    return tree && runner_build(runner, tree, 0, &job->error) && !runner->build_failure
               ? runner_run(runner, checked->test_case, &options, &job->error)
               : NULL;
}

/* If a test needs a single hunk, the runs in which it passes spell that hunk's number. So one run
 * for each bit tells which hunks all the tests need that the edit has fixed. The runs serve all the
 * faults of a suite, since the suspects are still in the order of the diff. */
static void guess_hunks(const HunkSearch *search, BuildMode mode, const CheckedCase *checked) {
    const GPtrArray *tests = checked->shared->tests;
    g_autoptr(Runner) runner = stored_fix_runner(search->fix, mode);
    g_autofree guint *numbers = g_new0(guint, tests->len);
    for (guint bit = 1; bit <= search->suspects->len; bit <<= 1) {
        g_autoptr(RunResult) run = run_with_bit(search, runner, checked, bit);
        for (guint i = 0; run && run->outcome->tests && i < tests->len; i++) {
            const TestResult *test = test_report_find(run->outcome->tests, tests->pdata[i]);
            numbers[i] |= test && test->status == TEST_PASSED ? bit : 0;
        }
    }
    for (guint i = 0; i < tests->len; i++)
        if (numbers[i] > 0 && numbers[i] <= search->suspects->len)
            g_array_index(search->suspects, SuspectHunk, numbers[i] - 1).distance = GUESSED;
}

/* Puts the likeliest suspects first. */
static void order_suspects(const HunkSearch *search, const Proof *proof) {
    const CheckedCase *checked = search->fix->job->checked->pdata[0];
    if (checked->shared && search->suspects->len > 1 &&
        checked->shared->tests->len > g_bit_storage(search->suspects->len))
        guess_hunks(search, proof_build_mode(proof), checked);
    g_array_sort(search->suspects, by_distance);
}

static bool is_build_script(const char *path) {
    const char *name = path_name(path);
    return build_script_is_named(path) || NAMES_WITH_WORD(project_files, name, strlen(name));
}

/* The recorded calls need no makefile, but whoever applies the patch does. So if the patch does not
 * work with the buggy side's calls, the edits of build scripts are kept with it. */
static void keep_build_scripts(const HunkSearch *search, bool *kept) {
    const StoredFix *fix = search->fix;
    g_autofree bool *with_scripts = g_memdup2(kept, search->suspects->len);
    for (guint i = 0; i < search->suspects->len; i++)
        with_scripts[i] |=
            is_build_script(g_array_index(search->suspects, SuspectHunk, i).hunk->path);
    if (search->runner->builders->len < 2 || memcmp(with_scripts, kept, search->suspects->len) == 0)
        return;
    g_autoptr(Runner) as_before = fault_job_runner(fix->job);
    runner_add_recipe(as_before, record_copy(&recipe_schema, fix->buggy_recipe), BUILD_BY_CALLS);
    if (fixes_in(search, as_before, kept) != ANSWER_YES)
        memcpy(kept, with_scripts, search->suspects->len);
}

/* The related hunks may need others to build. Then the smallest set that has them all is taken. */
static bool keep_related_hunks(HunkSearch *search, bool *kept) {
    FaultJob *job = search->fix->job;
    guint count = search->suspects->len;
    g_autofree bool *marks = marks_of(search, kept);
    if (!evidence_add_related_hunks(job->context.history, search->fix->buggy, search->target,
                                    search->hunks, marks, &job->error))
        return true;
    for (guint i = 0; i < count; i++)
        kept[i] = marks[g_array_index(search->suspects, SuspectHunk, i).index];
    if (fixes_in(search, search->runner, kept) == ANSWER_YES)
        return true;
    g_autofree bool *required = g_memdup2(kept, count);
    search->required = required;
    bool is_complete = search_smallest(count, kept, fixes, search);
    search->required = NULL;
    return is_complete;
}

static bool search_by(HunkSearch *search, BuildMode mode, bool *kept) {
    if (!search->runner || search->mode != mode) {
        g_clear_pointer(&search->runner, runner_unref);
        search->runner = stored_fix_runner(search->fix, mode);
        search->mode = mode;
    }
    search->smallest = search->hunks->len;
    for (guint i = 0; i < search->suspects->len; i++)
        kept[i] = g_array_index(search->suspects, SuspectHunk, i).distance == GUESSED;
    if (kept[0] && fixes(kept, search) == ANSWER_YES)
        return true;
    return search_smallest(search->suspects->len, kept, fixes, search);
}

/* If AddressSanitizer tells the two sides apart, the search runs under it. Otherwise a hunk that
 * only moves the heap could pass for the fix. The result must also hold without the sanitizer.
 * Returns whether the search came to its end. */
static bool find_needed_hunks(HunkSearch *search, const Proof *proof, bool *kept) {
    bool is_complete = search_by(search,
                                 proof->by_command  ? BUILD_BY_COMMAND
                                 : proof->sanitized ? BUILD_SANITIZED
                                                    : BUILD_BY_CALLS,
                                 kept);
    if (proof->sanitized && is_complete && memchr(kept, false, search->suspects->len)) {
        g_autoptr(Runner) plain = stored_fix_runner(search->fix, BUILD_BY_CALLS);
        Answer answer = fixes_in(search, plain, kept);
        is_complete = answer == ANSWER_YES ||
                      (answer != ANSWER_STOP && search_by(search, BUILD_BY_CALLS, kept));
    }
    is_complete = is_complete && keep_related_hunks(search, kept);
    if (!proof->by_command)
        keep_build_scripts(search, kept);
    return is_complete;
}

static void gather_evidence(HunkSearch *search, const Proof *proof) {
    StoredFix *fix = search->fix;
    g_autoptr(Runner) runner = proof->sanitized ? stored_fix_runner(fix, proof_build_mode(proof))
                                                : runner_ref(search->runner);
    StoredEvidence *stored = search->evidence = stored_evidence_new(fix, proof, runner, runner);
    evidence_set_whole(stored->evidence, stored->runner, search->target, &fix->job->error);
}

/* Returns whether the search came to its end. If not, all hunks are kept. */
static bool find_whole_fix(HunkSearch *search, const Proof *proof, bool *kept) {
    FaultJob *job = search->fix->job;
    guint count = search->suspects->len;
    for (int round = 0; round < MAX_SEARCHES && find_needed_hunks(search, proof, kept); round++) {
        if (!memchr(kept, false, count))
            return true;
        budget_report(job->budget, "comparing the hunks that are left with the whole edit");
        if (!search->evidence)
            gather_evidence(search, proof);
        g_autoptr(GPtrArray) hunks = hunks_of(search, kept);
        g_autoptr(Tree) tree = hunks_apply(job->context.history, search->fix->buggy, search->target,
                                           hunks, &job->error);
        Answer answer = tree ? is_like_whole(search, tree, COMPARE_ALL) : ANSWER_STOP;
        if (answer == ANSWER_YES)
            return true;
        if (answer == ANSWER_STOP)
            break;
    }
    memset(kept, true, count);
    return false;
}

static void isolate(StoredFix *fix, const Proof *proof, Isolation *isolation) {
    FaultJob *job = fix->job;
    History *history = job->context.history;
    stored_fix_restore_tests(fix);
    g_autoptr(Tree) target = stored_fix_edit(fix, proof);
    g_autoptr(GPtrArray) all = hunks_between(history, fix->buggy, fix->fixed, &job->error);
    g_autoptr(GPtrArray) hunks =
        all ? hunks_between(history, fix->buggy, target, &job->error) : NULL;
    g_autoptr(GArray) suspects = hunks ? find_suspects(fix, hunks) : NULL;
    if (!suspects || suspects->len == 0)
        return;
    if (job->fault->failure->kind == KIND_HANG)
        job->check.options.time_bound = runner_hang_bound(proof->duration);
    job->check.by_chance = proof->by_chance;
    HunkSearch search = {.fix = fix, .target = target, .hunks = hunks, .suspects = suspects};
    g_autofree bool *kept = g_new0(bool, suspects->len);
    order_suspects(&search, proof);
    bool is_complete = find_whole_fix(&search, proof, kept);
    g_clear_pointer(&search.evidence, stored_evidence_free);
    runner_unref(search.runner);

    g_autoptr(GPtrArray) needed = hunks_of(&search, kept);
    FOR_EACH (const Hunk, hunk, needed)
        g_array_append_vals(isolation->marks,
                            &(int64_t){(int64_t)g_str_hash(hunk->path) << 24 ^ hunk->old_start}, 1);
    /* The job's own error may be set already, if the search has run out of time. */
    g_autoptr(GError) error = NULL;
    g_autoptr(Tree) tree = hunks_apply(history, fix->buggy, target, needed, &error);
    GString *patch = tree ? history_patch_trees(history, fix->buggy, tree, &error) : NULL;
    g_autoptr(GBytes) bytes = patch ? g_string_free_to_bytes(patch) : NULL;
    isolation->patch = bytes ? blobs_put(job->storage.home, bytes, &error) : NULL;
    if (error_is_storage(error))
        g_clear_error(&job->error);
    error_pass(&job->error, error);
    isolation->hunks = MAX(all->len, hunks->len);
    isolation->kept = isolation->patch ? needed->len : isolation->hunks;
    isolation->complete = is_complete && isolation->patch;
}

StoreUpdate *isolate_fix(FaultJob *job, const Triple *triple) {
    Proof *proof = store_proof(job->storage.store, triple, &job->error);
    g_auto(StoredFix) fix = {0};
    bool is_open = stored_fix_open(&fix, job, triple);
    StoreUpdate *update = stored_fix_update(&fix);
    update->proof = proof;
    if (!proof)
        return update;
    isolation_free(proof->isolation);
    proof->isolation = isolation_new();
    if (is_open)
        isolate(&fix, proof, proof->isolation);
    proof->isolation->rebuilds = job->rebuilds;
    return update;
}
