/* Sets a sandbox up, and serves its stopped calls and its streams until it is gone. */
#include "run/replay/sandbox_run.h"

#include "base/proc.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/handover.h"

#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    DISK_CHECK_MS = 200,
    CONSOLE_CHECK_MS = 20,
};

static void run_clear(SandboxRun *run) {
    g_clear_pointer(&run->vnet, vnet_free);
    g_clear_pointer(&run->playback, playback_free);
    time_zone_clear(&run->zone);
    run->sandbox_fds[SANDBOX_LOG_FD] = -1;
    for (int i = 0; i < SANDBOX_FDS; i++)
        fd_clear(&run->sandbox_fds[i]);
    for (int i = 0; i < POLL_OWNED; i++)
        fd_clear(&run->polled[i].fd);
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
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SandboxRun, run_clear)

static int open_job(const SandboxRun *run, const Attempt *attempt, GError **error) {
    const ReplayRequest *request = run->request;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Case command = *request->test_case;
    command.inputs = command.dialogue = none;
    g_autoptr(GPtrArray) argv = strings_new();
    g_autoptr(GPtrArray) variables = strings_new();
    strings_add_all(command.argv = argv, request->test_case->argv);
    strings_add_all(command.variables = variables, request->test_case->variables);
    const char *results_file = NULL;
    if (test_run_is_wanted(request) &&
        !test_run_prepare(run->scratch, &command,
                          attempt->takes_caught_stacks ? &results_file : NULL, error))
        return -1;
    SandboxJob job = {&command,
                      run->redirect ? run->scratch->path : NULL,
                      (int64_t)run->log.address.nonce,
                      request->time_bound + (int64_t)request->test_case->dialogue->len *
                                                CONSOLE_PATIENCE_MS * NS_PER_MS,
                      request->settings->max_memory,
                      request->settings->max_processes,
                      request->settings->max_disk,
                      playback_filter_scope(run->playback) | (run->vnet ? FILTER_NETWORK : 0),
                      attempt->takes_stack,
                      (char *)results_file,
                      test_run_needs_exit_stack(request, run->scratch->outcome)};
    g_autofree char *text = record_to_text(&sandbox_job_schema, &job);
    return file_in_memory(text, strlen(text) + 1);
}

static bool open_recordings(SandboxRun *run, const Attempt *attempt, GError **error) {
    run->playback = playback_new(run->request, &run->log, run->scratch->code_time, attempt->drift,
                                 attempt->alignment, error);
    if (!run->playback || !time_zone_init(&run->zone, run->request, error))
        return false;
    if (!vnet_is_needed(run->request->test_case, !run->redirect))
        return true;
    run->vnet = vnet_new(run->scratch, &run->log.header->playback, error);
    if (run->vnet)
        run->polled[POLL_NETWORK].fd = vnet_descriptor(run->vnet);
    return run->vnet != NULL;
}

