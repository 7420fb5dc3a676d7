#include "cli.h"

#include "faults/control/control.h"

static Exit run(char **arguments, GError **error) {
    gboolean all = FALSE;
    double timeout = CLI_MAX_TIMEOUT_S + 1;
    const GOptionEntry options[] = {
        CLI_FLAG("all", &all, "Also wait for verifying, isolating, uploading and other idle work"),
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
    int64_t deadline = timeout > CLI_MAX_TIMEOUT_S
                           ? 0
                           : clock_now(CLOCK_MONOTONIC) + (int64_t)(timeout * (double)NS_PER_S);
    return ask_daemon(&context, all ? CONTROL_WAIT_ALL "\n" : CONTROL_WAIT "\n", deadline, error);
}

const Command wait_command = {"wait", "",
                              "wait until all that was recorded is taken in and replayed",
                              "afid wait --all --timeout 60", run};
