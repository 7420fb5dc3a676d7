/* Rebuilds both sides of a triple from clean, and decides whether the edit between them is a fix.
 * Beyond the fix check, it finds the recipe that builds them, and asks whether the pass is owed to
 * a changed leaf, to changed tests or to a moved heap. Last, it has the evidence judged. */
#include "faults/prove/stored_fix.h"

typedef struct {
    CheckResult *buggy; /* NULL unless the fixed side passes */
    CheckResult *fixed;
    Runner *buggy_runner;
    Runner *fixed_runner;
} SideResults;

static void side_results_clear(SideResults *sides) {
    g_clear_pointer(&sides->buggy, check_result_free);
    g_clear_pointer(&sides->fixed, check_result_free);
    g_clear_pointer(&sides->buggy_runner, runner_unref);
    g_clear_pointer(&sides->fixed_runner, runner_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SideResults, side_results_clear)

/* The result of the side that was tried last. */
static const CheckResult *deciding_result(const SideResults *sides) {
    return sides->buggy ? sides->buggy : sides->fixed;
}

static void G_GNUC_PRINTF(3, 4)
    conclude(Proof *proof, ProofStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    proof->status = status;
    string_replace(&proof->reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *progress_of(const Proof *proof, const char *what) {
    return g_strconcat("rebuilding ", what, proof->by_command ? " by its top-level command" : "",
                       NULL);
}

static void check_sides(const StoredFix *fix, Proof *proof, SideResults *sides) {
    FaultJob *job = fix->job;
    g_autoptr(Runner) buggy_runner = stored_fix_runner(fix, proof_build_mode(proof));
    g_autoptr(Runner) fixed_runner = stored_fix_runner(fix, proof_build_mode(proof));
    g_autofree char *buggy_progress = progress_of(proof, "the buggy revision");
    g_autofree char *fixed_progress = progress_of(proof, "the fixed revision");
    CheckedSide buggy = {buggy_runner, fix->buggy, buggy_progress, NULL};
    CheckedSide fixed = {fixed_runner, fix->fixed, fixed_progress, NULL};
    fix_check_sides(&job->check, job->checked, &buggy, &fixed, &job->error);
    side_results_clear(sides);
    *sides = (SideResults){buggy.result,
                           fixed.result ? fixed.result : check_result_unbuilt(job->error->message),
                           runner_ref(buggy_runner), runner_ref(fixed_runner)};
    if (check_result_is(sides->fixed, RESULT_PASS))
        proof->duration = sides->fixed->duration;
    proof->by_chance = job->check.by_chance;
}

static bool shows_failure(const CheckResult *result) {
    return check_result_is(result, RESULT_FAIL) || check_result_is(result, RESULT_CHANGED);
}

/* Whether a credential in the build's arguments was replaced when it was recorded. */
static bool is_built_with_stand_in(const StoredFix *fix) {
    FOR_EACH (const Step, step, fix->fixed_recipe->calls)
        if (mask_has_stand_in(step->argv))
            return true;
    const CaseRow *row = fix->job->cases->pdata[0];
    return strings_contain(row->body->stand_ins, CASE_PROGRAM);
}

static void conclude_from(const StoredFix *fix, const SideResults *sides, Proof *proof) {
    g_autofree char *what = check_result_describe(deciding_result(sides));
    bool holds = check_result_is(sides->buggy, RESULT_FAIL);
    proof->blames_stand_in = !holds && is_built_with_stand_in(fix);
    if (holds)
        proof->status = PROOF_VERIFIED;
    else if (proof->blames_stand_in)
        conclude(
            proof, PROOF_UNVERIFIABLE,
            "a credential of its build has a stand-in, and rebuilt with that, the %s revision %s",
            sides->buggy ? "buggy" : "fixed", what);
    else if (!sides->buggy)
        conclude(proof, shows_failure(sides->fixed) ? PROOF_REFUTED : PROOF_UNVERIFIABLE,
                 "rebuilt from clean, the fixed revision %s", what);
    else if (check_result_is(sides->buggy, RESULT_PASS))
        conclude(proof, PROOF_MOOT, VERDICT_MOOT);
    else
        conclude(proof, PROOF_UNVERIFIABLE, "rebuilt from clean, the buggy revision %s", what);
}

/* Whether a file changed that no call reads, and that could have gone into a leaf. */
static bool has_uncompiled_edit(const StoredFix *fix) {
    g_autoptr(GPtrArray) changes = tree_changes(fix->buggy, fix->fixed);
    FOR_EACH (const char, path, changes)
        if (!recipe_has_source(fix->fixed_recipe, path) && !path_has_extension(path, "md rst "))
            return true;
    return false;
}

static GHashTable *find_changed_leaves(const StoredFix *fix) {
    GHashTable *changed = table_new(NULL);
    g_autoptr(Recipe) recipe = record_copy(&recipe_schema, fix->fixed_recipe);
    recipe_take_leaves(recipe, fix->buggy_recipe, changed);
    return changed;
}

/* Returns the name of one leaf of the set, for a message, or NULL if the set is empty. */
static const char *first_leaf(const StoredFix *fix, GHashTable *leaves) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(leaves);
    const char *below = paths->len ? path_below(paths->pdata[0], fix->job->project->root) : NULL;
    return below ? below : paths->len ? paths->pdata[0] : NULL;
}

/* Builds by the recorded calls first. The top-level command is used if they do not build, or if the
 * fix may lie in a leaf, which only that command can make anew. */
static void prove_sides(const StoredFix *fix, Proof *proof, SideResults *sides) {
    g_autoptr(GHashTable) fed = stored_fix_fed_leaves(fix);
    g_autoptr(GHashTable) changed = find_changed_leaves(fix);
    const char *leaf = first_leaf(fix, fed);
    proof->by_command = false;
    if (!leaf) {
        check_sides(fix, proof, sides);
        conclude_from(fix, sides, proof);
        leaf = sides->buggy ? NULL : first_leaf(fix, changed);
        if (!leaf && !deciding_result(sides)->build_failure)
            return;
        if (leaf && shows_failure(sides->fixed) && !has_uncompiled_edit(fix)) {
            conclude(proof, PROOF_REFUTED,
                     "it passes only because %s changed, and no source accounts for that", leaf);
            return;
        }
    }
    proof->by_command = true;
    check_sides(fix, proof, sides);
    const char *build_failure = deciding_result(sides)->build_failure;
    if (build_failure && leaf)
        conclude(proof, PROOF_UNVERIFIABLE,
                 "a changed source feeds %s, which afid did not see made, and the top-level "
                 "command cannot remake it: %s",
                 leaf, build_failure);
    else if (!build_failure)
        conclude_from(fix, sides, proof);
}

/* Checks one side's tree with the other side's version of the `tests`. */
static CheckResult *check_mixed(const StoredFix *fix, const Proof *proof, Tree *code,
                                const TestCode *tests) {
    bool is_new = code == fix->fixed;
    g_autoptr(Tree) tree =
        test_code_mix(tests, code, is_new ? fix->buggy : fix->fixed, &fix->job->error);
    g_autofree char *progress = progress_of(proof, is_new ? "the new code with the old tests"
                                                          : "the old code with the new tests");
    budget_report(fix->job->budget, "%s", progress);
    g_autoptr(Runner) runner = stored_fix_runner(fix, proof_build_mode(proof));
    return fault_job_check(fix->job, runner, tree, RUN_EXPECT_PASS);
}

/* Returns whether the case passes only because its tests changed. */
static bool check_tests(const StoredFix *fix, Proof *proof) {
    g_autoptr(TestCode) tests = stored_fix_tests(fix);
    const char *edited = test_code_first_edit(tests, fix->buggy, fix->fixed, &fix->job->error);
    if (!edited)
        return false;
    g_autoptr(CheckResult) old_tests = check_mixed(fix, proof, fix->fixed, tests);
    if (check_result_is(old_tests, RESULT_PASS))
        return false;
    g_autoptr(CheckResult) new_tests =
        shows_failure(old_tests) ? NULL : check_mixed(fix, proof, fix->buggy, tests);
    g_autofree char *what = check_result_describe(old_tests);
    if (new_tests && !check_result_is(new_tests, RESULT_PASS))
        conclude(proof, PROOF_UNVERIFIABLE,
                 "its tests changed too, and with the old ones the new code %s", what);
    else
        conclude(proof, PROOF_REFUTED, "it passes only because %s changed", edited);
    return proof->status == PROOF_REFUTED;
}

static void discredit_passes(const StoredFix *fix, StoreUpdate *update, Resolution resolution) {
    FOR_EACH (Verdict, pass, fix->passes) {
        verdict_discredit(pass, update->proof->reason);
        pass->resolution = resolution;
        pass->settled = true;
        g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, pass));
    }
}

