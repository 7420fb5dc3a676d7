/* The rules of the fix check that judge one run, and run nothing themselves. */
#include "faults/fix_check.h"

#include "lang/lang.h"
#include "util/path_cursor.h"

#include <sys/wait.h>

static void G_GNUC_PRINTF(3, 4) conclude(Verdict *verdict, Result result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    verdict->result = result;
    verdict->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

const char *fix_check_sandbox_effect(const Failure *failure) {
    const char *errors = failure->errors ? failure->errors : "";
    if (strstr(errors, "Interrupted system call"))
        return "in a replay, a signal can interrupt any call on a path";
    bool was_denied =
        strstr(errors, "Permission denied") || strstr(errors, "Operation not permitted");
    return was_denied && geteuid() == 0 ? "a replay has none of root's privileges" : NULL;
}

bool fix_check_was_served(const RunResult *result) {
    const ReplayOutcome *outcome = result->outcome;
    return !outcome->unsupported && !outcome->unavailable && !outcome->unrecorded &&
           !result->foreign_code;
}

static bool shows_fault(const FixCheck *check, const Case *test_case, const Failure *failure) {
    if (!check->signature)
        return true;
    /* Where a loop is caught is chance, so the stacks of hangs are not compared. */
    if (failure && failure->kind == KIND_HANG)
        return test_case->failure->kind == KIND_HANG;
    if (failure && case_has_old_name(test_case) &&
        failure_resembles(test_case->failure, failure, test_case->argv))
        return true;
    g_autofree char *signature =
        failure ? failure_signature(failure, case_program(test_case), test_case->argv) : NULL;
    return signature && (strcmp(signature, check->signature) == 0 ||
                         signatures_may_be_one(signature, check->signature));
}

bool fix_check_control_is_void(const FixCheck *check, const CheckedCase *checked,
                               const RunResult *result) {
    return result->control && !shows_fault(check, checked->test_case, result->control->failure);
}

/* Returns the first of the case's scripts that the code under test lacks, or NULL. */
static const Code *deleted_script(const Case *test_case, const RunResult *result) {
    FOR_EACH (const Code, own, test_case->code) {
        const Code *code = g_hash_table_lookup(result->code, own->path);
        if (code && code_is_deleted(code))
            return own;
    }
    return NULL;
}

/* Whether the run's failure is an orderly report of what used to be a crash or a hang. */
static bool is_handled_error(const CheckedCase *checked, const RunResult *result) {
    const Case *test_case = checked->test_case;
    const Failure *original = test_case->failure;
    const ReplayOutcome *outcome = result->outcome;
    /* A signal handler that exits after the same crash has fixed nothing. */
    bool is_caught = WIFSIGNALED(original->status) &&
                     outcome->report->caught_signal == WTERMSIG(original->status);
    return failure_may_be_handled(original, outcome->failure) && !checked->is_test &&
           !checked->fix_succeeds && !test_case->by_test_runner && !outcome->output_differs &&
           !is_caught && !deleted_script(test_case, result);
}

static bool is_leak(const Failure *failure) {
    return failure->kind == KIND_SANITIZER && failure->title && strstr(failure->title, "leak");
}

static bool report_names(const char *report, const char *function) {
    g_autofree char *frame = g_strconcat(" in ", function, " ", NULL);
    return report && strstr(report, frame);
}

static int64_t number_before(const char *report, const char *words) {
    const char *start = report ? strstr(report, words) : NULL;
    while (start && start > report && g_ascii_isdigit(start[-1]))
        start--;
    return start ? g_ascii_strtoll(start, NULL, 10) : 0;
}

/* Whether the program has run to its end, with a sanitizer's finding that is not about the case's
 * crash. That crash has kept the finding from showing before. But a leak may be of the very block
 * whose `free` the edit has dropped. */
static bool is_other_finding(const Case *test_case, const ReplayOutcome *outcome) {
    const Failure *own = test_case->failure;
    const Failure *now = outcome->failure;
    const Frame *site = failure_site(now);
    if (!failure_is_crash(own) || is_leak(own) || now->kind != KIND_SANITIZER || !site ||
        !site->function || !(is_leak(now) || outcome->report->status == 0))
        return false;
    const Frame *own_site = failure_site(own);
    if (!is_leak(now))
        return !report_names(own->errors, site->function) &&
               !(own_site && g_strcmp0(own_site->function, site->function) == 0);
    const char *allocation = own->errors ? strstr(own->errors, "allocated by") : NULL;
    return !report_names(allocation, site->function) ||
           number_before(own->errors, "-byte region") != number_before(now->errors, " byte(s) in");
}

/* Returns the name of the input that the failing run read last, if this run stopped short of it.
 * It may then never have reached the fault. */
static const char *unread_input(const Case *test_case, const ReplayOutcome *outcome) {
    const char *input = test_case->last_input;
    /* A test shows by its own result that it has run. */
    if (!input || case_is_of_tests(test_case) ||
        (test_case->last_input_consumed ? outcome->consumed_last_input
                                        : outcome->opened_last_input))
        return NULL;
    return strcmp(input, CASE_STDIN) == 0   ? "stdin"
           : strcmp(input, CASE_TYPED) == 0 ? "all that was typed"
                                            : input;
}

static void explain_missing_result(const ReplayOutcome *outcome, Verdict *verdict) {
    if (outcome->test_status == TEST_SKIPPED)
        conclude(verdict, RESULT_INCONCLUSIVE, VERDICT_LEFT_OUT);
    else if (outcome->tests && outcome->tests->problem)
        conclude(verdict, RESULT_INCONCLUSIVE, "the tests' results cannot be read: %s",
                 outcome->tests->problem);
    else
        conclude(verdict, RESULT_INCONCLUSIVE, "the run ended before its test had a result");
}

static void judge(const FixCheck *check, const CheckedCase *checked, const RunResult *result,
                  Verdict *verdict) {
    const Case *test_case = checked->test_case;
    const ReplayOutcome *outcome = result->outcome;
    const SandboxReport *report = outcome->report;
    const Failure *failure = outcome->failure;
    g_autofree char *summary = failure ? failure_summary(failure, case_program(test_case)) : NULL;
    const char *unread = unread_input(test_case, outcome);
    const char *excuse = failure ? fix_check_sandbox_effect(failure) : NULL;
    bool is_elsewhere = failure && is_other_finding(test_case, outcome);
    if (result->foreign_code)
        conclude(verdict, RESULT_INCONCLUSIVE, "it runs %s, which the recipe does not make",
                 result->foreign_code);
    else if (outcome->unsupported)
        conclude(verdict, RESULT_INCONCLUSIVE, "%s", outcome->unsupported);
    else if (shows_fault(check, test_case, failure))
        verdict->result = RESULT_FAIL;
    else if (!outcome->is_focused && deleted_script(test_case, result) == test_case->code->pdata[0])
        conclude(verdict, RESULT_INCONCLUSIVE, "%s is gone", case_program(test_case));
    else if (report->ending != ENDING_EXITED)
        conclude(verdict, report->ending == ENDING_TIME ? RESULT_TIMEOUT : RESULT_INCONCLUSIVE,
                 "%s", report->detail ? report->detail : "it did not start");
    else if (outcome->unavailable)
        conclude(verdict, RESULT_INCONCLUSIVE, "%s", outcome->unavailable);
    else if (outcome_lacks_result(outcome))
        explain_missing_result(outcome, verdict);
    else if (failure && failure_did_not_start(failure))
        conclude(verdict, RESULT_INCONCLUSIVE, "%s", summary);
    else if (excuse || (failure && outcome->refused))
        conclude(verdict, RESULT_INCONCLUSIVE, "%s; %s", summary,
                 excuse ? excuse : outcome->refused);
    else if (unread && failure && !is_elsewhere && !check->needs_input_read &&
             is_handled_error(checked, result)) {
        conclude(verdict, RESULT_PASS, VERDICT_STOPS_SHORT "%s: %s", unread, summary);
        verdict->resolution = RESOLUTION_HANDLED;
    } else if (unread && (!failure || is_elsewhere || !failure_is_crash(failure)))
        conclude(verdict, RESULT_INCONCLUSIVE, "it ended without reading %s", unread);
    else if (failure && !is_elsewhere && !is_handled_error(checked, result))
        conclude(verdict, RESULT_CHANGED, "%s", summary);
    else {
        verdict->result = RESULT_PASS;
        verdict->resolution = failure && !is_elsewhere ? RESOLUTION_HANDLED : RESOLUTION_FIXED;
        verdict->detail = g_steal_pointer(&summary);
    }
}

/* The targets, by path, of the symlinks that the case and its builds went through. */
static GHashTable *recorded_links(const FixCheck *check, const Case *test_case) {
    GHashTable *links = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Input, input, test_case->inputs)
        if (input->target)
            g_hash_table_insert(links, input->path, input->target);
    for (guint i = 0; check->recipes && i < check->recipes->len; i++)
        FOR_EACH (const Link, link, ((const Recipe *)check->recipes->pdata[i])->links)
            g_hash_table_insert(links, link->path, link->target);
    return links;
}

