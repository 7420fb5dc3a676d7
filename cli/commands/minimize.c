/* `afid minimize`: shrinks a case to the input that its failure needs. */
#include "command.h"

#include "analysis/tasks.h"
#include "print/fault_report.h"
#include "print/output.h"
#include "slow_command.h"

static void print_minimum(const FaultTask *task, const Minimum *minimum, GError **error) {
    g_autofree char *before = text_size(minimum->size_before);
    g_autofree char *after = text_size(minimum->size_after);
    output_line("fault %" PRId64 " needs %s of %s, and %" PRId64 " of %" PRId64
                " variable%s, found in %" PRId64 " replays",
                task->fault->number, after, before, minimum->variables_after,
                minimum->variables_before, text_plural(minimum->variables_before),
                minimum->replays);
    g_autofree char *id = faults_name(task->faults, task->fault);
    g_autoptr(FaultDetails) details = faults_get(task->faults, id, error);
    if (details && details->cases->len > 0)
        case_print_report(task->faults, details->cases->pdata[0], 1, details->cases->len);
}

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    g_autoptr(Minimum) minimum = task ? task_minimize(task, error) : NULL;
    if (!minimum)
        return cli_exit_for(*error);
    progress_clear();
    if (cli_wants_json)
        output_json(json_pack("{sIsIsIsIsIsb}", "size_before", (json_int_t)minimum->size_before,
                              "size_after", (json_int_t)minimum->size_after, "variables_before",
                              (json_int_t)minimum->variables_before, "variables_after",
                              (json_int_t)minimum->variables_after, "replays",
                              (json_int_t)minimum->replays, "complete", !minimum->shortfall));
    else
        print_minimum(task, minimum, error);
    if (minimum->shortfall)
        error_set(error, AFID_ERROR_NO_RESULT, 0,
                  "the search stopped short: %s; `afid minimize %" PRId64 "` goes on from here",
                  minimum->shortfall, task->fault->number);
    return cli_exit_for(*error);
}

const Command minimize_command = {
    .name = "minimize",
    .usage = "[ID]",
    .summary = "shrink a case to what its failure needs",
    .example = "afid minimize 3",
    .options = slow_command_options,
    .max_arguments = 1,
    .run = run,
};
