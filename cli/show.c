#include "cli.h"

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&show_command, arguments, options, 1, error) ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    g_autoptr(Fault) fault = context_fault(&context, arguments[1], error);
    if (fault && json)
        output_json(fault_to_detailed_json(&context, fault));
    else if (fault)
        fault_print_report(&context, fault);
    return fault && store_check(context.store, error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command show_command = {"show", "[ID]", "show a fault: stack, inputs, verdicts and fix", run};
