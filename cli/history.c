#include "cli.h"

#include "text.h"

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&history_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_PROJECT, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) builds = store_builds(context.store, context_project(&context));
    if (!store_check(context.store, error))
        return EXIT_TROUBLE;
    g_autoptr(json_t) array = json_array();
    FOR_EACH (const BuildRow, build, builds) {
        g_autofree char *time = text_time(build->time);
        g_autofree char *command = text_command(build->command);
        if (json)
            json_array_append_new(
                array, json_pack("{ss ss so sb sb so so}", "revision", build->revision, "time",
                                 time, "command", shown_words(build->command), "ok", build->ok,
                                 "wrapped", build->wrapped, "branch", shown_text(build->branch),
                                 "head", shown_text(build->head)));
        else
            output_line("%.10s  %s  %-6s  %s", build->revision, time, build->ok ? "ok" : "failed",
                        build->wrapped ? command : "(saved, or built without afid)");
    }
    if (json)
        output_json(g_steal_pointer(&array));
    return EXIT_DONE;
}

const Command history_command = {"history", "", "list the project's builds, oldest first", run};
