/* `afid show`: prints all that is known of one fault. */
#include "command.h"

#include "fault_argument.h"
#include "print/fault_report.h"
#include "print/output.h"

static Exit run(char **arguments, GError **error) {
    g_auto(FaultArgument) argument = {0};
    if (!fault_argument_open(&argument, arguments[0], error))
        return EXIT_TROUBLE;
    g_autoptr(FaultDetails) details = faults_get(argument.faults, argument.id, error);
    if (!details)
        return EXIT_TROUBLE;
    if (!cli_wants_json) {
        fault_print_report(argument.faults, details);
        return EXIT_DONE;
    }
    json_t *object = faults_get_json(argument.faults, details, error);
    if (!object)
        return EXIT_TROUBLE;
    if (argument.bundle)
        json_object_set_new(object, "uid", json_string(argument.bundle->uid));
    output_json(object);
    return EXIT_DONE;
}

const Command show_command = {
    .name = "show",
    .usage = "[ID|BUNDLE]",
    .summary = "show a fault: stack, inputs, verdicts and fix",
    .example = "afid show 3",
    .options = cli_json_options,
    .max_arguments = 1,
    .run = run,
};
