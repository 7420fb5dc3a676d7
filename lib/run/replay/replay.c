#include "run/replay/run.h"

#include "base/proc.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/handover.h"
#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DISK_CHECK_MS = 200,
    CONSOLE_CHECK_MS = 20,
};

/* What differs between the runs for one request. */
typedef struct {
    bool takes_stack;
    const GArray *drift; /* these two as for playback_new */
    int alignment;
} Attempt;

static void run_clear(Run *run) {
    g_clear_pointer(&run->exchange, exchange_free);
    g_clear_pointer(&run->playback, playback_free);
    time_zone_clear(&run->zone);
    run->inside[SANDBOX_LOG_FD] = -1;
    for (int i = 0; i < SANDBOX_FDS; i++)
        fd_clear(&run->inside[i]);
    for (int i = 0; i < POLL_OWNED; i++)
        fd_clear(&run->outside[i].fd);
    if (run->log.header)
        eventlog_destroy(&run->log);
    g_bytes_unref(run->input);
    g_bytes_unref(run->expected);
    g_clear_pointer(&run->console, console_free);
    transcript_clear(&run->transcript);
    g_clear_pointer(&run->redirect, redirect_free);
    fd_clear(&run->socket);
    g_free(run->stopped);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static int open_job(const Run *run, bool takes_stack) {
    const ReplayRequest *request = run->request;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Case command = *request->test_case;
    command.inputs = command.dialogue = none;
    SandboxJob job = {&command,
                      run->redirect ? run->scratch->path : NULL,
                      (int64_t)run->log.address.nonce,
                      request->time_bound + (int64_t)request->test_case->dialogue->len *
                                                CONSOLE_PATIENCE_MS * NS_PER_MS,
                      request->settings->max_memory,
                      request->settings->max_processes,
                      request->settings->max_disk,
                      playback_filter_scope(run->playback) | (run->exchange ? FILTER_NETWORK : 0),
                      takes_stack};
    g_autofree char *text = record_to_text(&sandbox_job_schema, &job);
    return file_in_memory(text, strlen(text) + 1);
}

static bool open_recordings(Run *run, const Attempt *attempt, GError **error) {
    run->playback = playback_new(run->request, &run->log, run->scratch->code_time, attempt->drift,
                                 attempt->alignment, error);
    if (!run->playback || !time_zone_init(&run->zone, run->request, error))
        return false;
    if (!exchange_is_needed(run->request->test_case, !run->redirect))
        return true;
    run->exchange = exchange_new(run->scratch, &run->log.header->playback, error);
    if (run->exchange)
        run->outside[POLL_EXCHANGE].fd = exchange_descriptor(run->exchange);
    return run->exchange != NULL;
}

static bool open_descriptors(Run *run, EngineKind engine, const Attempt *attempt, GError **error) {
    int sockets[2];
    errno = -eventlog_create(&run->log, g_random_int());
    if (errno || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return FAIL_ERRNO(error, "cannot prepare a replay");
    run->log.header->flags = LOG_REPLAY | LOG_NO_FILTER;
    run->log.header->playback.schedule = run->request->schedule;
    g_strlcpy(run->log.header->library, SANDBOX_LIBRARY, sizeof run->log.header->library);
    run->inside[SANDBOX_LOG_FD] = run->log.address.fd;
    run->inside[SANDBOX_SOCKET_FD] = sockets[0];
    run->socket = run->outside[POLL_SOCKET].fd = sockets[1];
    if (engine == ENGINE_REDIRECT)
        run->redirect = redirect_new(run->scratch, run->log.address.fd);
    if (!open_recordings(run, attempt, error))
        return false;
    run->inside[SANDBOX_JOB_FD] = open_job(run, attempt->takes_stack);
    run->inside[SANDBOX_REPORT_FD] = file_in_memory("", 0);
    return (run->inside[SANDBOX_JOB_FD] >= 0 && run->inside[SANDBOX_REPORT_FD] >= 0 &&
            run_open_streams(run)) ||
           FAIL_ERRNO(error, "cannot prepare a replay");
}

/* Takes `why`. */
static void stop(Run *run, char *why) {
    if (run->stopped)
        g_free(why);
    else
        run->stopped = why;
    /* afid-init takes this as the sign to end all that there is. */
    fd_clear(&run->outside[POLL_LISTENER].fd);
    shutdown(run->socket, SHUT_RDWR);
}

static void stop_for_size(Run *run, const char *setting, int64_t limit) {
    g_autofree char *size = text_size(limit);
    stop(run, g_strdup_printf("it wrote more than %s = %s", setting, size));
}

static void take_pid(int pid, void *slot) {
    *(int *)slot = pid;
}

/* Under the namespace engine, afid-init is bubblewrap's only child. */
static int find_init(const Run *run) {
    int init = run->sandbox;
    if (!run->redirect)
        proc_each_child(run->sandbox, take_pid, &init);
    return init;
}

static void receive_listener(Run *run) {
    if (run->exchange)
        exchange_begin(run->exchange, find_init(run));
    char byte = 0;
    run->outside[POLL_LISTENER].fd = handover_receive(run->outside[POLL_SOCKET].fd, &byte, 1);
    request_prepare_listener(run->outside[POLL_LISTENER].fd);
    /* From now on afid-init only answers, until it hangs up on having done. */
    run->outside[POLL_SOCKET].events = POLLRDHUP;
}

static void answer_call(Run *run) {
    Request request;
    if (!request_receive(run->outside[POLL_LISTENER].fd, &request))
        return;
    SyscallKind kind = request.call->kind;
    if (playback_answer(run->playback, &request) || time_zone_answer(&run->zone, &request) ||
        (run->exchange && exchange_answer(run->exchange, &request)))
        return;
    if (kind > SYSCALL_LIST && kind <= SYSCALL_EXIT) {
        if (run->console && kind != SYSCALL_RANDOM)
            console_note_call(run->console, &request);
        request_continue(&request);
    } else if (run->redirect) {
        redirect_answer(run->redirect, &request);
    } else {
        namespace_answer(run->scratch, &request);
    }
}

static void serve_ready(Run *run) {
    struct pollfd *outside = run->outside;
    if (outside[POLL_FEED].revents)
        run_feed(run);
    for (PollSlot slot = POLL_OUTPUT; slot <= POLL_ERRORS; slot++)
        if (outside[slot].revents)
            run_drain(run, slot);
    if (outside[POLL_LISTENER].revents & POLLIN)
        answer_call(run);
    else if (outside[POLL_LISTENER].revents)
        fd_clear(&outside[POLL_LISTENER].fd);
    if (outside[POLL_SOCKET].revents & (POLLHUP | POLLRDHUP)) {
        fd_clear(&outside[POLL_LISTENER].fd);
        outside[POLL_SOCKET].fd = -1;
    } else if (outside[POLL_SOCKET].revents) {
        receive_listener(run);
    }
    if (outside[POLL_CANCEL].revents)
        stop(run, g_strdup("it was cancelled"));
}

static void serve(Run *run) {
    const Settings *settings = run->request->settings;
    int64_t allowed = settings->max_disk + tree_size(AT_FDCWD, run->scratch->path);
    int64_t checked = clock_now(CLOCK_MONOTONIC);
    /* A loop that prints is still a hang, and only the end of its output is kept anyway. */
    int64_t max_output =
        run->request->test_case->failure->kind == KIND_HANG ? INT64_MAX : settings->max_output;
    while (!run->stopped && !run->outside[POLL_SANDBOX].revents) {
        int ready = poll(run->outside, POLL_COUNT,
                         run->exchange  ? EXCHANGE_CHECK_MS
                         : run->console ? CONSOLE_CHECK_MS
                                        : DISK_CHECK_MS);
        if (ready < 0)
            continue;
        serve_ready(run);
        if (run->console && (ready == 0 || run->outside[POLL_CONSOLE].revents ||
                             run->outside[POLL_CONSOLE_ERRORS].revents))
            console_attend(run->console);
        if (run->console && console_state(run->console) != CONSOLE_GOES_ON)
            stop(run, g_strdup("it asks for more than was typed"));
        if (run->exchange && !run->stopped)
            exchange_attend(run->exchange);
        if (run->exchange && exchange_is_over(run->exchange))
            stop(run, g_strdup("it waits for a new client without having read its network input"));
        if (run->transcript.size > max_output)
            stop_for_size(run, "replay.max-output", max_output);
        if (clock_now(CLOCK_MONOTONIC) - checked < DISK_CHECK_MS * NS_PER_MS)
            continue;
        if (tree_size(AT_FDCWD, run->scratch->path) > allowed + run->scratch->added_bytes)
            stop_for_size(run, "replay.max-disk", settings->max_disk);
        checked = clock_now(CLOCK_MONOTONIC);
    }
    TEMP_FAILURE_RETRY(waitpid(run->sandbox, NULL, 0));
    while (run_drain(run, POLL_OUTPUT) || run_drain(run, POLL_ERRORS)) {
    }
}

static bool start(Run *run, GError **error) {
    if (!run->redirect && !namespace_check(run->scratch, error))
        return false;
    g_auto(GStrv) command =
        run->redirect ? redirect_command(run->scratch) : namespace_command(run->scratch);
    run->sandbox = engine_start(command, run->inside, error);
    fd_clear(&run->inside[SANDBOX_SOCKET_FD]);
    if (run->redirect) {
        run->redirect->init = run->sandbox;
        run->redirect->socket = run->socket;
    }
    return run->sandbox != 0;
}

static ReplayOutcome *run_attempt(EngineKind engine, const ReplayRequest *request,
                                  const Attempt *attempt, GError **error) {
    g_autoptr(ReplayOutcome) outcome = g_new0(ReplayOutcome, 1);
    outcome->code_used = g_ptr_array_new();
    outcome->scripts = strings_new();
    outcome->observation = request->observes ? observation_new() : NULL;
    outcome->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    g_autoptr(Scratch) scratch = scratch_new(request, outcome, error);
    g_auto(Run) run = {
        .request = request, .scratch = scratch, .transcript = transcript_make(0), .socket = -1};
    memset(run.inside, -1, sizeof run.inside);
    for (PollSlot slot = 0; slot < POLL_COUNT; slot++)
        run.outside[slot] = (struct pollfd){slot == POLL_CANCEL ? request->cancel_fd : -1,
                                            slot == POLL_FEED ? POLLOUT : POLLIN, 0};
    if (!scratch || !open_descriptors(&run, engine, attempt, error) || !start(&run, error))
        return NULL;
    run.outside[POLL_SANDBOX].fd = (int)syscall(SYS_pidfd_open, run.sandbox, 0);
    if (run.outside[POLL_SANDBOX].fd < 0)
        stop(&run, g_strdup("it cannot be waited for"));
    serve(&run);
    return run_conclude(&run, outcome, error) ? g_steal_pointer(&outcome) : NULL;
}

static ReplayOutcome *run_once(const ReplayRequest *request, const Attempt *attempt,
                               GError **error) {
    EngineKind engine;
    return engine_choose(&engine, error) ? run_attempt(engine, request, attempt, error) : NULL;
}

ReplayOutcome *run_under(EngineKind engine, const ReplayRequest *request, GError **error) {
    return run_attempt(engine, request, &(Attempt){.takes_stack = true}, error);
}

static bool checks_for_leaks(const ReplayRequest *request) {
    FOR_EACH (const Code, own, request->test_case->code) {
        const Code *code = g_hash_table_lookup(request->code, own->path);
        g_auto(Fd) fd = code && code->kind == CODE_BINARY && code->content
                            ? replay_open_content(request, code->content, NULL)
                            : -1;
        g_autoptr(GBytes) bytes = file_map(fd);
        if (bytes_contain(bytes, "__asan_init") || bytes_contain(bytes, "__lsan_init"))
            return true;
    }
    return false;
}

/* LeakSanitizer fails under ptrace, but never runs in a program that a signal kills. */
static ReplayOutcome *run_for_stack(const ReplayRequest *request, Attempt attempt, GError **error) {
    g_autoptr(ReplayOutcome) outcome = run_once(request, &attempt, error);
    const Failure *failure = outcome ? outcome->failure : NULL;
    if (attempt.takes_stack || !failure || !WIFSIGNALED(failure->status) ||
        failure->frames->len > 0)
        return g_steal_pointer(&outcome);
    attempt.takes_stack = true;
    return run_once(request, &attempt, error);
}

static bool fails_as_before(const Case *test_case, const ReplayOutcome *outcome) {
    return outcome && outcome->failure &&
           failure_repeats(test_case->failure, outcome->failure, test_case->argv);
}

/* An added debug line may have taken the clock reading or the random bytes that the fault needs. */
ReplayOutcome *replay_run(const ReplayRequest *request, GError **error) {
    if (request->stage || request->terminal > 0)
        return run_once(request, &(Attempt){0}, error);
    Attempt attempt = {.takes_stack = !checks_for_leaks(request)};
    g_autoptr(ReplayOutcome) first = run_for_stack(request, attempt, error);
    if (!first || !request->is_later || first->report->ending != ENDING_EXITED ||
        fails_as_before(request->test_case, first))
        return g_steal_pointer(&first);
    attempt.drift = first->drift;
    while (++attempt.alignment <= PLAYBACK_ALIGNMENTS &&
           playback_is_new_alignment(attempt.drift, attempt.alignment)) {
        g_autoptr(ReplayOutcome) other = run_for_stack(request, attempt, NULL);
        if (fails_as_before(request->test_case, other))
            return g_steal_pointer(&other);
    }
    return g_steal_pointer(&first);
}

void replay_outcome_free(ReplayOutcome *outcome) {
    sandbox_report_free(outcome->report);
    failure_free(outcome->failure);
    g_ptr_array_unref(outcome->code_used);
    g_ptr_array_unref(outcome->added);
    g_ptr_array_unref(outcome->scripts);
    g_clear_pointer(&outcome->drift, g_array_unref);
    g_clear_pointer(&outcome->observation, observation_free);
    g_free(outcome->unrecorded);
    g_free(outcome->unsupported);
    g_free(outcome->refused);
    g_free(outcome->unavailable);
    g_free(outcome->last_opened);
    g_free(outcome);
}