/* Returns the resolution that the passes are left with if the proof is refuted. */
static Resolution check_cause_of_pass(StoredFix *fix, Proof *proof, const SideResults *sides) {
    if (check_tests(fix, proof))
        return RESOLUTION_TEST_CHANGED;
    g_autofree char *masking =
        proof->status == PROOF_VERIFIED ? stored_fix_check_masking(fix, proof) : NULL;
    if (masking)
        conclude(proof, PROOF_REFUTED, "%s", masking);
    g_autoptr(Judgement) judgement =
        proof->status == PROOF_VERIFIED
            ? stored_fix_judge(fix, proof, sides->buggy_runner, sides->fixed_runner)
            : NULL;
    if (!judgement)
        return RESOLUTION_NONE;
    if (judgement->kind == JUDGED_FIX) {
        proof->evidence = g_steal_pointer(&judgement->text);
        strings_add_missing(proof->test_programs, judgement->test_programs);
    } else {
        conclude(proof, judgement->kind == JUDGED_UNKNOWN ? PROOF_UNVERIFIABLE : PROOF_REFUTED,
                 "%s", judgement->text);
    }
    return judgement->kind == JUDGED_SUPPRESSED ? RESOLUTION_SUPPRESSED : RESOLUTION_NONE;
}

static const char *find_edited_input(const StoredFix *fix) {
    g_autoptr(GPtrArray) changes = tree_changes(fix->buggy, fix->fixed);
    const CaseRow *row = fix->job->cases->pdata[0];
    return case_former_input(row->body, fix->job->project->root, changes);
}

