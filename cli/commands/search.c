/* `afid search`: lists the faults on the server that match a query. */
#include "command.h"

#include "print/table.h"
#include "server.h"
#include "util/fields.h"

static SearchQuery query;

static const GOptionEntry options[] = {
    CLI_QUERY_OPTIONS(query),
    CLI_JSON,
    {0},
};

enum {
    DOUBLE_DIGITS = 17 /* enough to repeat any number of the server's exactly */
};

static const char *text_of(const json_t *fault, const char *name) {
    const char *text = field_text(fault, name);
    return text ? text : "";
}

static Exit run(char **arguments, GError **error) {
    query.text = g_strjoinv(" ", arguments + (g_strcmp0(*arguments, "--") == 0));
    g_autoptr(Remote) remote = server_connect(error);
    g_autoptr(json_t) faults = remote ? remote_search(remote, &query, error) : NULL;
    if (!faults)
        return EXIT_TROUBLE;
    if (cli_wants_json) {
        output_json_to_digits(g_steal_pointer(&faults), DOUBLE_DIGITS);
        return EXIT_DONE;
    }
    screen_hold();
    Table *table = table_begin("lccc", NULL);
    static const char *const columns[] = {"uid", "project", "language", "summary"};
    FOR_EACH_JSON(fault, faults) {
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            table_add(table, STYLE_PLAIN, "%s", text_of(fault, columns[i]));
    }
    table_end(table);
    return EXIT_DONE;
}

const Command search_command = {
    .name = "search",
    .usage = "[TEXT]",
    .summary = "list the faults on the server that match",
    .example = "afid search 'heap overflow' --language c",
    .options = options,
    .max_arguments = G_MAXUINT,
    .run = run,
};
