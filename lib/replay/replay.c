#include "replay.h"

#include "blobs.h"
#include "console.h"
#include "engine_parts.h"
#include "eventlog.h"
#include "files.h"
#include "handover.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DISK_CHECK_MS = 200,
    CONSOLE_CHECK_MS = 20,
    KEPT_OUTPUT = 4 << 10,
    SURPLUS_OUTPUT = 4 << 10, /* beyond the expected, to show where it differs */
};

typedef enum {
    POLL_FEED,
    POLL_OUTPUT,
    POLL_ERRORS,
    POLL_LISTENER,
    POLL_SANDBOX,
    POLL_OWNED, /* the slots before this one are closed with the run */
    POLL_CANCEL = POLL_OWNED,
    POLL_SOCKET,
    POLL_CONSOLE,
    POLL_CONSOLE_ERRORS,
    POLL_COUNT,
} PollSlot;

typedef struct {
    const ReplayRequest *request;
    Scratch *scratch;
    int inside[SANDBOX_FDS];
    struct pollfd outside[POLL_COUNT];
    EventLog log;
    GBytes *input;
    size_t fed;
    GBytes *expected; /* may be NULL */
    Transcript transcript;
    Console *console;   /* may be NULL */
    Redirect *redirect; /* NULL under the namespace engine */
    int socket;         /* to afid-init */
    GPid sandbox;
    char *stopped; /* why it was ended from here */
} Run;

static void run_clear(Run *run) {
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

static int memory_file(const void *bytes, size_t size) {
    g_auto(Fd) fd = memfd_create("afid-replay", MFD_CLOEXEC);
    return fd >= 0 && file_write_all(fd, bytes, size) && lseek(fd, 0, SEEK_SET) == 0
               ? g_steal_fd(&fd)
               : -1;
}

static bool open_pipe(Run *run, int inside, PollSlot slot) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    run->inside[inside] = ends[slot != POLL_FEED];
    run->outside[slot].fd = ends[slot == POLL_FEED];
    return fcntl(run->outside[slot].fd, F_SETFL, O_NONBLOCK) == 0;
}

static GBytes *content_of(const Run *run, const char *content) {
    return content ? blobs_get(run->request->home, content) : g_bytes_new("", 0);
}

static bool open_terminal(Run *run, int inside) {
    run->inside[inside] = run->console
                              ? fcntl(console_terminal(run->console, inside), F_DUPFD_CLOEXEC, 0)
                              : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return run->inside[inside] >= 0;
}

static bool open_stdin(Run *run) {
    const Case *test = run->request->test;
    run->input = content_of(run, test->stdin_content);
    if (!run->input)
        return false;
    if (test->stdin_kind == STDIN_TERMINAL)
        return open_terminal(run, STDIN_FILENO);
    if (test->stdin_kind == STDIN_PIPE)
        return open_pipe(run, STDIN_FILENO, POLL_FEED);
    run->inside[STDIN_FILENO] =
        test->stdin_kind == STDIN_FILE
            ? memory_file(g_bytes_get_data(run->input, NULL), g_bytes_get_size(run->input))
            : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return run->inside[STDIN_FILENO] >= 0;
}

static bool open_output(Run *run, int inside, PollSlot slot) {
    return run->request->test->terminals & (1 << inside) ? open_terminal(run, inside)
                                                         : open_pipe(run, inside, slot);
}

static bool open_streams(Run *run) {
    const Case *test = run->request->test;
    if (test->expected && !(run->expected = content_of(run, test->expected)))
        return false;
    run->transcript.head_size =
        run->expected ? g_bytes_get_size(run->expected) + SURPLUS_OUTPUT : 0;
    if (console_is_needed(test)) {
        GBytes *typed = content_of(run, test->typed);
        if (!typed ||
            !(run->console = console_new(
                  test, typed, run->request->keeps_order ? ORDER_AS_RECORDED : ORDER_BY_PROMPT,
                  &run->transcript)))
            return false;
        run->outside[POLL_CONSOLE].fd = console_master(run->console, STDOUT_FILENO);
        run->outside[POLL_CONSOLE_ERRORS].fd = console_master(run->console, STDERR_FILENO);
    }
    return open_terminal(run, SANDBOX_TERMINAL_FD) && open_stdin(run) &&
           open_output(run, STDOUT_FILENO, POLL_OUTPUT) &&
           open_output(run, STDERR_FILENO, POLL_ERRORS);
}