static bool open_descriptors(SandboxRun *run, EngineKind engine, const Attempt *attempt,
                             GError **error) {
    int sockets[2];
    errno = -eventlog_create(&run->log, g_random_int());
    if (errno || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return FAIL_ERRNO(error, "cannot prepare a replay");
    run->log.header->flags = LOG_REPLAY | LOG_NO_FILTER;
    run->log.header->playback.schedule = run->request->schedule;
    g_strlcpy(run->log.header->library, SANDBOX_LIBRARY, sizeof run->log.header->library);
    run->sandbox_fds[SANDBOX_LOG_FD] = run->log.address.fd;
    run->sandbox_fds[SANDBOX_SOCKET_FD] = sockets[0];
    run->socket = run->polled[POLL_SOCKET].fd = sockets[1];
    if (engine == ENGINE_REDIRECT)
        run->redirect = redirect_new(run->scratch, run->log.address.fd);
    if (!open_recordings(run, attempt, error))
        return false;
    run->sandbox_fds[SANDBOX_JOB_FD] = open_job(run, attempt, error);
    run->sandbox_fds[SANDBOX_REPORT_FD] = file_in_memory("", 0);
    return (run->sandbox_fds[SANDBOX_JOB_FD] >= 0 && run->sandbox_fds[SANDBOX_REPORT_FD] >= 0 &&
            run_open_streams(run, error)) ||
           FAIL_ERRNO(error, "cannot prepare a replay");
}

/* Ends the sandbox. Takes `why`; the first reason is kept. */
static void stop(SandboxRun *run, char *why) {
    if (run->stopped) {
        g_free(why);
    } else {
        g_debug("the replay of %s is stopped: %s", run->request->test_case->program, why);
        run->stopped = why;
    }
    /* When its socket closes, afid-init kills all in the sandbox. */
    fd_clear(&run->polled[POLL_LISTENER].fd);
    shutdown(run->socket, SHUT_RDWR);
}

static void stop_for_size(SandboxRun *run, const char *setting, int64_t limit) {
    g_autofree char *size = text_size(limit);
    stop(run, g_strdup_printf("it wrote more than %s = %s", setting, size));
}

static void take_pid(int pid, void *slot) {
    *(int *)slot = pid;
}

/* Under the namespace engine, afid-init is bubblewrap's only child. */
static int find_init(const SandboxRun *run) {
    int init = run->sandbox;
    if (!run->redirect)
        proc_each_child(run->sandbox, take_pid, &init);
    return init;
}

static void receive_listener(SandboxRun *run) {
    if (run->vnet)
        vnet_begin(run->vnet, find_init(run));
    char byte = 0;
    run->polled[POLL_LISTENER].fd = handover_receive(run->polled[POLL_SOCKET].fd, &byte, 1);
    request_prepare_listener(run->polled[POLL_LISTENER].fd);
    /* From now on afid-init only answers our requests, and hangs up when it is done. */
    run->polled[POLL_SOCKET].events = POLLRDHUP;
}

static void answer_call(SandboxRun *run) {
    Request request;
    if (!request_receive(run->polled[POLL_LISTENER].fd, &request))
        return;
    SyscallKind kind = request.call->kind;
    if (playback_answer(run->playback, &request) || time_zone_answer(&run->zone, &request) ||
        (run->vnet && vnet_answer(run->vnet, &request)))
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

static void serve_ready(SandboxRun *run) {
    struct pollfd *polled = run->polled;
    if (polled[POLL_FEED].revents)
        run_feed(run);
    for (PollSlot slot = POLL_OUTPUT; slot <= POLL_ERRORS; slot++)
        if (polled[slot].revents)
            run_drain(run, slot);
    if (polled[POLL_LISTENER].revents & POLLIN)
        answer_call(run);
    else if (polled[POLL_LISTENER].revents)
        fd_clear(&polled[POLL_LISTENER].fd);
    if (polled[POLL_SOCKET].revents & (POLLHUP | POLLRDHUP)) {
        fd_clear(&polled[POLL_LISTENER].fd);
        polled[POLL_SOCKET].fd = -1;
    } else if (polled[POLL_SOCKET].revents) {
        receive_listener(run);
    }
    if (polled[POLL_CANCEL].revents)
        stop(run, g_strdup("it was cancelled"));
}

static void serve(SandboxRun *run) {
    const Settings *settings = run->request->settings;
    int64_t allowed = settings->max_disk + tree_size(AT_FDCWD, run->scratch->path);
    int64_t checked = clock_now(CLOCK_MONOTONIC);
    /* A hang that prints in a loop must still reach its time limit. Only the end of the output is
     * kept anyway. */
    int64_t max_output =
        run->request->test_case->failure->kind == KIND_HANG ? INT64_MAX : settings->max_output;
    while (!run->stopped && !run->polled[POLL_SANDBOX].revents) {
        int ready = poll(run->polled, POLL_COUNT,
                         run->vnet      ? VNET_UPDATE_MS
                         : run->console ? CONSOLE_CHECK_MS
                                        : DISK_CHECK_MS);
        if (ready < 0)
            continue;
        serve_ready(run);
        if (run->console && (ready == 0 || run->polled[POLL_CONSOLE].revents ||
                             run->polled[POLL_CONSOLE_ERRORS].revents))
            console_update(run->console);
        if (run->console && console_state(run->console) != CONSOLE_GOES_ON)
            stop(run, g_strdup("it asks for more than was typed"));
        if (run->vnet && !run->stopped)
            vnet_update(run->vnet);
        if (run->vnet && vnet_is_over(run->vnet))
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

static bool start(SandboxRun *run, GError **error) {
    if (!run->redirect && !namespace_check(run->scratch, error))
        return false;
    g_auto(GStrv) command =
        run->redirect ? redirect_command(run->scratch) : namespace_command(run->scratch);
    run->sandbox = engine_start(command, run->sandbox_fds, error);
    fd_clear(&run->sandbox_fds[SANDBOX_SOCKET_FD]);
    if (run->redirect) {
        run->redirect->init = run->sandbox;
        run->redirect->socket = run->socket;
    }
    return run->sandbox != 0;
}

ReplayOutcome *sandbox_run(EngineKind engine, const ReplayRequest *request, const Attempt *attempt,
                           GError **error) {
    g_autoptr(ReplayOutcome) outcome = outcome_new(request);
    g_autoptr(Scratch) scratch = scratch_new(request, outcome, error);
    g_auto(SandboxRun) run = {
        .request = request, .scratch = scratch, .transcript = transcript_make(), .socket = -1};
    memset(run.sandbox_fds, -1, sizeof run.sandbox_fds);
    for (PollSlot slot = 0; slot < POLL_COUNT; slot++)
        run.polled[slot] = (struct pollfd){slot == POLL_CANCEL ? request->cancel_fd : -1,
                                           slot == POLL_FEED ? POLLOUT : POLLIN, 0};
    if (!scratch || !open_descriptors(&run, engine, attempt, error) || !start(&run, error))
        return NULL;
    run.polled[POLL_SANDBOX].fd = (int)syscall(SYS_pidfd_open, run.sandbox, 0);
    if (run.polled[POLL_SANDBOX].fd < 0)
        stop(&run, g_strdup("it cannot be waited for"));
    serve(&run);
    bool is_concluded = !scratch->error && run_conclude(&run, outcome, error);
    error_pass(error, scratch->error);
    return is_concluded && !scratch->error ? g_steal_pointer(&outcome) : NULL;
}
