#include "sharing.h"

#include "util/fields.h"

static const char *text_of(const json_t *fault, const char *name) {
    const char *text = field_text(fault, name);
    return text ? text : "";
}

static Exit run(char **arguments, GError **error) {
    g_auto(SearchQuery) query = {0};
    gboolean json = FALSE;
    const GOptionEntry options[] = {QUERY_OPTIONS(query), CLI_JSON(&json), {0}};
    if (!cli_parse(&search_command, arguments, options, G_MAXUINT, error))
        return EXIT_TROUBLE;
    query.text = g_strjoinv(" ", arguments + 1 + (g_strcmp0(arguments[1], "--") == 0));
    g_autoptr(Remote) remote = transfer_connect(error);
    g_autoptr(json_t) faults = remote ? remote_search(remote, &query, error) : NULL;
    if (!faults)
        return EXIT_TROUBLE;
    if (json) {
        output_json_to_digits(g_steal_pointer(&faults), 17);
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

const Command search_command = {"search", "[TEXT]", "list the faults on the server that match",
                                "afid search 'heap overflow' --language c", run};
