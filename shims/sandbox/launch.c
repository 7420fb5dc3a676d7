/* Gives the command of a replay its recorded directory, variables and limits, confines it, and
 * executes it. */
#include "init.h"

#include "base/schedule.h"
#include "lang/lang.h"
#include "lang/valgrind.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/handover.h"
#include "monitor/eventlog/inject.h"
#include "monitor/home/home.h"
#include "monitor/observer/launch.h"

#include <sched.h>
#include <sys/prctl.h>

static _Noreturn void fail(int error_fd, const char *what, const char *thing) {
    dprintf(error_fd, "%s%s: %s", what, thing, strerror(errno));
    _exit(1);
}

static void apply_limits(const SandboxJob *job) {
    const GArray *limits = job->command->limits;
    for (guint resource = 0; resource < RLIM_NLIMITS && 2 * resource + 1 < limits->len;
         resource++) {
        struct rlimit limit = {0};
        getrlimit(resource, &limit);
        limit.rlim_max =
            MIN(limit.rlim_max, (rlim_t)g_array_index(limits, int64_t, 2 * resource + 1));
        if (resource == RLIMIT_CORE)
            limit.rlim_max = 1; /* only this value also stops a core that is piped to systemd */
        if (resource == RLIMIT_FSIZE)
            limit.rlim_max = MIN(limit.rlim_max, (rlim_t)job->max_disk + 1);
        limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)g_array_index(limits, int64_t, 2 * resource));
        if (resource == RLIMIT_CORE)
            limit.rlim_cur = 1;
        if (setrlimit(resource, &limit) < 0 && resource == RLIMIT_CORE)
            setrlimit(resource, &(struct rlimit){0});
    }
}

/* With the filter, every call that names a path waits until the replay has looked at it, and
 * perhaps put the file in place. */
static bool install_filter(unsigned scope) {
    bool holds_calls = false;
    int listener = filter_install(scope, &holds_calls);
    errno = -listener;
    if (listener < 0)
        return false;
    bool is_sent = handover_send(SANDBOX_SOCKET_FD, listener, "", 1);
    /* While a copy of the listener is open, calls would wait for an answer that nobody gives. */
    return close(listener) == 0 && is_sent;
}

/* Makes this the terminal's foreground group with default signals, as a shell does for a
 * command. */
static void take_foreground(void) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setpgid(0, 0);
    tcsetpgrp(SANDBOX_TERMINAL_FD, getpid());
    sigemptyset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL); /* the daemon ignores some */
}

/* Keeps only the last of the allowed processors, because the first tends to handle the machine's
 * interrupts. */
static void keep_to_one_processor(void) {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t number = 0; number < CPU_SETSIZE && CPU_COUNT(&allowed) > 1; number++)
        CPU_CLR(number, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static GStrv command_variables(const Case *command) {
    g_autofree char **recorded = strings_as_vector(command->variables);
    GStrv variables = g_strdupv(recorded);
    FOR_EACH (const char, name, command->withheld)
        variables = g_environ_setenv(variables, name, CREDENTIAL_STAND_IN, TRUE);
    variables = source_maps_enable(command, variables);
    return command->failure ? failure_ask_for_stack(command->failure, variables) : variables;
}

static char **preload_throw_library(char **variables) {
    g_autofree char *libraries = g_strjoin(":", SANDBOX_HELPERS "/" SANDBOX_THROW_LIBRARY,
                                           g_environ_getenv(variables, "LD_PRELOAD"), NULL);
    return g_environ_setenv(variables, "LD_PRELOAD", libraries, TRUE);
}

/* A debugger runs unwatched, so it is told how to start its program with the recorded values. It
 * gets the real path of afid-rewind, because the redirect engine cannot rewrite a path in a thread
 * that the debugger traces. */
static char **debugger_variables(const EventLog *log, char **variables) {
    char rewind[PATH_MAX] = "";
    home_helper("afid-rewind", rewind);
    variables = g_environ_setenv(variables, SANDBOX_REWIND_VARIABLE, rewind, TRUE);
    return inject_add_outer(log, variables, g_malloc(inject_memory_size(variables)));
}

void launch_command(const SandboxJob *job, int error_fd) {
    const Case *command = job->command;
    static EventLog log;
    LogAddress address = {
        .holder = getppid(), .fd = SANDBOX_LOG_FD, .nonce = (uint64_t)job->log_nonce};
    if (!eventlog_attach(&log, &address))
        fail(error_fd, "cannot open the event log", "");
    g_autofree char *directory = g_strconcat(
        job->root && !path_is_system(command->cwd) ? job->root : "", command->cwd, NULL);
    if (chdir(directory) < 0)
        fail(error_fd, "cannot enter ", command->cwd);
    if (command->stdin_kind == STDIN_CLOSED)
        fcntl(STDIN_FILENO, F_SETFD, FD_CLOEXEC);
    valgrind_ask_for_report(command->argv);
    char **arguments = strings_as_vector(command->argv);
    char **variables = command_variables(command);
    log.address.process = eventlog_add_start(&log, &(StartFacts){.pid = getpid(),
                                                                 .executable = command->program,
                                                                 .given_path = command->program,
                                                                 .arguments = arguments,
                                                                 .flags = START_UNWATCHED});
    g_autofree char *path =
        g_strconcat(strchr(command->program, '/') ? "" : "./", command->program, NULL);
    if (tool_is_debugger(path))
        variables = debugger_variables(&log, variables);

    take_foreground();
    if (schedule_of(log.header->playback.schedule).has_one_processor)
        keep_to_one_processor();
    umask((mode_t)command->umask);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (job->root && !landlock_enter(job))
        fail(error_fd, "cannot enter Landlock", "");
    if (!install_filter((isatty(SANDBOX_TERMINAL_FD) ? FILTER_TERMINAL : 0) |
                        (job->root ? FILTER_CONFINE : 0) | (unsigned)job->filter_scope))
        fail(error_fd, "cannot install a seccomp filter", "");
    Launch launch = {launch_route(&log, path, NULL), path, arguments, variables};
    if (launch.route == ROUTE_PRELOAD && command->failure->wraps_cause && !job->results_file)
        launch.variables = preload_throw_library(variables);
    launch = launch_prepare(&log, &launch, g_malloc(launch_memory_size(&launch)));
    apply_limits(job);
    execvpe(path, arguments, launch.variables);
    fail(error_fd, "cannot run ", command->program);
}
