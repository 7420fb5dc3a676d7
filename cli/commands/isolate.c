/* `afid isolate`: finds the hunks of a fix that the fault needs. */
#include "command.h"

#include "analysis/tasks.h"
#include "print/output.h"
#include "slow_command.h"

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    g_autofree char *shortfall = NULL;
    g_autoptr(Isolation) isolation = task ? task_isolate(task, &shortfall, error) : NULL;
    if (!isolation)
        return cli_exit_for(*error);
    progress_clear();
    int64_t number = task->fault->number;
    if (cli_wants_json)
        output_json(json_pack("{sIsIsIsb}", "hunks", (json_int_t)isolation->hunks, "kept",
                              (json_int_t)isolation->kept, "rebuilds",
                              (json_int_t)isolation->rebuilds, "complete", isolation->complete));
    else
        output_line("fault %" PRId64 " needs %s%" PRId64 " of %" PRId64 " hunk%s, found in %" PRId64
                    " rebuild%s; see `afid patch %" PRId64 "`",
                    number, isolation->complete ? "" : "at most ", isolation->kept,
                    isolation->hunks, text_plural(isolation->hunks), isolation->rebuilds,
                    text_plural(isolation->rebuilds), number);
    return slow_command_end(shortfall, error);
}

const Command isolate_command = {
    .name = "isolate",
    .usage = "[ID]",
    .summary = "shrink a fix to the hunks that it needs",
    .example = "afid isolate 3",
    .options = slow_command_options,
    .max_arguments = 1,
    .run = run,
};
