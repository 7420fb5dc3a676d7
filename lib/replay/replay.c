#include "replay.h"

#include "blobs.h"
#include "engine.h"
#include "eventlog.h"
#include "files.h"
#include "supervisor.h"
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
    KEPT_OUTPUT = 4 << 10,
};

typedef enum {
    POLL_FEED,
    POLL_OUTPUT,
    POLL_ERRORS,
    POLL_SOCKET,
    POLL_LISTENER,
    POLL_SANDBOX,
    POLL_COUNT,
} PollSlot;

typedef struct {
    const ReplayRequest *request;
    Scratch *scratch;
    int inside[SANDBOX_FDS];
    struct pollfd outside[POLL_COUNT + 1]; /* the last is the caller's cancel_fd */
    EventLog log;
    GBytes *input;
    size_t fed;
    GString *tails[2];
    int64_t output_size;
    GPid sandbox;
    char *stopped; /* why it was ended from here */
} Run;

static void run_clear(Run *run) {
    run->inside[SANDBOX_LOG_FD] = -1;
    for (int i = 0; i < SANDBOX_FDS; i++)
        fd_clear(&run->inside[i]);
    for (int i = 0; i < POLL_COUNT; i++)
        fd_clear(&run->outside[i].fd);
    if (run->log.header)
        eventlog_destroy(&run->log);
    g_bytes_unref(run->input);
    g_string_free(run->tails[0], TRUE);
    g_string_free(run->tails[1], TRUE);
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

static bool open_stdin(Run *run) {
    const Case *test = run->request->test;
    run->input = test->stdin_content ? blobs_get(run->request->home, test->stdin_content)
                                     : g_bytes_new("", 0);
    if (!run->input)
        return false;
    if (test->stdin_kind == STDIN_PIPE || test->stdin_kind == STDIN_TERMINAL)
        return open_pipe(run, STDIN_FILENO, POLL_FEED);
    run->inside[STDIN_FILENO] =
        test->stdin_kind == STDIN_FILE
            ? memory_file(g_bytes_get_data(run->input, NULL), g_bytes_get_size(run->input))
            : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return run->inside[STDIN_FILENO] >= 0;
}

static int open_job(const Run *run, bool takes_stack) {
    const ReplayRequest *request = run->request;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Case command = *request->test;
    command.inputs = none;
    SandboxJob job = {&command,
                      (int64_t)run->log.address.nonce,
                      request->time_bound,
                      request->settings->max_memory,
                      request->settings->max_processes,
                      request->settings->max_disk + 1,
                      takes_stack};
    g_autofree char *text = record_to_text(&sandbox_job_schema, &job);
    return memory_file(text, strlen(text) + 1);
}

static bool open_descriptors(Run *run, bool takes_stack, GError **error) {
    int sockets[2];
    errno = -eventlog_create(&run->log, g_random_int());
    if (errno || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0)
        return FAIL_ERRNO(error, "cannot prepare a replay");
    run->log.header->flags = LOG_REPLAY;
    g_strlcpy(run->log.header->library, SANDBOX_HELPERS "/libafid-preload.so",
              sizeof run->log.header->library);
    run->inside[SANDBOX_LOG_FD] = run->log.address.fd;
    run->inside[SANDBOX_SOCKET_FD] = sockets[0];
    run->outside[POLL_SOCKET].fd = sockets[1];
    run->inside[SANDBOX_JOB_FD] = open_job(run, takes_stack);
    run->inside[SANDBOX_REPORT_FD] = memory_file("", 0);
    return (run->inside[SANDBOX_JOB_FD] >= 0 && run->inside[SANDBOX_REPORT_FD] >= 0 &&
            open_stdin(run) && open_pipe(run, STDOUT_FILENO, POLL_OUTPUT) &&
            open_pipe(run, STDERR_FILENO, POLL_ERRORS)) ||
           FAIL_ERRNO(error, "cannot prepare a replay");
}

static void stop(Run *run, const char *setting, int64_t limit) {
    g_autofree char *size = text_size(limit);
    if (!run->stopped)
        run->stopped = setting ? g_strdup_printf("it wrote more than %s = %s", setting, size)
                               : g_strdup("it was cancelled");
    kill(run->sandbox, SIGKILL);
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
    GString *tail = run->tails[slot == POLL_ERRORS];
    ssize_t count = read(run->outside[slot].fd, bytes, sizeof bytes);
    if (count <= 0)
        return false;
    g_string_append_len(tail, bytes, count);
    if (tail->len > (gsize)2 * LOG_TAIL_SIZE)
        g_string_erase(tail, 0, (gssize)tail->len - LOG_TAIL_SIZE);
    run->output_size += count;
    if (run->output_size > run->request->settings->max_output)
        stop(run, "replay.max-output", run->request->settings->max_output);
    return !run->stopped;
}

static void receive_listener(Run *run) {
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(run->outside[POLL_SOCKET].fd, &message, MSG_CMSG_CLOEXEC) == 1 &&
        control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&run->outside[POLL_LISTENER].fd, CMSG_DATA(&control.header), sizeof(int));
    fd_clear(&run->outside[POLL_SOCKET].fd);
}

