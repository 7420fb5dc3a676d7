/* `afid reject`: says that an edit was not a fault's fix. */
#include "command.h"

#include "server.h"

/* The ID must be given, since this cannot be undone. */
static Exit run(char **arguments, GError **error) {
    if (!arguments[0])
        return FAIL_WITH(EXIT_TROUBLE, error, "usage: afid reject ID; see `afid list`");
    g_autoptr(Faults) faults = faults_open(NULL, error);
    if (faults && faults_reject(faults, arguments[0], error))
        server_withdraw_due(faults, error);
    return cli_exit_for(*error);
}

const Command reject_command = {
    .name = "reject",
    .usage = "ID",
    .summary = "say that an edit was not the fix: reopen the fault, withdraw its upload",
    .example = "afid reject 3",
    .max_arguments = 1,
    .run = run,
};