/* A compiler names sources by $PWD, which leads through a symlink if the developer came that way.
 */
static void follow_links(const FixCheck *check, const Case *test_case, Failure *failure) {
    g_autoptr(GHashTable) links = NULL;
    FOR_EACH (Frame, frame, failure->frames) {
        if (!frame->file || frame->file[0] != '/' || path_below(frame->file, check->root) ||
            path_is_system(frame->file) || path_is_in_any(frame->file, test_case->toolchains))
            continue;
        links = links ? links : recorded_links(check, test_case);
        char *inside = path_into_folder(frame->file, check->root, links);
        if (inside)
            string_replace(&frame->file, inside);
    }
}

static void locate_frames(const FixCheck *check, const Case *test_case, Failure *failure,
                          Tree *tree) {
    /* A program names its sources by where they were when it was built. */
    FOR_EACH (Frame, frame, failure->frames)
        for (guint i = 0; frame->file && check->former_roots && i < check->former_roots->len; i++) {
            const char *relative = path_below(frame->file, check->former_roots->pdata[i]);
            if (relative && !path_below(frame->file, check->root))
                string_replace(&frame->file, g_build_filename(check->root, relative, NULL));
        }
    follow_links(check, test_case, failure);
    failure_locate(failure, check->root, tree, test_case->toolchains);
    test_site_mark_helpers(failure);
}

