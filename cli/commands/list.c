#include "cli.h"

#include <inttypes.h>

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    gboolean all = FALSE;
    const GOptionEntry options[] = {
        CLI_JSON(&json), CLI_FLAG("all", &all, "Include dismissed faults"), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&list_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) stored =
        store_faults(context.store, context_project(&context), store_pending(context.store));
    if (!store_check(context.store, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    FOR_EACH (Fault, fault, stored)
        if (all || fault->state != STATE_DISMISSED)
            g_ptr_array_add(faults, fault);
    if (json) {
        json_t *array = json_array();
        FOR_EACH (const Fault, listed, faults) {
            g_autoptr(Fault) fault = store_fault(context.store, listed->id, error);
            json_array_append_new(array, fault ? listing_of(context.store, fault) : NULL);
        }
        output_json(array);
        return store_check(context.store, error) && !*error ? EXIT_DONE : EXIT_TROUBLE;
    }
    screen_hold();
    Table *table = table_begin("rlrc", "ID STATE SEEN SUMMARY");
    FOR_EACH (const Fault, fault, faults) {
        g_autofree char *state = output_state(fault);
        table_add(table, STYLE_PLAIN, "%" PRId64, fault->number);
        table_add(table, output_style_of_state(fault->state), "%s", state);
        table_add(table, STYLE_PLAIN, "%" PRId64, fault->occurrences);
        table_add(table, STYLE_PLAIN, "%s", fault->summary);
    }
    table_end(table);
    return EXIT_DONE;
}

const Command list_command = {"list", "", "list the project's faults, oldest first",
                              "afid list --all", run};
