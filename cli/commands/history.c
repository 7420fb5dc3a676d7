/* `afid history`: lists the project's builds. */
#include "command.h"

#include "faults/faults.h"
#include "print/table.h"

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
        table_add(table, STYLE_WARNING, "%.10s", build->revision);
        table_add(table, STYLE_PLAIN, "%s", time);
        table_add(table, build->ok ? STYLE_GOOD : STYLE_BAD, "%s", build->ok ? "ok" : "failed");
        table_add(table, STYLE_PLAIN, "%s",
                  build->wrapped ? command : "(saved, or built without afid)");
    }
    table_end(table);
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    g_autoptr(Faults) faults = faults_open(NULL, error);
    g_autoptr(GPtrArray) builds = faults ? faults_builds(faults, error) : NULL;
    if (!builds || *error)
        return EXIT_TROUBLE;
    if (cli_wants_json)
        output_json(builds_json(builds));
    else
        print_builds(builds);
    return EXIT_DONE;
}

const Command history_command = {
    .name = "history",
    .usage = "",
    .summary = "list the project's builds, oldest first",
    .example = "afid history --json",
    .options = cli_json_options,
    .run = run,
};
