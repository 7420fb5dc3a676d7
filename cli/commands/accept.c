/* `afid accept`: says that an edit was a fault's fix, where afid could not verify that. */
#include "command.h"

#include "faults/faults.h"
#include "print/output.h"

static Exit run(char **arguments, GError **error) {
    if (!arguments[0])
        return FAIL_WITH(EXIT_TROUBLE, error, "usage: afid accept ID; see `afid list`");
    g_autoptr(Faults) faults =
        faults_wait(WAIT_FOR_REPLAYS, INT64_MAX, error) ? faults_open(NULL, error) : NULL;
    g_autoptr(FaultDetails) details = faults && faults_accept(faults, arguments[0], error)
                                          ? faults_get(faults, arguments[0], error)
                                          : NULL;
    if (details)
        output_line("fault %s is fixed by %.10s..%.10s, on your word; see `afid patch %s`",
                    details->name, details->buggy_revision, details->fixed_revision, details->name);
    return cli_exit_for(*error);
}

const Command accept_command = {
    .name = "accept",
    .usage = "ID",
    .summary = "say that your edit was the fix, where afid cannot verify it",
    .example = "afid accept 3",
    .max_arguments = 1,
    .run = run,
};