static void serve(Run *run) {
    struct pollfd *outside = run->outside;
    const Settings *settings = run->request->settings;
    int64_t allowed = settings->max_disk + tree_size(AT_FDCWD, run->scratch->path);
    int64_t checked = clock_now(CLOCK_MONOTONIC);
    while (!run->stopped && !outside[POLL_SANDBOX].revents) {
        if (poll(outside, POLL_COUNT + 1, DISK_CHECK_MS) < 0)
            continue;
        if (outside[POLL_FEED].revents)
            feed(run);
        for (PollSlot slot = POLL_OUTPUT; slot <= POLL_ERRORS; slot++)
            if (outside[slot].revents)
                drain(run, slot);
        if (outside[POLL_LISTENER].revents & POLLIN)
            supervisor_answer(run->scratch, outside[POLL_LISTENER].fd);
        else if (outside[POLL_LISTENER].revents)
            fd_clear(&outside[POLL_LISTENER].fd);
        if (outside[POLL_SOCKET].revents)
            receive_listener(run);
        if (outside[POLL_COUNT].revents)
            stop(run, NULL, 0);
        if (clock_now(CLOCK_MONOTONIC) - checked < DISK_CHECK_MS * NS_PER_MS)
            continue;
        if (tree_size(AT_FDCWD, run->scratch->path) > allowed + run->scratch->added_bytes)
            stop(run, "replay.max-disk", settings->max_disk);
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

static void describe_failure(const Run *run, ReplayOutcome *outcome, const char *errors) {
    SandboxReport *report = outcome->report;
    g_autoptr(Trace) trace = trace_read(run->log.address.fd, NULL);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Failure *failure = outcome->failure =
        failure_classify(trace ? trace : &(Trace){.events = none}, trace ? trace->command : NULL,
                         (int)report->status, errors);
    if (!failure)
        return;
    size_t kept = MIN(run->tails[0]->len, KEPT_OUTPUT);
    if (kept > 0)
        failure->output = text_from_output(run->tails[0]->str + run->tails[0]->len - kept, kept);
    if (WIFSIGNALED(report->status) && failure->frames->len == 0) {
        g_ptr_array_extend_and_steal(failure->frames, report->frames);
        report->frames = g_ptr_array_new();
        failure->overflow = report->overflow;
    }
}

static bool conclude(const Run *run, ReplayOutcome *outcome, GError **error) {
    g_autofree char *errors = text_from_output(run->tails[1]->str, run->tails[1]->len);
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
    if (run->stopped || hit_file_limit) {
        report->ending = ENDING_BOUND;
        string_replace(
            &report->detail,
            g_strdup(run->stopped ? run->stopped : "it wrote more than replay.max-disk"));
    }
    if (report->ending == ENDING_EXITED)
        describe_failure(run, outcome, errors);
    bool by_stdin = g_strcmp0(run->request->test->last_input, CASE_STDIN) == 0;
    outcome->consumed_last_input =
        by_stdin ? stdin_was_read(run) : scratch_last_input_was_read(run->scratch);
    outcome->opened_last_input |= outcome->consumed_last_input;
    return true;
}

static ReplayOutcome *run_once(const ReplayRequest *request, bool takes_stack, GError **error) {
    g_autoptr(ReplayOutcome) outcome = g_new0(ReplayOutcome, 1);
    outcome->code_used = g_ptr_array_new();
    outcome->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    g_autoptr(Scratch) scratch = scratch_new(request, outcome, error);
    g_auto(Run) run = {
        .request = request, .scratch = scratch, .tails = {g_string_new(NULL), g_string_new(NULL)}};
    memset(run.inside, -1, sizeof run.inside);
    for (PollSlot slot = 0; slot <= POLL_COUNT; slot++)
        run.outside[slot] = (struct pollfd){slot == POLL_COUNT ? request->cancel_fd : -1,
                                            slot == POLL_FEED ? POLLOUT : POLLIN, 0};
    if (!scratch || !open_descriptors(&run, takes_stack, error) ||
        !(run.sandbox = engine_start_namespace(scratch, run.inside, error)))
        return NULL;
    run.outside[POLL_SANDBOX].fd = (int)syscall(SYS_pidfd_open, run.sandbox, 0);
    if (run.outside[POLL_SANDBOX].fd < 0)
        stop(&run, NULL, 0);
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
    g_free(outcome->spoiled);
    g_free(outcome->last_opened);
    g_free(outcome);
}
