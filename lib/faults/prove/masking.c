/* An edit can end a crash by moving the heap or the stack, and leave the memory error as it was. So
 * both sides of a fix of a crash are rebuilt under AddressSanitizer, and their reports compared. */
#include "faults/prove/stored_fix.h"

#include "lang/lang.h"
#include "store/history/hunks.h"

#include <sys/wait.h>

/* A test goes on after a report, and may pass. The report is then the failure of its process. */
static Failure *report_in(const CheckResult *result) {
    const ReplayOutcome *outcome = result->outcome;
    Failure *failure = !outcome              ? NULL
                       : outcome->is_focused ? outcome->process_failure
                                             : outcome->failure;
    return failure && failure->kind == KIND_SANITIZER && failure->title &&
                   g_str_has_prefix(failure->title, "AddressSanitizer")
               ? failure
               : NULL;
}

static bool is_same_function(const Frame *a, const Frame *b) {
    return a && b && g_strcmp0(a->function, b->function) == 0;
}

/* Whether two reports are of one place. A moved line shows in the diff as removed and added, so for
 * a line within a hunk, the same function is enough. */
static bool is_same_site(const StoredFix *fix, const Failure *before, const Failure *now) {
    const Frame *old = before ? failure_site(before) : NULL;
    const Frame *new = failure_site(now);
    if (!old || !new)
        return before && g_strcmp0(before->title, now->title) == 0;
    if (!is_same_function(old, new))
        return false;
    g_autoptr(GPtrArray) hunks =
        hunks_between(fix->job->context.history, fix->buggy, fix->fixed, &fix->job->error);
    if (!hunks || !old->file || !new->file || strcmp(old->file, new->file) != 0 ||
        hunks_map_line(hunks, old->file, old->line, new->line))
        return true;
    FOR_EACH (const Hunk, hunk, hunks)
        if (strcmp(hunk->path, new->file) == 0 &&
            new->line > hunk->new_start &&new->line <= hunk->new_start + hunk->new_lines)
            return true;
    return false;
}

/* Returns what a run has reported after its first finding. */
static const char *later_reports(const Failure *failure) {
    const char *summary = failure->errors ? strstr(failure->errors, "\nSUMMARY: ") : NULL;
    return summary ? summary : "";
}

/* Whether the run has gone on from its first finding to the fault's own crash. */
static bool goes_on_to_crash(const StoredFix *fix, const Failure *failure) {
    const Frame *site = failure_site(fix->job->fault->failure);
    g_autofree char *frame = g_strconcat(" in ", site ? site->function : NULL, " ", NULL);
    return WIFSIGNALED(failure->status) || strstr(later_reports(failure), frame);
}

/* Whether the report that remains is of another bug: one in another function, from which the buggy
 * side goes on to crash and the fixed side does not. A write past a block may still be the cause of
 * a later access to a wild address. */
static bool is_of_other_bug(const StoredFix *fix, const Failure *before, const Failure *now) {
    const char *later = before ? later_reports(before) : NULL;
    bool may_corrupt =
        now->detail && g_str_has_prefix(now->detail, "WRITE") && strstr(now->title, "overflow");
    return before && goes_on_to_crash(fix, before) && !goes_on_to_crash(fix, now) &&
           !is_same_function(failure_site(fix->job->fault->failure), failure_site(now)) &&
           !(may_corrupt && strstr(later, "SEGV") && !strstr(later, "zero page"));
}

/* Only the calls can be given another flag. If the fix took the top-level command to build, it may
 * lie in a leaf, so each side gets its own leaves. */
static CheckResult *check_sanitized(const StoredFix *fix, const Proof *proof, Tree *tree) {
    bool is_fixed = tree == fix->fixed;
    g_autoptr(Runner) runner =
        proof->by_command ? fault_job_runner(fix->job) : stored_fix_runner(fix, BUILD_SANITIZED);
    if (proof->by_command)
        runner_add_recipe(
            runner, record_copy(&recipe_schema, is_fixed ? fix->fixed_recipe : fix->buggy_recipe),
            BUILD_SANITIZED);
    budget_report(fix->job->budget, "rebuilding the %s revision under AddressSanitizer",
                  is_fixed ? "fixed" : "buggy");
    CheckResult *result = fault_job_check(fix->job, runner, tree, RUN_UNTIL_SURE);
    if (report_in(result) && result->outcome->is_focused)
        fix_check_locate(&fix->job->check, ((CaseRow *)fix->job->cases->pdata[0])->body,
                         report_in(result), tree);
    return result;
}

char *stored_fix_check_masking(const StoredFix *fix, Proof *proof) {
    /* AddressSanitizer does not run under valgrind, which has checked the memory itself. */
    const CaseRow *first = fix->job->cases->pdata[0];
    if (!failure_is_crash(fix->job->fault->failure) || !builder_can_sanitize(fix->fixed_recipe) ||
        tool_is_valgrind(first->body->program))
        return NULL;

    g_autoptr(CheckResult) fixed = check_sanitized(fix, proof, fix->fixed);
    if (!check_result_is(fixed, RESULT_PASS) && !report_in(fixed)) {
        g_autofree char *what = check_result_describe(fixed);
        proof->reason = g_strconcat("not checked under AddressSanitizer, where the fixed revision ",
                                    what, NULL);
        return NULL;
    }
    g_autoptr(CheckResult) buggy = check_sanitized(fix, proof, fix->buggy);
    const Failure *before = report_in(buggy);
    const Failure *now = report_in(fixed);
    proof->sanitized = before && !now && !proof->by_command;
    bool is_at_crash = now && !before &&
                       is_same_function(failure_site(fix->job->fault->failure), failure_site(now));
    if (!now ||
        (!is_at_crash && (!is_same_site(fix, before, now) || is_of_other_bug(fix, before, now))))
        return NULL;
    g_autofree char *summary = failure_summary(now, fix->job->fault->program);
    return g_strconcat("the edit only masks the fault: ", summary, NULL);
}
