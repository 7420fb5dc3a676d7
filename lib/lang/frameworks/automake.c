/* `make check` and `make test`, and the test driver of Automake. */
#include "lang/framework.h"

#include <sys/wait.h>

enum {
    SKIP_STATUS = 77
};

/* The driver exits 0 whatever its test does, but its arguments say what it expects. */
static Intent intent_of_runner(const RunnerChild *child) {
    const Process *driver = child->process->parent;
    if (!strings_after(driver->arguments, "--trs-file"))
        return INTENT_UNKNOWN;
    return g_strcmp0(strings_after(driver->arguments, "--expect-failure"), "yes") == 0 ||
                   child->process->status == W_EXITCODE(SKIP_STATUS, 0)
               ? INTENT_EXPECTED
               : INTENT_FAILS;
}

const TestFramework automake_framework = {
    .task_runners = "make gmake ",
    .task_names = "check test tests ",
    .intent_of_runner = intent_of_runner,
};
