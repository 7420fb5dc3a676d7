/* Gives faults/evidence what the store knows of a fix: the developer's passing runs, the other test
 * programs, and the results of the suite. If the whole edit is no fix, it looks for a part that is.
 */
#include "faults/prove/stored_fix.h"

#include "faults/evidence/recall.h"
#include "store/history/hunks.h"
#include "util/search/search.h"

enum {
    MAX_PART_SEARCHES = 3,
    MAX_PART_HUNKS = 200,
};

static TestNames *tests_on(const StoredFix *fix, int64_t build) {
    FaultJob *job = fix->job;
    const CaseRow *row = job->cases->pdata[0];
    return row->suite ? store_test_names(job->storage.store, row->suite, build, &job->error) : NULL;
}

StoredEvidence *stored_evidence_new(StoredFix *fix, const Proof *proof, Runner *buggy,
                                    Runner *fixed) {
    FaultJob *job = fix->job;
    const CaseRow *row = job->cases->pdata[0];
    g_autoptr(GPtrArray) usable =
        proof->evidence ? g_ptr_array_ref(proof->test_programs)
                        : stored_fix_usable_test_programs(fix, proof_build_mode(proof));
    guint known_code = fix->code->len;
    StoredEvidence *stored = g_new(StoredEvidence, 1);
    *stored = (StoredEvidence){
        .test_programs = stored_fix_other_tests(fix, proof_build_mode(proof), usable),
        .passing_runs = recall_passes(job->storage.home, row->body),
        .suite = row->suite ? store_case(job->storage.store, row->suite, &job->error) : NULL,
        .fixed_tests = tests_on(fix, fix->triple.fixed)};
    g_autoptr(Runner) wide =
        fix->code->len > known_code ? stored_fix_runner(fix, proof_build_mode(proof)) : NULL;
    if (wide)
        buggy = fixed = wide;
    stored->buggy_runner = runner_ref(buggy);
    stored->runner = runner_ref(fixed);
    g_autoptr(TestNames) buggy_tests = tests_on(fix, fix->triple.buggy);
    stored->evidence =
        evidence_new(&(EvidenceSetup){.check = &job->check,
                                      .checked = job->checked->pdata[0],
                                      .buggy = fix->buggy,
                                      .buggy_runner = buggy,
                                      .duration = proof->duration,
                                      .passing_runs = stored->passing_runs,
                                      .test_programs = stored->test_programs,
                                      .edited_programs = fix->edited_programs,
                                      .suite = stored->suite ? stored->suite->body : NULL,
                                      .buggy_tests = buggy_tests});
    return stored;
}

void stored_evidence_free(StoredEvidence *stored) {
    evidence_free(stored->evidence);
    runner_unref(stored->buggy_runner);
    runner_unref(stored->runner);
    g_ptr_array_unref(stored->test_programs);
    g_ptr_array_unref(stored->passing_runs);
    case_row_free(stored->suite);
    test_names_free(stored->fixed_tests);
    g_free(stored);
}

static Tree *with_old_tests(const StoredFix *fix) {
    g_autoptr(TestCode) tests = stored_fix_tests(fix);
    return test_code_first_edit(tests, fix->buggy, fix->fixed, &fix->job->error)
               ? test_code_mix(tests, fix->fixed, fix->buggy, &fix->job->error)
               : g_hash_table_ref(fix->fixed);
}

/* `marks` has a flag for each hunk. */
static Tree *tree_of_hunks(const StoredFix *fix, Tree *whole, const GPtrArray *hunks,
                           const bool *marks) {
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Hunk, hunk, hunks)
        if (marks[hunk->leader])
            g_ptr_array_add(chosen, hunk);
    Tree *tree =
        hunks_apply(fix->job->context.history, fix->buggy, whole, chosen, &fix->job->error);
    return tree ? tree : tree_new();
}

Tree *stored_fix_edit(const StoredFix *fix, const Proof *proof) {
    if (proof->part->len == 0)
        return g_hash_table_ref(fix->with_old_tests);
    g_autoptr(GPtrArray) hunks =
        hunks_between(fix->job->context.history, fix->buggy, fix->with_old_tests, &fix->job->error);
    if (!hunks)
        return tree_new();
    g_autofree bool *marks = g_new0(bool, hunks->len + 1);
    for (guint i = 0; i < proof->part->len; i++)
        marks[MIN(g_array_index(proof->part, int64_t, i), hunks->len)] = true;
    return tree_of_hunks(fix, fix->with_old_tests, hunks, marks);
}

/* A search among the `free` hunks. The others stay as `marks` has them. */
typedef struct {
    const StoredFix *fix;
    const StoredEvidence *stored;
    const GPtrArray *hunks;
    bool *marks;
    GArray *free;
    bool drops;           /* the chosen hunks are those that are left out */
    Judgement *judgement; /* of the last part that was a fix */
} PartSearch;

