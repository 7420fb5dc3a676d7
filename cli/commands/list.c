/* `afid list`: prints the project's faults. */
#include "command.h"

#include "faults/faults.h"
#include "print/table.h"

static gboolean all;

static const GOptionEntry options[] = {
    CLI_JSON,
    CLI_FLAG("all", &all, "Include dismissed faults"),
    {0},
};

static void print_table(const GPtrArray *faults) {
    screen_hold();
    Table *table = table_begin("rlrc", "ID STATE SEEN SUMMARY");
    FOR_EACH (const Fault, fault, faults) {
        g_autofree char *state = output_state(fault);
        table_add(table, STYLE_PLAIN, "%" PRId64, fault->number);
        table_add(table, output_style_of_state(fault), "%s", state);
        table_add(table, STYLE_PLAIN, "%" PRId64, fault->occurrences);
        table_add(table, STYLE_PLAIN, "%s", fault->summary);
    }
    table_end(table);
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    g_autoptr(Faults) faults = faults_open(NULL, error);
    if (!faults)
        return EXIT_TROUBLE;
    /* A long list has megabytes, and stdio's own buffer takes a system call for each 4 KB. */
    static char buffer[1 << 16];
    (void)setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    FaultFilter filter = {.with_dismissed = all};
    if (cli_wants_json)
        return faults_list_json(faults, filter, stdout, error) ? EXIT_DONE : EXIT_TROUBLE;
    g_autoptr(GPtrArray) listed = faults_list(faults, filter, error);
    if (*error)
        return EXIT_TROUBLE;
    print_table(listed);
    return EXIT_DONE;
}

const Command list_command = {
    .name = "list",
    .usage = "",
    .summary = "list the project's faults, oldest first",
    .example = "afid list --all",
    .options = options,
    .run = run,
};
