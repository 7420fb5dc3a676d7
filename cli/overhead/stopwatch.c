#include "overhead/stopwatch.h"

#include "base/proc.h"
#include "base/program.h"
#include "monitor/home/home.h"

#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    GRACE_MS = 2000 /* for a command to end when it is told to */
};

static const char *why_not_found(const char *name) {
    if (strchr(name, '/') && access(name, F_OK) == 0)
        return g_strerror(g_file_test(name, G_FILE_TEST_IS_DIR) ? EISDIR : EACCES);
    return strchr(name, ' ') ? "command not found; give its words one by one, or use sh -c"
                             : "command not found";
}

static bool find_program(const char *name, char path[PATH_MAX], GError **error) {
    if (!program_find(name, g_getenv("PATH"), path, PATH_MAX))
        return FAIL(error, "%s: %s", name, why_not_found(name));
    return program_kind(AT_FDCWD, path) != PROGRAM_MISSING ||
           FAIL(error, "%s: its interpreter does not exist", name);
}

/* Returns 0 or an errno. */
static int spawn_helper(int *pid, const StopwatchJob *job, char *program, int socket) {
    g_autofree char *number = g_strdup_printf("%d", socket);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, STOPWATCH_PROGRAM, number, program, NULL);
    g_strv_builder_addv(builder, (const char **)job->arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_adddup2(&actions, job->streams[fd], fd);
    posix_spawn_file_actions_adddup2(&actions, socket, socket);
    char path[PATH_MAX];
    int cause = home_helper(STOPWATCH_PROGRAM, path)
                    ? posix_spawn(pid, path, &actions, NULL, words, job->variables)
                    : ENOENT;
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool receive(const Stopwatch *watch, void *message, size_t size, GError **error) {
    return TEMP_FAILURE_RETRY(recv(watch->socket, message, size, MSG_TRUNC)) == (ssize_t)size ||
           FAIL(error, "the run was cut short: " STOPWATCH_PROGRAM " has ended");
}

bool stopwatch_prepare(Stopwatch *watch, const StopwatchJob *job, GError **error) {
    char program[PATH_MAX];
    int ends[2];
    if (!find_program(job->arguments[0], program, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return FAIL_ERRNO(error, "cannot start " STOPWATCH_PROGRAM);
    int helper = 0;
    int cause = spawn_helper(&helper, job, program, ends[1]);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return FAIL(error, "cannot start " STOPWATCH_PROGRAM ": %s", g_strerror(cause));
    }
    *watch = (Stopwatch){.helper = helper, .socket = ends[0], .cancel_fd = job->cancel_fd};
    return receive(watch, &watch->command, sizeof watch->command, error);
}

static void send_signal(int pid, void *number) {
    kill(pid, GPOINTER_TO_INT(number));
}

static void end_all(const Stopwatch *watch) {
    proc_each_descendant(watch->helper, send_signal, GINT_TO_POINTER(SIGTERM));
    poll(&(struct pollfd){watch->socket, POLLIN, 0}, 1, GRACE_MS);
    proc_each_descendant(watch->helper, send_signal, GINT_TO_POINTER(SIGKILL));
}

static bool await_report(const Stopwatch *watch, RepeatedStdin *input, Sampler *sampler,
                         GError **error) {
    enum {
        CANCEL,
        REPORT,
        INPUT,
        SAMPLES
    };
    for (;;) {
        struct pollfd awaited[] = {
            [CANCEL] = {watch->cancel_fd, POLLIN, 0},
            [REPORT] = {watch->socket, POLLIN, 0},
            [INPUT] = input ? repeated_stdin_pollfd(input) : (struct pollfd){.fd = -1},
            [SAMPLES] = {sampler ? sampler_descriptor(sampler) : -1, POLLIN, 0}};
        if (TEMP_FAILURE_RETRY(poll(awaited, G_N_ELEMENTS(awaited), -1)) < 0)
            return FAIL_ERRNO(error, "cannot wait for the command");
        if (awaited[CANCEL].revents)
            return FAIL(error, "interrupted");
        if (awaited[REPORT].revents)
            return true;
        if (awaited[INPUT].revents && !repeated_stdin_advance(input, error))
            return false;
        if (awaited[SAMPLES].revents)
            sampler_collect(sampler);
    }
}

bool stopwatch_run(Stopwatch *watch, RepeatedStdin *input, Sampler *sampler,
                   StopwatchReport *report, GError **error) {
    send(watch->socket, "", 1, MSG_NOSIGNAL);
    if (await_report(watch, input, sampler, error))
        return receive(watch, report, sizeof *report, error);
    end_all(watch);
    return false;
}

void stopwatch_clear(Stopwatch *watch) {
    if (!watch->helper)
        return;
    close(watch->socket);
    TEMP_FAILURE_RETRY(waitpid(watch->helper, NULL, 0));
    watch->helper = 0;
}
