#include "cli.h"

#include "control.h"
#include "files.h"
#include "text.h"

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&gc_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_HOME, error))
        return EXIT_TROUBLE;
    json_int_t before = tree_size(context.home, ".");
    if (ask_daemon(&context, CONTROL_GC "\n", 0, error) != EXIT_DONE)
        return EXIT_TROUBLE;
    json_int_t after = tree_size(context.home, ".");
    g_autofree char *was = text_size(before);
    g_autofree char *is = text_size(after);
    if (json)
        output_json(json_pack("{sIsI}", "disk_bytes_before", before, "disk_bytes", after));
    else
        output_line("%s takes %s, and took %s", context.home_path, is, was);
    return EXIT_DONE;
}

const Command gc_command = {"gc", "", "pack the histories and empty the caches, losing nothing",
                            run};
