/* The program's stdin, stdout and stderr: a pipe, a file or a terminal, as in the failing run. */
#include "run/replay/sandbox_run.h"

#include <sys/ioctl.h>

enum {
    SURPLUS_OUTPUT = 4 << 10 /* kept beyond the expected output, to show where it differs */
};

static bool open_pipe(SandboxRun *run, int number, PollSlot slot) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    run->sandbox_fds[number] = ends[slot != POLL_FEED];
    run->polled[slot].fd = ends[slot == POLL_FEED];
    return fcntl(run->polled[slot].fd, F_SETFL, O_NONBLOCK) == 0;
}

static bool open_terminal(SandboxRun *run, int number) {
    run->sandbox_fds[number] =
        run->console ? fcntl(console_terminal(run->console, number), F_DUPFD_CLOEXEC, 0)
                     : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return run->sandbox_fds[number] >= 0;
}

static bool open_stdin(SandboxRun *run, GError **error) {
    const Case *test_case = run->request->test_case;
    run->input = replay_read_content(run->request, test_case->stdin_content, error);
    if (!run->input)
        return false;
    if (test_case->stdin_kind == STDIN_TERMINAL)
        return open_terminal(run, STDIN_FILENO);
    if (test_case->stdin_kind == STDIN_PIPE)
        return open_pipe(run, STDIN_FILENO, POLL_FEED);
    run->sandbox_fds[STDIN_FILENO] =
        test_case->stdin_kind == STDIN_FILE
            ? file_in_memory(g_bytes_get_data(run->input, NULL), g_bytes_get_size(run->input))
            : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return run->sandbox_fds[STDIN_FILENO] >= 0;
}

static bool open_output(SandboxRun *run, int number, PollSlot slot) {
    return run->request->test_case->terminals & (1 << number) ? open_terminal(run, number)
                                                              : open_pipe(run, number, slot);
}

static bool use_callers_terminal(SandboxRun *run) {
    static const int numbers[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, SANDBOX_TERMINAL_FD};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if ((run->sandbox_fds[numbers[i]] = fcntl(run->request->terminal, F_DUPFD_CLOEXEC, 0)) < 0)
            return false;
    return true;
}

bool run_open_streams(SandboxRun *run, GError **error) {
    const Case *test_case = run->request->test_case;
    if (run->request->terminal > 0)
        return use_callers_terminal(run);
    if (test_case->expected &&
        !(run->expected = replay_read_content(run->request, test_case->expected, error)))
        return false;
    size_t *sizes = run->transcript.head_sizes;
    sizes[1] = test_run_is_wanted(run->request) ? TEST_REPORT_MAX_BYTES : 0;
    sizes[0] = MAX(run->expected ? g_bytes_get_size(run->expected) + SURPLUS_OUTPUT : 0,
                   MAX(sizes[1], run->request->observes ? OBSERVATION_MAX_OUTPUT : 0));
    if (console_is_needed(test_case)) {
        GBytes *typed = replay_read_content(run->request, test_case->typed, error);
        if (!typed ||
            !(run->console = console_new(
                  test_case, typed, run->request->keeps_order ? ORDER_AS_RECORDED : ORDER_BY_PROMPT,
                  &run->transcript)))
            return false;
        run->polled[POLL_CONSOLE].fd = console_master(run->console, STDOUT_FILENO);
        run->polled[POLL_CONSOLE_ERRORS].fd = console_master(run->console, STDERR_FILENO);
    }
    return open_terminal(run, SANDBOX_TERMINAL_FD) && open_stdin(run, error) &&
           open_output(run, STDOUT_FILENO, POLL_OUTPUT) &&
           open_output(run, STDERR_FILENO, POLL_ERRORS);
}

void run_feed(SandboxRun *run) {
    gsize size = 0;
    const char *bytes = g_bytes_get_data(run->input, &size);
    ssize_t count =
        size > run->fed ? write(run->polled[POLL_FEED].fd, bytes + run->fed, size - run->fed) : 0;
    run->fed += (size_t)MAX(count, 0);
    if (run->fed == size)
        fd_clear(&run->polled[POLL_FEED].fd);
}

bool run_drain(SandboxRun *run, PollSlot slot) {
    char bytes[1 << 16];
    ssize_t count = read(run->polled[slot].fd, bytes, sizeof bytes);
    if (count > 0)
        transcript_add(&run->transcript, slot == POLL_ERRORS ? STDERR_FILENO : STDOUT_FILENO, bytes,
                       (size_t)count);
    return count > 0;
}

bool run_stdin_was_read(const SandboxRun *run) {
    int unread = 0;
    if (run->request->test_case->stdin_kind == STDIN_FILE)
        return lseek(run->sandbox_fds[STDIN_FILENO], 0, SEEK_CUR) > 0;
    return ioctl(run->sandbox_fds[STDIN_FILENO], FIONREAD, &unread) == 0 &&
           (size_t)unread < run->fed;
}

bool run_last_input_was_read(const SandboxRun *run) {
    const char *last = run->request->test_case->last_input;
    if (g_strcmp0(last, CASE_NETWORK) == 0)
        return run->vnet && vnet_last_was_taken(run->vnet);
    if (g_strcmp0(last, CASE_TYPED) == 0)
        return run->console && dialogue_is_complete(console_dialogue(run->console));
    return g_strcmp0(last, CASE_STDIN) == 0 ? run_stdin_was_read(run)
                                            : scratch_last_input_was_read(run->scratch);
}