static void verify(StoredFix *fix, StoreUpdate *update, bool may_narrow) {
    Proof *proof = update->proof;
    const char *input = find_edited_input(fix);
    if (input) {
        conclude(proof, PROOF_UNVERIFIABLE, "%s" VERDICT_EDITED_INPUT, input);
        return;
    }
    g_auto(SideResults) sides = {0};
    prove_sides(fix, proof, &sides);
    if (proof->status == PROOF_VERIFIED && may_narrow)
        stored_fix_narrow(fix, proof_build_mode(proof), update);
    /* Narrowing does not build from clean, so the sides that it has chosen are proved again. */
    if (update->verdicts->len > 0)
        prove_sides(fix, proof, &sides);
    Resolution resolution = RESOLUTION_NONE;
    if (proof->status == PROOF_VERIFIED) {
        string_replace(&proof->reason, NULL);
        fix->triple.resolution = sides.fixed->verdict->resolution;
        resolution = check_cause_of_pass(fix, proof, &sides);
    }
    /* A build can be moot only once. Otherwise each later pass would lead back to it for ever. */
    if (proof->status == PROOF_MOOT && stored_fix_was_moot(fix, fix->triple.fixed))
        proof->status = PROOF_REFUTED;
    if (proof_ends_triple(proof))
        discredit_passes(fix, update, resolution);
}

