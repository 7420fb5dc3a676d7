/* Tells how one process of the command ended: it passed, it failed, it hung, or it was stopped from
 * outside. */
#include "capture/recording.h"

#include <sys/wait.h>

enum {
    SHELL_SIGNAL_BASE = 128,
    TIMEOUT_STATUS = 124,
    /* Just under 2 s, since `timeout 2` spends some of that on starting the program. */
    MIN_BUSY_MS = 1900,
};

static uint64_t bit_of(int signal) {
    return signal >= 1 && signal <= 64 ? LOG_SIGNAL_BIT(signal) : 0;
}

/* The bit of the signal that the process died of, or that a shell or a runtime reports as status
 * 128 + n. */
static uint64_t fatal_signal(int status) {
    return status < 0 ? 0
                      : bit_of(WIFSIGNALED(status) ? WTERMSIG(status)
                                                   : WEXITSTATUS(status) - SHELL_SIGNAL_BASE);
}

/* Whether the developer interrupted the command, or a `timeout` above the process ran out. */
static bool is_under_interruption(const Capture *capture, const Process *process) {
    for (; process; process = process->parent)
        if ((process->status == W_EXITCODE(TIMEOUT_STATUS, 0) || process->status == SIGKILL) &&
            strcmp(path_name(process->executable), "timeout") == 0)
            return true;
    return capture->trace->header->received & LOG_INTERRUPTIONS;
}

/* Whether the process was ended by a signal from outside, or because the reader of its output went
 * away. */
static bool was_stopped(const Capture *capture, const Process *process, const Failure *failure) {
    const LogHeader *header = capture->trace->header;
    uint64_t outside = LOG_INTERRUPTIONS | bit_of(SIGPIPE) | header->received;
    int status = (int)failure->status;
    if (failure_is_cut_report(failure))
        return false;
    if (WIFSIGNALED(status))
        return fatal_signal(status) & (outside | bit_of(SIGUSR1) | bit_of(SIGUSR2));
    if (failure->kind != KIND_EXIT && failure->kind != KIND_EXCEPTION)
        return false;
    /* In `prog 2>&1 | head`, the pipe may break while a real exception is being reported. So an
     * exception is dropped only if it is about the pipe. */
    bool blames_pipe = failure->kind == KIND_EXIT || strstr(failure->errors, "Broken pipe") ||
                       strstr(failure->errors, "broken pipe") || strstr(failure->errors, "EPIPE");
    return is_under_interruption(capture, process) ||
           ((header->flags & LOG_BROKEN_PIPE) && blames_pipe) || (fatal_signal(status) & outside);
}

/* The subtraction is unsigned, because a damaged log may hold any time. */
int64_t capture_time_to_end(const Capture *capture, const Process *process, int64_t since) {
    int64_t end = process->status < 0 ? capture->trace->command->end_time : process->end_time;
    return (int64_t)((uint64_t)end - (uint64_t)since);
}

/* Whether the process had been busy for long enough when it was interrupted. */
static bool may_hang(const Capture *capture, Process *process, int status) {
    int64_t since = process_final(process)->busy_since;
    return since > 0 && capture_time_to_end(capture, process, since) >= MIN_BUSY_MS * NS_PER_MS &&
           ((fatal_signal(status) & LOG_INTERRUPTIONS) || is_under_interruption(capture, process));
}

static Failure *own_failure(const Capture *capture, Process *process, int status) {
    const LogHeader *header = capture->trace->header;
    if (status < 0 || (status == 0 && !(header->flags & LOG_SAW_REPORT)))
        return NULL;
    const Process *final = process_final(process);
    /* For the command itself, all of the command's stderr counts, its children's too. */
    bool is_whole =
        final == process_final(capture->trace->command) && header->error_tail.written > 0;
    g_autofree char *errors = trace_tail_text(is_whole ? &header->error_tail : final->errors);
    mask_text(capture->mask, MASK_OUTPUT, &errors);
    return failure_classify(capture->trace, process, status, errors);
}

Failure *capture_failure(const Capture *capture, Process *process) {
    int status = process->parent ? process->status : capture->trace->header->status;
    g_autoptr(Failure) failure = own_failure(capture, process, status);
    bool stopped = failure && was_stopped(capture, process, failure);
    if (failure && !stopped && !failure_is_compile_error(failure))
        return g_steal_pointer(&failure);
    if ((failure && !stopped) || !may_hang(capture, process, status)) {
        if (failure)
            g_debug("the failure of %s (pid %d) does not count: %s", process->given_path,
                    process->start.pid,
                    stopped ? "a signal from outside or a closed pipe ended it, and it had not "
                              "been busy for 2 s"
                            : "its interpreter refused the source, which is a compile error");
        return NULL;
    }
    Failure *hang = failure_new();
    hang->kind = KIND_HANG;
    return hang;
}

GBytes *capture_joined(const Capture *capture, EventType type) {
    GByteArray *bytes = g_byte_array_new();
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->type == type)
            g_byte_array_append(bytes, (const guint8 *)event->data, (guint)event->length);
    return g_byte_array_free_to_bytes(bytes);
}

char *capture_expected_name(const Capture *capture) {
    const LogHeader *header = capture->trace->header;
    return g_strndup(header->expected, sizeof header->expected);
}

Failure *capture_wrong_output(const Capture *capture) {
    const LogHeader *header = capture->trace->header;
    if (!(header->flags & LOG_EXPECTS) || header->status != 0 ||
        (header->flags & LOG_BROKEN_PIPE) || (header->received & LOG_INTERRUPTIONS))
        return NULL;
    g_autoptr(GBytes) expected = capture_joined(capture, EVENT_EXPECTED);
    g_autoptr(GBytes) actual = capture_joined(capture, EVENT_OUTPUT);
    g_autofree char *name = capture_expected_name(capture);
    if (g_bytes_equal(expected, actual))
        return NULL;
    mask_bytes(capture->mask, MASK_INPUT, &expected);
    mask_bytes(capture->mask, MASK_INPUT, &actual);
    return failure_compare_output(name, expected, actual);
}
