/* Works out how a sandbox run ended, from afid-init's report, the event log and the output. */
#include "run/replay/sandbox_run.h"

#include "lang/lang.h"
#include "lang/languages/cxx.h"
#include "lang/panic_cause.h"

#include <sys/wait.h>

enum {
    KEPT_OUTPUT = 4 << 10
};

/* The text is masked before it is cut, so that no part of a credential is left at its start. */
static char *masked_tail(const SandboxRun *run, int stream, size_t most) {
    g_autofree char *text = transcript_tail(&run->transcript, stream);
    mask_text(run->scratch->mask, MASK_OUTPUT, &text);
    size_t length = strlen(text);
    return g_utf8_make_valid(text + length - MIN(length, most), -1);
}

static Failure *exit_failure(const SandboxRun *run, ReplayOutcome *outcome, const char *errors) {
    g_autoptr(Trace) trace = trace_read(run->log.address.fd, NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Failure *failure =
        failure_classify(trace ? trace : &(Trace){.events = none}, trace ? trace->command : NULL,
                         (int)outcome->report->status, errors);
    g_autoptr(GBytes) head =
        run->expected ? g_bytes_new(run->transcript.heads[0]->str, run->transcript.heads[0]->len)
                      : NULL;
    if (run->expected)
        mask_bytes(run->scratch->mask, MASK_INPUT, &head);
    const char *name = run->request->test_case->expected_name;
    g_autoptr(Failure) wrong =
        run->expected ? failure_compare_output(name ? name : "", run->expected, head) : NULL;
    outcome->output_differs = wrong != NULL;
    return failure ? failure : g_steal_pointer(&wrong);
}

static Failure *hang_failure(const SandboxReport *report) {
    Failure *failure = failure_new();
    failure->kind = KIND_HANG;
    failure->detail = report->ending == ENDING_BOUND ? g_strdup(report->detail) : NULL;
    return failure;
}

static void add_content(GPtrArray *all, const ReplayRequest *request, const char *content) {
    GBytes *bytes = content ? replay_read_content(request, content, NULL) : NULL;
    if (bytes)
        g_ptr_array_add(all, bytes);
}

static void add_texts(GPtrArray *all, const GPtrArray *texts) {
    FOR_EACH (const char, text, texts)
        g_ptr_array_add(all, g_bytes_new_static(text, strlen(text)));
}

/* A program of tests has their inputs among its texts, so it tells nothing about a message. */
static void find_panic_causes(const ReplayRequest *request, const ReplayOutcome *outcome) {
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    PanicSources sources = {programs, inputs};
    for (guint i = 0; outcome->tests && i < outcome->tests->results->len; i++)
        panic_find_cause(((TestResult *)outcome->tests->results->pdata[i])->failure, &sources);
    if (!panic_may_have_cause(outcome->failure))
        return;
    const Case *test_case = request->test_case;
    FOR_EACH (const Code, code, outcome->code_used)
        add_content(programs, request, code->content);
    FOR_EACH (const Input, input, test_case->inputs)
        add_content(inputs, request, input->content);
    add_content(inputs, request, test_case->stdin_content);
    add_content(inputs, request, test_case->typed);
    add_texts(inputs, test_case->argv);
    panic_find_cause(outcome->failure, &sources);
}

static void describe_failure(const SandboxRun *run, ReplayOutcome *outcome, const char *errors) {
    SandboxReport *report = outcome->report;
    Failure *failure = outcome->failure = report->hangs ? hang_failure(report)
                                          : report->ending == ENDING_EXITED
                                              ? exit_failure(run, outcome, errors)
                                              : NULL;
    if (!failure)
        return;
    failure->output = masked_tail(run, STDOUT_FILENO, KEPT_OUTPUT);
    if ((report->hangs || WIFSIGNALED(report->status)) && failure->frames->len == 0) {
        g_ptr_array_extend_and_steal(failure->frames, report->frames);
        report->frames = g_ptr_array_new();
        failure->overflow = report->overflow;
        failure_read_with_stack(failure);
    }
    if (failure->wraps_cause && report->cause)
        cxx_name_for_cause(failure, report->cause);
    scratch_clean_failure(run->scratch, failure);
}

/* Whether the program has consumed all that was typed, or served all of its clients, and waits for
 * more. That counts as a normal end. */
static bool waits_for_more(const SandboxRun *run) {
    return (run->console && console_state(run->console) == CONSOLE_BACK_AT_PROMPT) ||
           (run->vnet && vnet_is_over(run->vnet) && vnet_last_was_taken(run->vnet));
}

bool run_conclude(const SandboxRun *run, ReplayOutcome *outcome, GError **error) {
    g_autofree char *errors = masked_tail(run, STDERR_FILENO, SIZE_MAX);
    g_autoptr(GBytes) bytes = file_map(run->sandbox_fds[SANDBOX_REPORT_FD]);
    g_autofree char *text = bytes_as_string(bytes);
    outcome->report = run->stopped ? sandbox_report_new()
                      : text       ? record_from_text(&sandbox_report_schema, text, NULL)
                                   : NULL;
    if (!outcome->report)
        return FAIL(error, "the sandbox does not start: %.300s", g_strstrip(errors));
    SandboxReport *report = outcome->report;
    bool hit_file_limit = WIFSIGNALED(report->status) && WTERMSIG(report->status) == SIGXFSZ &&
                          run->request->test_case->failure->status != SIGXFSZ;
    if (waits_for_more(run)) {
        report->ending = ENDING_EXITED;
    } else if (run->stopped || hit_file_limit) {
        report->ending = ENDING_BOUND;
        string_replace(
            &report->detail,
            g_strdup(run->stopped ? run->stopped : "it wrote more than replay.max-disk"));
    }
    describe_failure(run, outcome, errors);
    outcome->build_errors = run->request->stage ? g_strdup(errors) : NULL;
    if (test_run_is_wanted(run->request))
        test_run_conclude(run->scratch, &run->transcript);
    find_panic_causes(run->request, outcome);
    observation_conclude(run->scratch, &run->transcript, errors);
    if (outcome->observation && run_stdin_was_read(run))
        set_add(outcome->observation->read, CASE_STDIN);
    scratch_note_missing_module(run->scratch, outcome->failure);
    for (guint i = 0; outcome->tests && i < outcome->tests->results->len; i++)
        scratch_note_missing_module(run->scratch,
                                    ((TestResult *)outcome->tests->results->pdata[i])->failure);
    outcome->reordered_answers =
        run->console && dialogue_was_reordered(console_dialogue(run->console));
    outcome->drift = playback_drift(run->playback);
    outcome->made_up_time = playback_made_up_time(run->playback);
    outcome->used_threads = report->saw_thread || eventlog_has(&run->log, LOG_SAW_THREAD);
    outcome->consumed_last_input = run_last_input_was_read(run);
    outcome->opened_last_input |= outcome->consumed_last_input;
    return true;
}