/* Without the source, the statement is taken to be that of the case's failure. */
static void find_statement(const FixCheck *check, const Case *test_case, Failure *failure,
                           Tree *tree) {
    if (!test_site_needs_statement(failure))
        return;
    const Frame *site = failure_site(failure);
    const TreeFile *file = tree ? g_hash_table_lookup(tree, site->file) : NULL;
    g_autoptr(GError) unreadable = NULL;
    g_autoptr(GBytes) source = file ? history_blob(check->history, file->blob, &unreadable) : NULL;
    if (unreadable)
        g_debug("the failed statement in %s is not known: %s", site->file, unreadable->message);
    string_replace(&failure->statement, source ? test_site_statement(site->file, source, site->line)
                                               : g_strdup(test_case->failure->statement));
}

void fix_check_locate(const FixCheck *check, const Case *test_case, Failure *failure, Tree *tree) {
    locate_frames(check, test_case, failure, tree);
    find_statement(check, test_case, failure, tree);
}

Verdict *fix_check_verdict(const FixCheck *check, const CheckedCase *checked,
                           const RunResult *result, Tree *tree) {
    if (result->outcome->failure)
        fix_check_locate(check, checked->test_case, result->outcome->failure, tree);
    /* The control has run other sources than the tree's, so its lines are not looked up. */
    if (result->control && result->control->failure) {
        locate_frames(check, checked->test_case, result->control->failure, tree);
        find_statement(check, checked->test_case, result->control->failure, NULL);
    }
    Verdict *verdict = verdict_new();
    verdict->case_id = checked->id;
    judge(check, checked, result, verdict);
    return verdict;
}
