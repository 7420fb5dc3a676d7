/* `afid dismiss`: stops replaying a fault, and leaves it out of the list. */
#include "command.h"

#include "faults/faults.h"

/* The ID must be given, since this cannot be undone. */
static Exit run(char **arguments, GError **error) {
    if (!arguments[0])
        return FAIL_WITH(EXIT_TROUBLE, error, "usage: afid dismiss ID; see `afid list`");
    g_autoptr(Faults) faults = faults_open(NULL, error);
    return faults && faults_dismiss(faults, arguments[0], error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command dismiss_command = {
    .name = "dismiss",
    .usage = "ID",
    .summary = "stop replaying a fault, and leave it out of the list",
    .example = "afid dismiss 3",
    .max_arguments = 1,
    .run = run,
};
