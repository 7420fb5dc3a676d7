#include "slow_command.h"

#include "share/foreign_bundle.h"

double cli_timeout = PROVE_BUDGET_S;
gboolean cli_no_sandbox;
const GOptionEntry slow_command_options[] = {CLI_JSON, CLI_TIMEOUT, {0}};

static bool make_effort(Effort *effort, GError **error) {
    if (!(cli_timeout > 0 && cli_timeout <= CLI_MAX_TIMEOUT_S))
        return FAIL(error, "--timeout takes a number of seconds above 0 and up to %d",
                    CLI_MAX_TIMEOUT_S);
    *effort = (Effort){progress_start(), (int64_t)(cli_timeout * (double)NS_PER_S), progress_show};
    return true;
}

/* A replayed program may close a pipe that afid writes to. */
static void catch_signals(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    progress_catch_signals();
}

FaultTask *slow_command_open(GError **error) {
    Effort effort;
    FaultTask *task = make_effort(&effort, error) ? fault_task_new(NULL, effort, error) : NULL;
    /* Not sooner: while it only waits for the daemon, a signal may end the process at once. */
    if (task)
        catch_signals();
    return task;
}

FaultTask *slow_command_begin(const char *id, GError **error) {
    g_autoptr(FaultTask) task = slow_command_open(error);
    return task && fault_task_choose(task, id, error) ? g_steal_pointer(&task) : NULL;
}

bool slow_command_start(Effort *effort, AfidHome *home, GError **error) {
    catch_signals();
    return make_effort(effort, error) && afid_home_open(home, error);
}

bool slow_command_start_foreign(Effort *effort, AfidHome *home, GError **error) {
    return slow_command_start(effort, home, error) && foreign_bundle_may_run(cli_no_sandbox, error);
}

Exit slow_command_end(const char *shortfall, GError **error) {
    if (shortfall)
        error_set(error, AFID_ERROR_NO_RESULT, 0, "the search stopped short: %s", shortfall);
    return cli_exit_for(*error);
}
