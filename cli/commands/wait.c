/* `afid wait`: waits until the daemon has dealt with all that was recorded. */
#include "command.h"

#include "slow_command.h"

static gboolean all;
static double timeout = CLI_MAX_TIMEOUT_S + 1;

static const GOptionEntry options[] = {
    CLI_FLAG("all", &all, "Also wait for verifying, isolating, uploading and other idle work"),
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout, "Give up after S seconds, with status 1", "S"},
    {0},
};

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    if (!(timeout >= 0))
        return FAIL_WITH(EXIT_TROUBLE, error,
                         "--timeout takes a number of seconds that is not negative");
    int64_t deadline = timeout > CLI_MAX_TIMEOUT_S
                           ? 0
                           : clock_now(CLOCK_MONOTONIC) + (int64_t)(timeout * (double)NS_PER_S);
    if (faults_wait(all ? WAIT_FOR_ALL : WAIT_FOR_REPLAYS, deadline, error))
        return EXIT_DONE;
    return deadline && error_is(*error, AFID_ERROR_TIMED_OUT) ? EXIT_NO : EXIT_TROUBLE;
}

const Command wait_command = {
    .name = "wait",
    .usage = "",
    .summary = "wait until all that was recorded is taken in and replayed",
    .example = "afid wait --all --timeout 60",
    .options = options,
    .run = run,
};