static int open_job(const Run *run, bool takes_stack) {
    const ReplayRequest *request = run->request;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Case command = *request->test;
    command.inputs = command.dialogue = none;
    SandboxJob job = {&command,
                      run->redirect ? run->scratch->path : NULL,
                      (int64_t)run->log.address.nonce,
                      request->time_bound +
                          (int64_t)request->test->dialogue->len * CONSOLE_PATIENCE_MS * NS_PER_MS,
                      request->settings->max_memory,
                      request->settings->max_processes,
                      request->settings->max_disk + 1,
                      takes_stack};
    g_autofree char *text = record_to_text(&sandbox_job_schema, &job);
    return memory_file(text, strlen(text) + 1);
}

static bool open_descriptors(Run *run, EngineKind engine, bool takes_stack, GError **error) {
    int sockets[2];
    errno = -eventlog_create(&run->log, g_random_int());
    if (errno || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) < 0)
        return FAIL_ERRNO(error, "cannot prepare a replay");
    run->log.header->flags = LOG_REPLAY | LOG_NO_FILTER;
    g_strlcpy(run->log.header->library, SANDBOX_HELPERS "/libafid-preload.so",
              sizeof run->log.header->library);
    run->inside[SANDBOX_LOG_FD] = run->log.address.fd;
    run->inside[SANDBOX_SOCKET_FD] = sockets[0];
    run->socket = run->outside[POLL_SOCKET].fd = sockets[1];
    if (engine == ENGINE_REDIRECT)
        run->redirect = redirect_new(run->scratch, run->log.address.fd);
    run->inside[SANDBOX_JOB_FD] = open_job(run, takes_stack);
    run->inside[SANDBOX_REPORT_FD] = memory_file("", 0);
    return (run->inside[SANDBOX_JOB_FD] >= 0 && run->inside[SANDBOX_REPORT_FD] >= 0 &&
            open_streams(run)) ||
           FAIL_ERRNO(error, "cannot prepare a replay");
}

/* Takes `why`. */
static void stop(Run *run, char *why) {
    if (run->stopped)
        g_free(why);
    else
        run->stopped = why;
    /* With the listener gone nothing can fork any more, and afid-init ends what there is. */
    fd_clear(&run->outside[POLL_LISTENER].fd);
    shutdown(run->socket, SHUT_RDWR);
}

static void stop_for_size(Run *run, const char *setting, int64_t limit) {
    g_autofree char *size = text_size(limit);
    stop(run, g_strdup_printf("it wrote more than %s = %s", setting, size));
}

static void feed(Run *run) {
    gsize size = 0;
    const char *bytes = g_bytes_get_data(run->input, &size);
    ssize_t count =
        size > run->fed ? write(run->outside[POLL_FEED].fd, bytes + run->fed, size - run->fed) : 0;
    run->fed += (size_t)MAX(count, 0);
    if (run->fed == size)
        fd_clear(&run->outside[POLL_FEED].fd);
}

/* Whether there may be more. */
static bool drain(Run *run, PollSlot slot) {
    char bytes[1 << 16];
    ssize_t count = read(run->outside[slot].fd, bytes, sizeof bytes);
    if (count > 0)
        transcript_add(&run->transcript, slot == POLL_ERRORS ? STDERR_FILENO : STDOUT_FILENO, bytes,
                       (size_t)count);
    return count > 0;
}

