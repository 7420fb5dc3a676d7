/* `afid evaluate`: scores a file of SWE-bench predictions against a folder of bundles. */
#include "command.h"

#include "file_argument.h"
#include "print/output.h"
#include "share/score/score.h"
#include "slow_command.h"
#include "util/fields.h"

#define DEFAULT_OUTPUT "evaluation"

static char *bundles;
static char *model;
static char *output;
static int jobs = 1;

static const GOptionEntry options[] = {
    CLI_TEXT("bundles", 0, &bundles, "The folder with the bundles", "DIR"),
    CLI_TEXT("model", 0, &model, "Score this model, if the file has several", "NAME"),
    CLI_TEXT("output", 'o', &output, "Where the logs go (default " DEFAULT_OUTPUT ")", "DIR"),
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Score N predictions at a time (default 1)", "N"},
    CLI_JSON,
    CLI_NO_SANDBOX,
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &cli_timeout,
     "Give each prediction S seconds (default 1800)", "S"},
    {0},
};

static void print_score(const Score *score) {
    if (cli_wants_json)
        return;
    progress_clear();
    output_line("%-11s %s%s%s%s", score_result_names[score->result], score->instance->id,
                score->is_kept ? " (scored earlier)" : "", score->reason ? "  " : "",
                score->reason ? score->reason : "");
    (void)fflush(stdout);
}

static void print_summary(const json_t *report, const char *file) {
    output_line(
        "%lld of %lld resolved; %lld unresolved, %lld empty, %lld with an error, "
        "%lld without a prediction",
        field_number(report, "resolved_instances"), field_number(report, "total_instances"),
        field_number(report, "unresolved_instances"), field_number(report, "empty_patch_instances"),
        field_number(report, "error_instances"), field_number(report, "incomplete_instances"));
    output_line("the report is %s", file);
}

static json_t *evaluate(const char *file, GPtrArray *problems, char **report_file, GError **error) {
    g_autoptr(GBytes) content = file_argument_read(file, SCORE_MAX_FILE, error);
    g_autoptr(Predictions) predictions =
        content ? predictions_read(content, strcmp(file, "-") == 0 ? "stdin" : file, model,
                                   problems, error)
                : NULL;
    g_clear_pointer(&content, g_bytes_unref);
    Effort effort;
    g_auto(AfidHome) home = {0};
    if (!predictions || !slow_command_start_foreign(&effort, &home, error))
        return NULL;
    g_autoptr(GHashTable) instances = instances_find(bundles, home.path, effort, problems, error);
    ScoreOptions how = {home.path, output ? output : DEFAULT_OUTPUT, effort, jobs, print_score};
    return instances ? score_predictions(predictions, instances, &how, problems, report_file, error)
                     : NULL;
}

static Exit run(char **arguments, GError **error) {
    if (!arguments[0] || !bundles || (output && !*output))
        return cli_usage_error(error);
    if (jobs < 1 || jobs > SCORE_MAX_JOBS)
        return FAIL_WITH(EXIT_TROUBLE, error, "--jobs takes a number from 1 to %d", SCORE_MAX_JOBS);
    g_autoptr(GPtrArray) problems = strings_new();
    g_autofree char *report_file = NULL;
    g_autoptr(json_t) report = evaluate(arguments[0], problems, &report_file, error);
    progress_clear();
    FOR_EACH (const char, problem, problems)
        text_complain("%s", problem);
    if (!report)
        return EXIT_TROUBLE;
    if (cli_wants_json)
        output_json(g_steal_pointer(&report));
    else
        print_summary(report, report_file);
    return problems->len > 0 ? EXIT_NO : EXIT_DONE;
}

const Command evaluate_command = {
    .name = "evaluate",
    .usage = "FILE --bundles DIR",
    .summary = "score a file of SWE-bench predictions against bundles",
    .example = "afid evaluate predictions.jsonl --bundles faults --jobs 4",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
