/* Rebuilds both sides of a triple from clean, and asks whether the edit between them is a fix. */
#include "faults/prove/fault_job.h"

#include "base/paths.h"

typedef struct {
    Finding *buggy;
    Finding *fixed;
} Sides;

static void sides_clear(Sides *sides) {
    g_clear_pointer(&sides->buggy, finding_free);
    g_clear_pointer(&sides->fixed, finding_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

static void conclude(Proof *proof, ProofStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void conclude(Proof *proof, ProofStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    proof->status = status;
    string_replace(&proof->reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static Way way_of(const Proof *proof) {
    return proof->by_command ? WAY_COMMAND : WAY_CALLS;
}

static Finding *try_clean(const Claim *claim, const Proof *proof, Tree *tree, const char *what,
                          Expectation expectation) {
    g_autoptr(GPtrArray) builders = claim_builders(claim, way_of(proof));
    budget_report(claim->job->budget, "rebuilding %s%s", what,
                  proof->by_command ? " by its top-level command" : "");
    g_autoptr(Finding) finding = fault_job_try(claim->job, builders, tree, expectation);
    if (expectation != EXPECT_FAILURE || !finding_is(finding, RESULT_CHANGED) || builders->len < 2)
        return g_steal_pointer(&finding);
    /* The fixed side's calls may leave out the symbols by which the fault is known. */
    g_ptr_array_remove_index(builders, 0);
    return fault_job_try(claim->job, builders, tree, expectation);
}

/* The fixed side comes first, as it sets the time that a hang must outlast. */
static void try_sides(const Claim *claim, Proof *proof, Sides *sides) {
    FaultJob *job = claim->job;
    const CaseRow *row = job->cases->pdata[0];
    sides_clear(sides);
    sides->fixed = try_clean(claim, proof, claim->fixed, "the fixed revision", EXPECT_PASS);
    if (!finding_is(sides->fixed, RESULT_PASS))
        return;
    proof->duration = sides->fixed->duration;
    int streak = steadiness_streak(row->steadiness);
    job->time_bound =
        job->fault->failure->kind == KIND_HANG ? trial_hang_bound(proof->duration) : 0;
    sides->buggy = try_clean(claim, proof, claim->buggy, "the buggy revision", EXPECT_FAILURE);
    job->time_bound = 0;
    bool needs_more_runs =
        steadiness_streak(row->steadiness) > streak || proof->by_chance != job->by_chance;
    proof->by_chance = job->by_chance;
    if (needs_more_runs)
        try_sides(claim, proof, sides);
}

static bool are_proof(const Sides *sides) {
    return sides->buggy && finding_is(sides->buggy, RESULT_FAIL);
}

static bool shows_failure(const Finding *finding) {
    return finding_is(finding, RESULT_FAIL) || finding_is(finding, RESULT_CHANGED);
}

static bool is_built_with_stand_in(const Claim *claim) {
    g_autoptr(Recipe) recipe = fault_job_recipe(claim->job, claim->code);
    FOR_EACH (const Step, step, recipe->steps)
        if (mask_has_stand_in(step->call->argv))
            return true;
    const CaseRow *row = claim->job->cases->pdata[0];
    return strings_contain(row->body->stand_ins, CASE_PROGRAM);
}

static void conclude_from(const Claim *claim, const Sides *sides, Proof *proof) {
    g_autofree char *what = finding_describe(sides->buggy ? sides->buggy : sides->fixed);
    if (are_proof(sides))
        proof->status = PROOF_VERIFIED;
    else if (is_built_with_stand_in(claim))
        conclude(
            proof, PROOF_UNVERIFIABLE,
            "a credential of its build has a stand-in, and rebuilt with that, the %s revision %s",
            sides->buggy ? "buggy" : "fixed", what);
    else if (!sides->buggy)
        conclude(proof, shows_failure(sides->fixed) ? PROOF_REFUTED : PROOF_UNVERIFIABLE,
                 "rebuilt from clean, the fixed revision %s", what);
    else if (finding_is(sides->buggy, RESULT_PASS))
        conclude(proof, PROOF_MOOT,
                 "the buggy revision passes too when it is built as the fixed one was");
    else
        conclude(proof, PROOF_UNVERIFIABLE, "rebuilt from clean, the buggy revision %s", what);
}

static bool has_uncompiled_edit(const Claim *claim) {
    g_autoptr(Recipe) recipe = fault_job_recipe(claim->job, claim->code);
    g_autoptr(GPtrArray) changes = tree_changes(claim->buggy, claim->fixed);
    FOR_EACH (const char, path, changes)
        if (!g_hash_table_contains(recipe->sources, path) && !path_has_extension(path, "md rst "))
            return true;
    return false;
}

static const char *first_leaf(const Claim *claim, GHashTable *leaves) {
    g_autoptr(GPtrArray) paths = table_sorted_keys(leaves);
    const char *below = paths->len ? path_below(paths->pdata[0], claim->job->project->root) : NULL;
    return below ? below : paths->len ? paths->pdata[0] : NULL;
}

/* By the recorded calls if they will do, and else by the top-level command. */
static void prove_sides(const Claim *claim, Proof *proof) {
    g_autoptr(GHashTable) fed = claim_fed_leaves(claim);
    g_autoptr(GHashTable) changed = claim_changed_leaves(claim);
    g_auto(Sides) sides = {0};
    const char *leaf = first_leaf(claim, fed);
    proof->by_command = false;
    if (!leaf) {
        try_sides(claim, proof, &sides);
        conclude_from(claim, &sides, proof);
        leaf = sides.buggy ? NULL : first_leaf(claim, changed);
        if (!leaf && !(sides.buggy ? sides.buggy : sides.fixed)->complaint)
            return;
        if (leaf && shows_failure(sides.fixed) && !has_uncompiled_edit(claim)) {
            conclude(proof, PROOF_REFUTED,
                     "it passes only because %s changed, and no source accounts for that", leaf);
            return;
        }
    }
    proof->by_command = true;
    try_sides(claim, proof, &sides);
    const char *complaint = (sides.buggy ? sides.buggy : sides.fixed)->complaint;
    if (complaint && leaf)
        conclude(proof, PROOF_UNVERIFIABLE,
                 "a changed source feeds %s, which afid did not see made, and the top-level "
                 "command cannot remake it: %s",
                 leaf, complaint);
    else if (!complaint)
        conclude_from(claim, &sides, proof);
}

static Finding *try_mixed(const Claim *claim, const Proof *proof, Tree *code, Tree *tests,
                          const GPtrArray *paths) {
    g_autoptr(Tree) tree = tree_copy(code);
    FOR_EACH (const char, path, paths)
        tree_take(tree, tests, path);
    return try_clean(claim, proof, tree,
                     code == claim->fixed ? "the new code with the old tests"
                                          : "the old code with the new tests",
                     EXPECT_PASS);
}

/* Whether it passes only because its tests changed. */
static bool check_tests(const Claim *claim, Proof *proof) {
    g_autoptr(GPtrArray) tests = claim_edited_tests(claim);
    if (tests->len == 0)
        return false;
    g_autoptr(Finding) old_tests = try_mixed(claim, proof, claim->fixed, claim->buggy, tests);
    if (finding_is(old_tests, RESULT_PASS))
        return false;
    g_autoptr(Finding) new_tests = shows_failure(old_tests)
                                       ? NULL
                                       : try_mixed(claim, proof, claim->buggy, claim->fixed, tests);
    g_autofree char *what = finding_describe(old_tests);
    if (new_tests && !finding_is(new_tests, RESULT_PASS))
        conclude(proof, PROOF_UNVERIFIABLE,
                 "its tests changed too, and with the old ones the new code %s", what);
    else
        conclude(proof, PROOF_REFUTED, "it passes only because %s changed",
                 (const char *)tests->pdata[0]);
    return proof->status == PROOF_REFUTED;
}

static void revise_passes(const Claim *claim, StoreUpdate *update, bool is_test_change) {
    FOR_EACH (Verdict, pass, claim->passes) {
        verdict_discredit(pass, update->proof->reason);
        pass->resolution = is_test_change ? RESOLUTION_TEST_CHANGED : RESOLUTION_NONE;
        pass->settled = true;
        g_ptr_array_add(update->verdicts, record_copy(&verdict_schema, pass));
    }
}

static void examine(Claim *claim, StoreUpdate *update) {
    Proof *proof = update->proof;
    prove_sides(claim, proof);
    if (proof->status == PROOF_VERIFIED)
        claim_narrow(claim, way_of(proof), update);
    /* That search built on what it had built before. */
    if (update->verdicts->len > 0)
        prove_sides(claim, proof);
    if (proof->status == PROOF_VERIFIED)
        string_replace(&proof->reason, NULL);
    bool is_test_change = proof->status == PROOF_VERIFIED && check_tests(claim, proof);
    g_autofree char *masking =
        proof->status == PROOF_VERIFIED ? claim_check_masking(claim, proof) : NULL;
    if (masking)
        conclude(proof, PROOF_REFUTED, "%s", masking);
    /* A build gets one more chance, or a later pass would lead back to it for ever. */
    if (proof->status == PROOF_MOOT && claim_was_moot(claim, claim->triple.fixed))
        proof->status = PROOF_REFUTED;
    if (proof_ends_triple(proof))
        revise_passes(claim, update, is_test_change);
}

StoreUpdate *prove_verify(FaultJob *job, const Triple *triple) {
    g_auto(Claim) claim = {0};
    bool is_open = claim_open(&claim, job, triple);
    StoreUpdate *update = claim_update(&claim);
    Proof *proof = update->proof = proof_new();
    proof->status = PROOF_UNVERIFIABLE;
    if (is_open)
        examine(&claim, update);
    if (job->error) {
        conclude(proof, PROOF_UNVERIFIABLE, "%s", job->error->message);
        g_ptr_array_set_size(update->verdicts, 0);
        claim.triple = *triple;
    }
    proof->case_id = triple->case_id;
    proof->buggy = claim.triple.buggy;
    proof->fixed = claim.triple.fixed;
    return update;
}
