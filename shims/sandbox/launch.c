#include "init.h"

#include "inject.h"
#include "program.h"
#include "words.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* For a variable that was too secret to store. */
#define STAND_IN "withheld-by-afid"

static _Noreturn void give_up(int complaint_fd, const char *what, const char *thing) {
    dprintf(complaint_fd, "%s%s: %s", what, thing, strerror(errno));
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
            limit.rlim_max = 1; /* the one value that also keeps a core from a pipe to systemd */
        if (resource == RLIMIT_FSIZE)
            limit.rlim_max = MIN(limit.rlim_max, (rlim_t)job->max_file_size);
        limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)g_array_index(limits, int64_t, 2 * resource));
        if (resource == RLIMIT_CORE)
            limit.rlim_cur = 1;
        if (setrlimit(resource, &limit) < 0 && resource == RLIMIT_CORE)
            setrlimit(resource, &(struct rlimit){0});
    }
}

/* Every call that names a path waits for the replay to look at it, and maybe to put it there. */
static bool install_filter(void) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (const PathCall *call = sandbox_path_calls; call->name; call++) {
        int number = seccomp_syscall_resolve_name(call->name);
        if (number >= 0)
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
    }
    int result = seccomp_load(filter);
    int listener = result < 0 ? result : seccomp_notify_fd(filter);
    errno = -listener;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &listener, sizeof listener);
    struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    return listener >= 0 && sendmsg(SANDBOX_SOCKET_FD, &message, 0) == 1;
}

static GStrv command_variables(const Case *command) {
    g_autofree char **recorded = strings_as_vector(command->variables);
    GStrv variables = g_strdupv(recorded);
    FOR_EACH (const char, name, command->withheld)
        variables = g_environ_setenv(variables, name, STAND_IN, TRUE);
    if (command->failure && command->failure->kind == KIND_SANITIZER) {
        const char *own = g_environ_getenv(variables, "UBSAN_OPTIONS");
        g_autofree char *options = g_strconcat(own ? own : "", ":print_stacktrace=1", NULL);
        variables = g_environ_setenv(variables, "UBSAN_OPTIONS", options, TRUE);
    }
    return variables;
}

void launch_command(const SandboxJob *job, int complaint_fd) {
    const Case *command = job->command;
    static EventLog log;
    LogAddress address = {
        .holder = getppid(), .fd = SANDBOX_LOG_FD, .nonce = (uint64_t)job->log_nonce};
    if (!eventlog_attach(&log, &address))
        give_up(complaint_fd, "cannot open the event log", "");
    if (chdir(command->cwd) < 0)
        give_up(complaint_fd, "cannot enter ", command->cwd);
    if (command->stdin_kind == STDIN_CLOSED)
        fcntl(STDIN_FILENO, F_SETFD, FD_CLOEXEC);
    char **arguments = strings_as_vector(command->argv);
    char **variables = command_variables(command);
    log.address.process =
        eventlog_add_start(&log, &(StartFacts){getpid(), command->program, command->program,
                                               arguments, NULL, 0, START_UNWATCHED});
    if (program_kind(AT_FDCWD, command->program) == PROGRAM_DYNAMIC)
        variables = inject_add(&log, variables, g_malloc(inject_room(variables)));
    g_autofree char *path =
        g_strconcat(strchr(command->program, '/') ? "" : "./", command->program, NULL);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL); /* the daemon ignores some */
    umask((mode_t)command->umask);
    if (!install_filter())
        give_up(complaint_fd, "cannot install a seccomp filter", "");
    apply_limits(job);
    execvpe(path, arguments, variables);
    give_up(complaint_fd, "cannot run ", command->program);
}
