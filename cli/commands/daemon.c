/* `afid daemon`: starts or stops the daemon, or says whether it runs. */
#include "command.h"

#include "faults/afid_home.h"
#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "print/output.h"

enum {
    STARTING_S = 1 /* how long `status` waits for a daemon that is just starting */
};

/* `afid daemon run` is for a service manager, which must own the daemon's process. */
static Exit become_daemon(const AfidHome *home, GError **error) {
    char path[PATH_MAX] = CONTROL_DAEMON;
    if (!control_stop_daemon(home->path, error))
        return EXIT_TROUBLE;
    if (home_helper(CONTROL_DAEMON, path) && setenv("AFID_HOME", home->path, 1) == 0 &&
        chdir("/") == 0)
        execv(path, (char *[]){CONTROL_DAEMON, CONTROL_STAY, NULL});
    return FAIL_ERRNO_WITH(EXIT_TROUBLE, error, "cannot start %s", path);
}

static void print_json(int pid) {
    output_json(
        json_pack("{sbso}", "running", pid != 0, "pid", pid > 0 ? json_integer(pid) : json_null()));
}

/* This does not create AFID_HOME, which may be gone or unusable. */
static Exit stop(GError **error) {
    g_auto(AfidHome) home = {0};
    if (!afid_home_find(&home, error) || !control_stop_daemon(home.path, error))
        return EXIT_TROUBLE;
    if (cli_wants_json)
        print_json(0);
    return EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    g_auto(AfidHome) home = {0};
    const char *verb = arguments[0] ? arguments[0] : "";
    static const char *const verbs[] = {"start", "stop", "status", "run", NULL};
    if (!cli_check_verb(verb, verbs, error))
        return EXIT_TROUBLE;
    if (strcmp(verb, "stop") == 0)
        return stop(error);
    if (!afid_home_open(&home, error))
        return EXIT_TROUBLE;
    if (strcmp(verb, "run") == 0)
        return become_daemon(&home, error);
    int64_t soon = clock_now(CLOCK_MONOTONIC) + STARTING_S * NS_PER_S;
    g_auto(Fd) connection = strcmp(verb, "start") == 0
                                ? control_connect(home.fd, home.path, 0, error)
                                : control_connect_running(home.fd, soon, NULL);
    if (connection < 0 && *error)
        return EXIT_TROUBLE;
    int pid = control_daemon_pid(home.fd);
    if (cli_wants_json)
        print_json(pid);
    else if (strcmp(verb, "status") == 0)
        output_line(pid ? "running, process %d" : "not running", pid);
    return EXIT_DONE;
}

const Command daemon_command = {
    .name = "daemon",
    .usage = "start|stop|status|run",
    .summary = "start or stop the daemon, or ask whether it runs",
    .example = "afid daemon status",
    .options = cli_json_options,
    .max_arguments = 1,
    .run = run,
};