static void mark(const PartSearch *search, const bool *chosen) {
    for (guint i = 0; i < search->free->len; i++)
        search->marks[g_array_index(search->free, guint, i)] = chosen[i] != search->drops;
}

static Answer judge_marked(PartSearch *search, bool by_evidence) {
    FaultJob *job = search->fix->job;
    Runner *runner = search->stored->runner;
    budget_report(job->budget, "looking for a part of the edit that is a fix");
    g_autoptr(Tree) tree =
        tree_of_hunks(search->fix, search->fix->with_old_tests, search->hunks, search->marks);
    g_autoptr(CheckResult) result = fault_job_check(job, runner, tree, RUN_EXPECT_PASS);
    bool passes = check_result_is(result, RESULT_PASS);
    g_autoptr(Judgement) judgement =
        passes && by_evidence
            ? evidence_judge(search->stored->evidence, runner, tree, NULL, &job->error)
            : NULL;
    if (fault_job_has_stopped(job))
        return ANSWER_STOP;
    if (!judgement || judgement->kind != JUDGED_FIX)
        return passes && !by_evidence ? ANSWER_YES : ANSWER_NO;
    g_clear_pointer(&search->judgement, judgement_free);
    search->judgement = g_steal_pointer(&judgement);
    return ANSWER_YES;
}

static Answer ask(const bool *chosen, void *context) {
    PartSearch *search = context;
    mark(search, chosen);
    return judge_marked(search, search->drops);
}

/* Searches among the hunks whose mark differs from `drops`, for the fewest to keep or to drop. */
static void search_among(PartSearch *search, bool drops) {
    g_array_set_size(search->free, 0);
    FOR_EACH (const Hunk, hunk, search->hunks)
        if (hunk->leader == hunk_index && search->marks[hunk_index] != drops)
            g_array_append_val(search->free, hunk_index);
    search->drops = drops;
    g_autofree bool *chosen = g_new0(bool, search->free->len + 1);
    if (search->free->len > 0)
        search_smallest(search->free->len, chosen, ask, search);
    mark(search, chosen);
}

/* Takes the fewest hunks with which the cases pass. If those are a fix, it adds back all others
 * that leave it one, since a half of a fix may pass too. If not, it tries the hunks that are left.
 */
static Judgement *find_part(const StoredFix *fix, const StoredEvidence *stored, GArray *part) {
    FaultJob *job = fix->job;
    g_autoptr(GPtrArray) hunks =
        hunks_between(job->context.history, fix->buggy, fix->with_old_tests, &job->error);
    if (!hunks || hunks->len < 2 || hunks->len > MAX_PART_HUNKS)
        return NULL;
    g_autofree bool *marks = g_new(bool, hunks->len);
    g_autofree bool *is_spent = g_new0(bool, hunks->len);
    g_autoptr(GArray) free = g_array_new(FALSE, FALSE, sizeof(guint));
    PartSearch search = {fix, stored, hunks, marks, free, false, NULL};
    for (int round = 0; round < MAX_PART_SEARCHES && !search.judgement; round++) {
        for (guint i = 0; i < hunks->len; i++)
            marks[i] = !is_spent[i];
        if (round > 0 && judge_marked(&search, false) != ANSWER_YES)
            return NULL;
        search_among(&search, false);
        judge_marked(&search, true);
        for (guint i = 0; i < hunks->len; i++)
            is_spent[i] |= marks[i];
    }
    if (search.judgement)
        search_among(&search, true);
    FOR_EACH (const Hunk, hunk, hunks)
        if (search.judgement && marks[hunk->leader])
            g_array_append_vals(part, &(int64_t){hunk_index}, 1);
    return search.judgement;
}

Judgement *stored_fix_judge(StoredFix *fix, Proof *proof, Runner *buggy, Runner *fixed) {
    FaultJob *job = fix->job;
    string_replace(&proof->evidence, NULL);
    g_array_set_size(proof->part, 0);
    stored_fix_restore_tests(fix);
    g_autoptr(StoredEvidence) stored = stored_evidence_new(fix, proof, buggy, fixed);
    g_autoptr(Judgement) whole = evidence_judge(
        stored->evidence, stored->runner, fix->with_old_tests, stored->fixed_tests, &job->error);
    Judgement *part =
        whole && whole->kind != JUDGED_FIX ? find_part(fix, stored, proof->part) : NULL;
    if (!part)
        return g_steal_pointer(&whole);
    string_replace(&proof->reason, g_strconcat("only a part of the edit is the fix. As a whole, ",
                                               whole->text, NULL));
    return part;
}

void stored_fix_restore_tests(StoredFix *fix) {
    g_clear_pointer(&fix->with_old_tests, g_hash_table_unref);
    fix->with_old_tests = with_old_tests(fix);
}