static void receive_listener(Run *run) {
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
    Touch touch = request.call->touch;
    if (touch > TOUCH_LIST && touch <= TOUCH_EXIT) {
        if (run->console)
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
        feed(run);
    for (PollSlot slot = POLL_OUTPUT; slot <= POLL_ERRORS; slot++)
        if (outside[slot].revents)
            drain(run, slot);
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
    if (run->scratch->outcome->has_too_many_processes)
        stop(run, g_strdup_printf("it had more than replay.max-processes = %d",
                                  (int)run->request->settings->max_processes));
    if (outside[POLL_CANCEL].revents)
        stop(run, g_strdup("it was cancelled"));
}

static void serve(Run *run) {
    const Settings *settings = run->request->settings;
    int64_t allowed = settings->max_disk + tree_size(AT_FDCWD, run->scratch->path);
    int64_t checked = clock_now(CLOCK_MONOTONIC);
    /* A loop that prints is still a hang, and only the end of its output is kept anyway. */
    int64_t max_output =
        run->request->test->failure->kind == KIND_HANG ? INT64_MAX : settings->max_output;
    while (!run->stopped && !run->outside[POLL_SANDBOX].revents) {
        int ready = poll(run->outside, POLL_COUNT, run->console ? CONSOLE_CHECK_MS : DISK_CHECK_MS);
        if (ready < 0)
            continue;
        serve_ready(run);
        if (run->console && (ready == 0 || run->outside[POLL_CONSOLE].revents ||
                             run->outside[POLL_CONSOLE_ERRORS].revents))
            console_attend(run->console);
        if (run->console && console_state(run->console) != CONSOLE_GOES_ON)
            stop(run, g_strdup("it asks for more than was typed"));
        if (run->transcript.size > max_output)
            stop_for_size(run, "replay.max-output", max_output);
        if (clock_now(CLOCK_MONOTONIC) - checked < DISK_CHECK_MS * NS_PER_MS)
            continue;
        if (tree_size(AT_FDCWD, run->scratch->path) > allowed + run->scratch->added_bytes)
            stop_for_size(run, "replay.max-disk", settings->max_disk);
        checked = clock_now(CLOCK_MONOTONIC);
    }
    TEMP_FAILURE_RETRY(waitpid(run->sandbox, NULL, 0));
    while (drain(run, POLL_OUTPUT) || drain(run, POLL_ERRORS)) {
    }
}

static bool stdin_was_read(const Run *run) {
    int unread = 0;
    if (run->request->test->stdin_kind == STDIN_FILE)
        return lseek(run->inside[STDIN_FILENO], 0, SEEK_CUR) > 0;
    return ioctl(run->inside[STDIN_FILENO], FIONREAD, &unread) == 0 && (size_t)unread < run->fed;
}

static bool last_input_was_read(const Run *run) {
    const char *last = run->request->test->last_input;
    if (g_strcmp0(last, CASE_TYPED) == 0)
        return run->console && dialogue_is_complete(console_dialogue(run->console));
    return g_strcmp0(last, CASE_STDIN) == 0 ? stdin_was_read(run)
                                            : scratch_last_input_was_read(run->scratch);
}

static Failure *exit_failure(const Run *run, ReplayOutcome *outcome, const char *errors) {
    g_autoptr(Trace) trace = trace_read(run->log.address.fd, NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Failure *failure =
        failure_classify(trace ? trace : &(Trace){.events = none}, trace ? trace->command : NULL,
                         (int)outcome->report->status, errors);
    g_autoptr(GBytes) head = g_bytes_new(run->transcript.head->str, run->transcript.head->len);
    const char *name = run->request->test->expected_name;
    g_autoptr(Failure) wrong =
        run->expected ? failure_compare_output(name ? name : "", run->expected, head) : NULL;
    outcome->output_differs = wrong != NULL;
    if (!failure)
        return g_steal_pointer(&wrong);
    g_autofree char *output = transcript_tail(&run->transcript, STDOUT_FILENO, LOG_TAIL_SIZE);
    failure_read_output(failure, output);
    return failure;
}

/* With no namespaces, /proc/self/maps tells the truth. */
static void hide_scratch(const Scratch *scratch, char **text) {
    if (!*text)
        return;
    GString *plain = g_string_new(*text);
    g_string_replace(plain, scratch->path, "", 0);
    string_replace(text, g_string_free(plain, FALSE));
}

static void describe_failure(const Run *run, ReplayOutcome *outcome, const char *errors) {
    SandboxReport *report = outcome->report;
    bool hangs = report->ending == ENDING_TIME && report->was_busy &&
                 run->request->test->failure->kind == KIND_HANG;
    Failure *failure = outcome->failure = hangs ? failure_new()
                                          : report->ending == ENDING_EXITED
                                              ? exit_failure(run, outcome, errors)
                                              : NULL;
    if (!failure)
        return;
    if (hangs)
        failure->kind = KIND_HANG;
    failure->output = transcript_tail(&run->transcript, STDOUT_FILENO, KEPT_OUTPUT);
    if ((hangs || WIFSIGNALED(report->status)) && failure->frames->len == 0) {
        g_ptr_array_extend_and_steal(failure->frames, report->frames);
        report->frames = g_ptr_array_new();
        failure->overflow = report->overflow;
    }
    hide_scratch(run->scratch, &failure->errors);
    FOR_EACH (Frame, frame, failure->frames)
        hide_scratch(run->scratch, &frame->module);
}

static bool conclude(const Run *run, ReplayOutcome *outcome, GError **error) {
    g_autofree char *errors = transcript_tail(&run->transcript, STDERR_FILENO, SIZE_MAX);
    g_autoptr(GBytes) bytes = file_map(run->inside[SANDBOX_REPORT_FD]);
    g_autofree char *text = bytes && g_bytes_get_size(bytes)
                                ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                                : NULL;
    outcome->report = run->stopped ? sandbox_report_new()
                      : text       ? record_from_text(&sandbox_report_schema, text, NULL)
                                   : NULL;
    if (!outcome->report)
        return FAIL(error, "the sandbox does not start: %.300s", g_strstrip(errors));
    SandboxReport *report = outcome->report;
    bool hit_file_limit = WIFSIGNALED(report->status) && WTERMSIG(report->status) == SIGXFSZ &&
                          run->request->test->failure->status != SIGXFSZ;
    if (run->console && console_state(run->console) == CONSOLE_BACK_AT_PROMPT) {
        report->ending = ENDING_EXITED; /* it has got past all that was typed */
    } else if (run->stopped || hit_file_limit) {
        report->ending = ENDING_BOUND;
        string_replace(
            &report->detail,
            g_strdup(run->stopped ? run->stopped : "it wrote more than replay.max-disk"));
    }
    describe_failure(run, outcome, errors);
    scratch_note_missing_module(run->scratch, outcome->failure);
    outcome->reordered_answers =
        run->console && dialogue_was_reordered(console_dialogue(run->console));
    outcome->consumed_last_input = last_input_was_read(run);
    outcome->opened_last_input |= outcome->consumed_last_input;
    return true;
}

static bool start(Run *run, GError **error) {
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

static ReplayOutcome *run_once(const ReplayRequest *request, bool takes_stack, GError **error) {
    EngineKind engine;
    if (!engine_choose(&engine, error))
        return NULL;
    g_autoptr(ReplayOutcome) outcome = g_new0(ReplayOutcome, 1);
    outcome->code_used = g_ptr_array_new();
    outcome->scripts = strings_new();
    outcome->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    g_autoptr(Scratch) scratch = scratch_new(request, outcome, error);
    g_auto(Run) run = {
        .request = request, .scratch = scratch, .transcript = transcript_make(0), .socket = -1};
    memset(run.inside, -1, sizeof run.inside);
    for (PollSlot slot = 0; slot < POLL_COUNT; slot++)
        run.outside[slot] = (struct pollfd){slot == POLL_CANCEL ? request->cancel_fd : -1,
                                            slot == POLL_FEED ? POLLOUT : POLLIN, 0};
    if (!scratch || !open_descriptors(&run, engine, takes_stack, error) || !start(&run, error))
        return NULL;
    run.outside[POLL_SANDBOX].fd = (int)syscall(SYS_pidfd_open, run.sandbox, 0);
    if (run.outside[POLL_SANDBOX].fd < 0)
        stop(&run, g_strdup("it cannot be waited for"));
    serve(&run);
    return conclude(&run, outcome, error) ? g_steal_pointer(&outcome) : NULL;
}

static bool checks_for_leaks(const ReplayRequest *request) {
    FOR_EACH (const Code, own, request->test->code) {
        const Code *code = g_hash_table_lookup(request->code, own->path);
        g_autoptr(GBytes) bytes =
            code && code->kind == CODE_BINARY ? blobs_get(request->home, code->content) : NULL;
        if (bytes_contain(bytes, "__asan_init") || bytes_contain(bytes, "__lsan_init"))
            return true;
    }
    return false;
}

/* LeakSanitizer fails under ptrace, but never runs in a program that a signal kills. */
ReplayOutcome *replay_run(const ReplayRequest *request, GError **error) {
    bool takes_stack = !checks_for_leaks(request);
    g_autoptr(ReplayOutcome) outcome = run_once(request, takes_stack, error);
    const Failure *failure = outcome ? outcome->failure : NULL;
    if (takes_stack || !failure || !WIFSIGNALED(failure->status) || failure->frames->len > 0)
        return g_steal_pointer(&outcome);
    return run_once(request, true, error);
}

void replay_outcome_free(ReplayOutcome *outcome) {
    sandbox_report_free(outcome->report);
    failure_free(outcome->failure);
    g_ptr_array_unref(outcome->code_used);
    g_ptr_array_unref(outcome->added);
    g_ptr_array_unref(outcome->scripts);
    g_free(outcome->unrecorded);
    g_free(outcome->unmapped);
    g_free(outcome->refused);
    g_free(outcome->spoiled);
    g_free(outcome->last_opened);
    g_free(outcome);
}
