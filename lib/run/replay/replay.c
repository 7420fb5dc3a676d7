/* Decides how often a request is run: once, or again for a stack or with other recorded values. */
#include "run/replay/sandbox_run.h"

#include "lang/lang.h"
#include "lang/printed_results.h"
#include "lang/test_program.h"
#include "run/replay/replay_cache.h"
#include "run/replay/test_run.h"

#include <sys/wait.h>

static ReplayOutcome *run_once(const ReplayRequest *request, const Attempt *attempt,
                               GError **error) {
    EngineKind engine;
    if (!request->stage)
        g_debug("a replay of %s starts, and may take %d s", request->test_case->program,
                (int)(request->time_bound / NS_PER_S));
    return engine_choose(&engine, error) ? sandbox_run(engine, request, attempt, error) : NULL;
}

static ReplayOutcome *run_with_tracing(const ReplayRequest *request, Attempt attempt, bool traces,
                                       GError **error) {
    attempt.takes_stack = traces;
    return run_once(request, &attempt, error);
}

static bool checks_for_leaks(const ReplayRequest *request, GError **error) {
    FOR_EACH (const Code, own, request->test_case->code) {
        const Code *code = g_hash_table_lookup(request->code, own->path);
        g_auto(Fd) fd = code && code->kind == CODE_BINARY && code->content
                            ? replay_open_content(request, code->content, error)
                            : -1;
        g_autoptr(GBytes) bytes = file_map(fd);
        if (bytes_contain(bytes, "__asan_init") || bytes_contain(bytes, "__lsan_init"))
            return true;
    }
    return false;
}

/* Whether a suite that has run without ptrace has left it open if it ran to its end. */
static bool lacks_exit_stack(const ReplayRequest *request, const ReplayOutcome *outcome) {
    const TestReport *tests = outcome->tests;
    return tests && tests->omits_passes && tests->tally && !tests->tally->has_summary &&
           !outcome->failure && test_run_needs_exit_stack(request, outcome);
}

/* A framework such as doctest takes ptrace for a debugger, and stops for it at a failed check. */
static bool has_stopped_for_debugger(const ReplayRequest *request, const Failure *failure) {
    return failure && WIFSIGNALED(failure->status) && WTERMSIG(failure->status) == SIGTRAP &&
           !WIFSIGNALED(request->test_case->failure->status);
}

/* LeakSanitizer fails under ptrace, so a program that has it is first run without. If a signal
 * kills it, the leak check never ran, and it is run again under ptrace for its stack. */
static ReplayOutcome *run_for_stack(const ReplayRequest *request, Attempt attempt, GError **error) {
    g_autoptr(ReplayOutcome) outcome = run_once(request, &attempt, error);
    const Failure *failure = outcome ? outcome->failure : NULL;
    if (!attempt.takes_stack && failure && WIFSIGNALED(failure->status) &&
        failure->frames->len == 0) {
        replay_outcome_free(outcome);
        outcome = run_with_tracing(request, attempt, true, error);
    } else if (attempt.takes_stack && has_stopped_for_debugger(request, failure)) {
        g_autoptr(ReplayOutcome) untraced = run_with_tracing(request, attempt, false, error);
        if (untraced && !has_stopped_for_debugger(request, untraced->failure)) {
            replay_outcome_free(outcome);
            outcome = g_steal_pointer(&untraced);
        }
    } else if (!attempt.takes_stack && outcome && lacks_exit_stack(request, outcome)) {
        g_autoptr(ReplayOutcome) traced = run_with_tracing(request, attempt, true, error);
        if (traced)
            test_program_note_exit(outcome->tests, traced->report->exit_stack);
    }
    if (outcome && outcome->tests)
        caught_stacks_add(request, &attempt, outcome->tests, error);
    return *error ? NULL : g_steal_pointer(&outcome);
}

static ReplayOutcome *run_and_focus(const ReplayRequest *request, Attempt attempt, GError **error) {
    Case together = *request->test_case;
    together.failure = (Failure *)request->shared;
    ReplayRequest for_all = *request;
    for_all.test_case = &together;
    ReplayOutcome *outcome = request->shared
                                 ? replay_cache_run(&for_all, attempt, run_for_stack, error)
                                 : run_for_stack(request, attempt, error);
    if (outcome)
        outcome_focus(outcome, request->test_case);
    return outcome;
}

/* A suite may exit with the number of its failures, and more tests may fail in the sandbox. */
static bool suite_ends_alike(const ReplayOutcome *outcome, const Case *test_case) {
    int64_t before = test_case->failure->status;
    int64_t now = outcome->report->status & ~WCOREFLAG;
    g_autoptr(GHashTable) others = before != now && WIFEXITED(before) && WIFEXITED(now)
                                       ? printed_sandbox_failures(test_case, outcome->tests)
                                       : NULL;
    return before == now || (others && g_hash_table_size(others) > 0);
}

bool outcome_repeats(const ReplayOutcome *outcome, const Case *test_case) {
    if (!outcome)
        return false;
    /* Being asked for its results changes what a suite prints, so only its status is compared. */
    if (!outcome->is_focused && test_report_has_failed_test(outcome->tests) &&
        outcome->report->ending == ENDING_EXITED && test_case->failure->kind != KIND_HANG &&
        test_case->failure->kind != KIND_OUTPUT && suite_ends_alike(outcome, test_case))
        return true;
    return outcome->failure && (case_has_old_name(test_case) ? failure_resembles : failure_repeats)(
                                   test_case->failure, outcome->failure, test_case->argv);
}

/* Edited code that no longer fails may only have lost its recorded values: an added debug line can
 * take the clock reading or the random bytes that the fault needs. So other alignments are tried
 * before the result is believed. */
ReplayOutcome *replay_run(const ReplayRequest *request, GError **error) {
    if (request->stage || request->terminal > 0)
        return run_once(request, &(Attempt){0}, error);
    Attempt attempt = {.takes_stack = !checks_for_leaks(request, error)};
    g_autoptr(ReplayOutcome) first = run_and_focus(request, attempt, error);
    if (!first || !request->is_later || request->keeps_alignment || outcome_lacks_result(first) ||
        first->report->ending != ENDING_EXITED || outcome_repeats(first, request->test_case))
        return g_steal_pointer(&first);
    attempt.drift = first->drift;
    while (++attempt.alignment <= PLAYBACK_ALIGNMENTS &&
           playback_is_new_alignment(attempt.drift, attempt.alignment)) {
        g_autoptr(ReplayOutcome) other = run_and_focus(request, attempt, error);
        if (!other)
            return NULL;
        if (!outcome_repeats(other, request->test_case))
            continue;
        g_debug("%s still fails once its recorded values are shifted (alignment %d)",
                request->test_case->program, attempt.alignment);
        return g_steal_pointer(&other);
    }
    return g_steal_pointer(&first);
}
