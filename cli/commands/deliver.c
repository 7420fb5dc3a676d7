/* `afid deliver`: takes one automatic upload a step further, and prints it as it is then.
 * Only the daemon runs this. */
#include "command.h"

#include "share/remote/transfer.h"
#include "slow_command.h"

static Exit run(char **arguments, GError **error) {
    Effort effort;
    g_auto(AfidHome) home = {0};
    if (!arguments[0] || !slow_command_start(&effort, &home, error))
        return cli_usage_error(error);
    g_autoptr(Upload) upload =
        transfer_deliver(&home, g_ascii_strtoll(arguments[0], NULL, 10), effort, error);
    if (!upload)
        return EXIT_TROUBLE;
    g_autofree char *text = record_to_text(&upload_schema, upload);
    puts(text);
    return EXIT_DONE;
}

const Command deliver_command = {
    .name = "deliver",
    .usage = "UPLOAD",
    .summary = "",
    .example = "",
    .max_arguments = 1,
    .run = run,
};
