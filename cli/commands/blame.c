/* `afid blame`: finds the revision or commit that brought a fault in. */
#include "command.h"

#include "analysis/tasks.h"
#include "print/output.h"
#include "project/vcs.h"
#include "slow_command.h"

static json_t *blame_json(const Blame *blame) {
    json_t *skipped = json_array();
    FOR_EACH (const char, line, blame->skipped) {
        size_t length = strcspn(line, " ");
        json_array_append_new(skipped, json_pack("{ss%so}", "revision", line, length, "reason",
                                                 shown_text(line + length + 1)));
    }
    return json_pack("{ss ss so so sb so sI}", "introduced_revision", blame->introduced, "source",
                     blame->is_commit ? "git" : "afid", "previous_revision",
                     shown_text(blame->before), "previous_failure",
                     shown_text(blame->other_failure), "exact", blame->is_exact, "skipped", skipped,
                     "rebuilds", (json_int_t)blame->rebuilds);
}

static char *describe(const Faults *faults, const Blame *blame, GError **error) {
    if (blame->is_commit)
        return vcs_describe(faults->project->root, blame->introduced);
    g_autoptr(BuildRow) build = faults_first_build_of(faults, blame->introduced, error);
    g_autofree char *time = build ? text_time(build->time) : NULL;
    return time ? g_strconcat("built ", time, NULL) : NULL;
}

static void print_blame(const FaultTask *task, const Blame *blame, GError **error) {
    g_autofree char *what = describe(task->faults, blame, error);
    output_line("fault %" PRId64 " %s %s %.10s (%s)", task->fault->number,
                !blame->is_exact ? "was there by"
                : blame->before  ? "came with"
                                 : "is as old as the first",
                blame->is_commit ? "commit" : "revision", blame->introduced, what ? what : "?");
    if (blame->other_failure)
        output_line("the case does not pass on %.10s either, but fails another way: %s",
                    blame->before, blame->other_failure);
    else if (blame->before)
        output_line("it does not fail this way on %.10s", blame->before);
    FOR_EACH (const char, line, blame->skipped)
        output_line("skipped %.10s, which %s", line, strchr(line, ' ') + 1);
}

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    g_autofree char *shortfall = NULL;
    g_autoptr(Blame) blame = task ? task_blame(task, &shortfall, error) : NULL;
    if (!blame)
        return cli_exit_for(*error);
    progress_clear();
    if (cli_wants_json)
        output_json(blame_json(blame));
    else
        print_blame(task, blame, error);
    return slow_command_end(shortfall, error);
}

const Command blame_command = {
    .name = "blame",
    .usage = "[ID]",
    .summary = "find the revision on which a case began to fail",
    .example = "afid blame 3",
    .options = slow_command_options,
    .max_arguments = 1,
    .run = run,
};
