#include "slow_command.h"

#include "base/stamp.h"

#include <signal.h>

static bool make_effort(double seconds, Effort *effort, GError **error) {
    if (!(seconds > 0 && seconds <= CLI_MAX_TIMEOUT_S))
        return FAIL(error, "--timeout takes a number of seconds above 0 and up to %d",
                    CLI_MAX_TIMEOUT_S);
    *effort = (Effort){progress_start(), (int64_t)(seconds * (double)NS_PER_S), progress_show};
    return true;
}

/* A replayed program may close a pipe that afid writes to. */
static void catch_signals(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    progress_catch_signals();
}

FaultTask *slow_command_open(double seconds, GError **error) {
    Effort effort;
    FaultTask *task =
        make_effort(seconds, &effort, error) ? fault_task_new(NULL, effort, error) : NULL;
    /* Not sooner: while it only waits for the daemon, a signal may end the process at once. */
    if (task)
        catch_signals();
    return task;
}

FaultTask *slow_command_begin(const char *id, double seconds, GError **error) {
    g_autoptr(FaultTask) task = slow_command_open(seconds, error);
    return task && fault_task_choose(task, id, error) ? g_steal_pointer(&task) : NULL;
}

bool slow_command_start(double seconds, Effort *effort, AfidHome *home, GError **error) {
    catch_signals();
    return make_effort(seconds, effort, error) && afid_home_open(home, error);
}

Exit slow_command_end(const char *shortfall, GError **error) {
    if (shortfall)
        error_set(error, AFID_ERROR_NO_RESULT, 0, "the search stopped short: %s", shortfall);
    return cli_exit_for(*error);
}
