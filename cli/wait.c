#include "cli.h"

#include "control.h"
#include "stamp.h"
#include "words.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_DAEMON_DEATHS = 5,
    MAX_TIMEOUT_S = 1000000,
};

/* `deadline` is 0 for none. */
static Exit ask(const Context *context, const char *request, int64_t deadline, GError **error) {
    for (int deaths = 0; deaths < MAX_DAEMON_DEATHS; deaths++) {
        g_auto(Fd) fd = control_connect(context->home, context->home_path, error);
        if (fd < 0)
            return EXIT_TROUBLE;
        send(fd, request, strlen(request), MSG_NOSIGNAL);
        int left = deadline ? (int)MAX((deadline - clock_now(CLOCK_MONOTONIC)) / NS_PER_MS, 0) : -1;
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, left) == 0) {
            error_set(error, AFID_ERROR_FAILED, 0,
                      "the daemon is still at work; see `afid status`");
            return EXIT_NO;
        }
        char answer[1024] = "";
        if (read(fd, answer, sizeof answer - 1) <= 0)
            continue;
        const char *problem = words_after(g_strchomp(answer), "error ");
        if (problem)
            error_set(error, AFID_ERROR_FAILED, 0, "the daemon cannot go on: %s", problem);
        return problem ? EXIT_TROUBLE : EXIT_DONE;
    }
    error_set(error, AFID_ERROR_FAILED, 0, "the daemon keeps dying; see %s/" CONTROL_LOG_FILE,
              context->home_path);
    return EXIT_TROUBLE;
}

static Exit run(char **arguments, GError **error) {
    gboolean all = FALSE;
    double timeout = MAX_TIMEOUT_S + 1;
    const GOptionEntry options[] = {
        CLI_FLAG("all", &all, "Also wait for the work that is done when idle"),
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout, "Give up after S seconds, with status 1",
         "S"},
        {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&wait_command, arguments, options, 0, error))
        return EXIT_TROUBLE;
    if (!(timeout >= 0))
        error_set(error, AFID_ERROR_FAILED, 0,
                  "--timeout takes a number of seconds that is not negative");
    if (*error || !context_open(&context, OPEN_HOME, error))
        return EXIT_TROUBLE;
    int64_t deadline = timeout > MAX_TIMEOUT_S
                           ? 0
                           : clock_now(CLOCK_MONOTONIC) + (int64_t)(timeout * (double)NS_PER_S);
    return ask(&context, all ? CONTROL_WAIT_ALL "\n" : CONTROL_WAIT "\n", deadline, error);
}

const Command wait_command = {"wait", "",
                              "wait until all that was recorded is taken in and replayed", run};
