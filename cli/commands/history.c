#include "cli.h"

#include "util/text.h"

static json_t *builds_json(const GPtrArray *builds) {
    json_t *array = json_array();
    FOR_EACH (const BuildRow, build, builds)
        json_array_append_new(
            array, json_pack("{ss so so sb sb so so}", "revision", build->revision, "time",
                             shown_time(build->time), "command", shown_words(build->command), "ok",
                             build->ok, "wrapped", build->wrapped, "branch",
                             shown_text(build->branch), "head", shown_text(build->head)));
    return array;
}

static void print_builds(const GPtrArray *builds) {
    screen_hold();
    Table *table = table_begin("lclc", NULL);
    FOR_EACH (const BuildRow, build, builds) {
        g_autofree char *time = text_time(build->time);
        g_autofree char *command = text_command(build->command);
        table_add(table, STYLE_DOUBTFUL, "%.10s", build->revision);
        table_add(table, STYLE_PLAIN, "%s", time);
        table_add(table, build->ok ? STYLE_GOOD : STYLE_BAD, "%s", build->ok ? "ok" : "failed");
        table_add(table, STYLE_PLAIN, "%s",
                  build->wrapped ? command : "(saved, or built without afid)");
    }
    table_end(table);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&history_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) builds =
        store_builds(context.store, context_project(&context), store_pending(context.store));
    if (!store_check(context.store, error))
        return EXIT_TROUBLE;
    if (json)
        output_json(builds_json(builds));
    else
        print_builds(builds);
    return EXIT_DONE;
}

const Command history_command = {"history", "", "list the project's builds, oldest first",
                                 "afid history --json", run};
