/* `reject` and `dismiss`. Each needs its ID, as neither can be undone. */
#include "sharing.h"

static Exit rule(const Command *command, UpdateKind kind, char **arguments, GError **error) {
    if (!cli_parse(command, arguments, (const GOptionEntry[]){{0}}, 1, error))
        return EXIT_TROUBLE;
    if (arguments[1])
        return ask_about_fault(arguments[1], kind, NULL, error);
    error_set(error, AFID_ERROR_FAILED, 0, "usage: afid %s ID; see `afid list`", command->name);
    return EXIT_TROUBLE;
}

static Exit reject(char **arguments, GError **error) {
    Exit result = rule(&reject_command, UPDATE_REJECT, arguments, error);
    if (result == EXIT_DONE)
        transfer_withdraw_all();
    return result;
}

static Exit dismiss(char **arguments, GError **error) {
    return rule(&dismiss_command, UPDATE_DISMISS, arguments, error);
}

const Command reject_command = {
    "reject", "ID", "say that an edit was not the fix: reopen the fault, withdraw its upload",
    "afid reject 3", reject};
const Command dismiss_command = {"dismiss", "ID",
                                 "stop replaying a fault, and leave it out of the list",
                                 "afid dismiss 3", dismiss};