/* A fix that an earlier release has verified, or that the developer has accepted, keeps its triple
 * whatever is found now. */
static void keep_record(StoreUpdate *update, const Proof *known) {
    g_autoptr(Proof) found = update->proof;
    g_ptr_array_set_size(update->verdicts, 0);
    Proof *proof = update->proof = record_copy(&proof_schema, known);
    if (proof_ends_triple(found) && known->status != PROOF_ACCEPTED)
        conclude(proof, PROOF_REVOKED, "an earlier release verified it, but %s", found->reason);
    else if (known->status == PROOF_VERIFIED)
        proof->evidence = g_strconcat("none could be gathered: ", found->reason, NULL);
    else if (known->status == PROOF_ACCEPTED)
        string_replace(&proof->reason, g_strdup(found->reason));
}

/* An undecided pass is a fix unless it has been refuted. One that stops short needs evidence. */
static void decide_passes(const StoredFix *fix, StoreUpdate *update) {
    FOR_EACH (const Verdict, pass, fix->passes)
        if (update->proof->status == PROOF_UNVERIFIABLE && verdict_stops_short(pass)) {
            conclude(update->proof, PROOF_REFUTED, "%s, and %s", pass->detail,
                     update->proof->reason);
            discredit_passes(fix, update, RESOLUTION_NONE);
        }
    update->kind = UPDATE_DECISION;
    update->basis->resolution =
        fix->triple.resolution == RESOLUTION_HANDLED ? RESOLUTION_HANDLED : RESOLUTION_FIXED;
    for (guint i = 0; !proof_ends_triple(update->proof) && i < fix->passes->len; i++) {
        Verdict *pass = record_copy(&verdict_schema, fix->passes->pdata[i]);
        pass->resolution = update->basis->resolution;
        pass->settled = true;
        string_replace(&pass->detail, NULL);
        g_ptr_array_add(update->verdicts, pass);
    }
}

StoreUpdate *prove_verify(FaultJob *job, const Triple *triple) {
    g_autoptr(Proof) known = store_proof(job->storage.store, triple, &job->error);
    bool is_kept = known && (proof_awaits_evidence(known) || known->status == PROOF_ACCEPTED ||
                             known->status == PROOF_REVOKED);
    bool may_narrow = !is_kept && triple->resolution != RESOLUTION_UNDECIDED;
    g_auto(StoredFix) fix = {0};
    bool is_open = stored_fix_open(&fix, job, triple);
    StoreUpdate *update = stored_fix_update(&fix);
    Proof *proof = update->proof = proof_new();
    proof->status = PROOF_UNVERIFIABLE;
    if (is_open)
        verify(&fix, update, may_narrow);
    /* Another fault's test may have ended or stalled a run before this one's had a result. */
    if (is_open && proof->status == PROOF_UNVERIFIABLE && fault_job_stop_sharing(job))
        verify(&fix, update, may_narrow);
    if (job->error) {
        conclude(proof, PROOF_UNVERIFIABLE, "%s", job->error->message);
        g_ptr_array_set_size(update->verdicts, 0);
        fix.triple = *triple;
    }
    proof->case_id = triple->case_id;
    proof->buggy = fix.triple.buggy;
    proof->fixed = fix.triple.fixed;
    g_debug("the fix of fault %d by build %d is %s", (int)job->fault->number, (int)proof->fixed,
            proof->status == PROOF_VERIFIED       ? "verified"
            : proof->status == PROOF_UNVERIFIABLE ? "unverifiable"
                                                  : "refuted");
    if (triple->resolution == RESOLUTION_UNDECIDED)
        decide_passes(&fix, update);
    else if (is_kept && proof->status != PROOF_VERIFIED)
        keep_record(update, known);
    return update;
}
