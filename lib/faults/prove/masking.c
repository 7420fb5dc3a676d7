/* An edit can end a crash by moving the heap or the stack, and leave the memory error as it was. */
#include "faults/prove/fault_job.h"

#include "store/history/hunks.h"

static const Failure *report_in(const Finding *finding) {
    const Failure *failure = finding->failure;
    return failure && failure->kind == KIND_SANITIZER && failure->title &&
                   g_str_has_prefix(failure->title, "AddressSanitizer")
               ? failure
               : NULL;
}

static bool is_same_function(const Frame *a, const Frame *b) {
    return a && b && g_strcmp0(a->function, b->function) == 0;
}

/* A line that was moved shows as removed and added, so beyond the diff the function must do. */
static bool is_same_site(const Claim *claim, const Failure *before, const Failure *now) {
    const Frame *old = before ? failure_site(before) : NULL;
    const Frame *new = failure_site(now);
    if (!old || !new)
        return before && g_strcmp0(before->title, now->title) == 0;
    if (!is_same_function(old, new))
        return false;
    g_autoptr(GPtrArray) hunks =
        hunks_between(claim->job->site.history, claim->buggy, claim->fixed, NULL);
    if (!hunks || !old->file || !new->file || strcmp(old->file, new->file) != 0 ||
        hunks_map_line(hunks, old->file, old->line, new->line))
        return true;
    FOR_EACH (const Hunk, hunk, hunks)
        if (strcmp(hunk->path, new->file) == 0 &&
            new->line > hunk->new_start &&new->line <= hunk->new_start + hunk->new_lines)
            return true;
    return false;
}

/* A stray read elsewhere harms nothing. If the buggy side goes on from it to die, and the fixed
 * side does not, it is another bug. */
static bool is_bystander(const Claim *claim, const Failure *before, const Failure *now) {
    return now->detail && g_str_has_prefix(now->detail, "READ") && before->status != now->status &&
           now->status == 0 &&
           !is_same_function(failure_site(claim->job->fault->failure), failure_site(now));
}

static bool is_native_crash(const Claim *claim) {
    const Failure *failure = claim->job->fault->failure;
    g_autoptr(Recipe) recipe = fault_job_recipe(claim->job, claim->code);
    return failure_is_crash(failure) && builder_can_sanitize(recipe);
}

/* Only the calls can be given another flag. Where the leaves matter, each side gets its own. */
static Finding *try_sanitized(const Claim *claim, const Proof *proof, Tree *tree) {
    const char *side = tree == claim->fixed ? "fixed" : "buggy";
    g_autoptr(GPtrArray) builders =
        proof->by_command ? builders_new() : claim_builders(claim, WAY_SANITIZED);
    if (proof->by_command)
        builders_add(
            builders, claim->job,
            fault_job_recipe(claim->job, tree == claim->fixed ? claim->code : claim->failure->code),
            WAY_SANITIZED);
    budget_report(claim->job->budget, "rebuilding the %s revision under AddressSanitizer", side);
    return fault_job_try(claim->job, builders, tree, EXPECT_EITHER);
}

char *claim_check_masking(const Claim *claim, Proof *proof) {
    if (!is_native_crash(claim))
        return NULL;

    g_autoptr(Finding) fixed = try_sanitized(claim, proof, claim->fixed);
    if (!finding_is(fixed, RESULT_PASS) && !report_in(fixed)) {
        g_autofree char *what = finding_describe(fixed);
        proof->reason = g_strconcat("not checked under AddressSanitizer, where the fixed revision ",
                                    what, NULL);
        return NULL;
    }
    g_autoptr(Finding) buggy = try_sanitized(claim, proof, claim->buggy);
    const Failure *before = report_in(buggy);
    const Failure *now = report_in(fixed);
    proof->sanitized = before && !now && !proof->by_command;
    bool is_at_crash =
        now && !before &&
        is_same_function(failure_site(claim->job->fault->failure), failure_site(now));
    if (!now ||
        (!is_at_crash && (!is_same_site(claim, before, now) || is_bystander(claim, before, now))))
        return NULL;
    g_autofree char *summary = failure_summary(now, claim->job->fault->program);
    return g_strconcat("the edit only masks the fault: ", summary, NULL);
}
