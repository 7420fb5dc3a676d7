#include "cli.h"

#include "faults/control/control.h"

#include <errno.h>
#include <unistd.h>

enum {
    STARTING_S = 1 /* how long `status` waits for a daemon that is just starting */
};

/* For a service manager. */
static Exit become_daemon(const Context *context, GError **error) {
    char path[PATH_MAX] = CONTROL_DAEMON;
    if (!control_stop_daemon(context->home_path, error))
        return EXIT_TROUBLE;
    if (home_helper(CONTROL_DAEMON, path) && setenv("AFID_HOME", context->home_path, 1) == 0 &&
        chdir("/") == 0)
        execv(path, (char *[]){CONTROL_DAEMON, CONTROL_STAY, NULL});
    error_set(error, AFID_ERROR_FAILED, errno, "cannot start %s", path);
    return EXIT_TROUBLE;
}

static void print_json(int pid) {
    output_json(
        json_pack("{sbso}", "running", pid != 0, "pid", pid > 0 ? json_integer(pid) : json_null()));
}

/* This does not open AFID_HOME, which may be gone or unusable. */
static Exit stop(bool json, GError **error) {
    char path[HOME_PATH_MAX] = "";
    int cause = home_find(path);
    if (cause)
        error_set(error, AFID_ERROR_FAILED, cause, "cannot use AFID_HOME %s", path);
    if (cause || !control_stop_daemon(path, error))
        return EXIT_TROUBLE;
    if (json)
        print_json(0);
    return EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&daemon_command, arguments, options, 1, error))
        return EXIT_TROUBLE;
    const char *verb = arguments[1] ? arguments[1] : "";
    static const char *const verbs[] = {"start", "stop", "status", "run", NULL};
    if (!cli_knows_verb(&daemon_command, verb, verbs, error))
        return EXIT_TROUBLE;
    if (strcmp(verb, "stop") == 0)
        return stop(json, error);
    if (!context_open(&context, OPEN_HOME, error))
        return EXIT_TROUBLE;
    if (strcmp(verb, "run") == 0)
        return become_daemon(&context, error);
    int64_t soon = clock_now(CLOCK_MONOTONIC) + STARTING_S * NS_PER_S;
    g_auto(Fd) connection = strcmp(verb, "start") == 0
                                ? control_connect(context.home, context.home_path, 0, error)
                                : control_connect_running(context.home, soon, NULL);
    if (connection < 0 && *error)
        return EXIT_TROUBLE;
    int pid = control_daemon_pid(context.home);
    if (json)
        print_json(pid);
    else if (strcmp(verb, "status") == 0)
        output_line(pid ? "running, process %d" : "not running", pid);
    return EXIT_DONE;
}

const Command daemon_command = {"daemon", "start|stop|status|run",
                                "start or stop the daemon, or ask whether it runs",
                                "afid daemon status", run};
