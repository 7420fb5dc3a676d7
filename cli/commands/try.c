/* `afid try`: judges a candidate fix by a fault's cases and guards. */
#include "command.h"

#include "fault_argument.h"
#include "file_argument.h"
#include "print/check_report.h"
#include "print/output.h"
#include "share/foreign_bundle.h"
#include "share/tasks.h"
#include "slow_command.h"

static char *patch_file;
static char *folder;

static const GOptionEntry options[] = {
    CLI_TEXT("patch", 0, &patch_file, "A diff against the buggy side; - for stdin", "FILE"),
    CLI_TEXT("tree", 0, &folder, "A checkout of the buggy side that was edited", "DIR"),
    CLI_JSON,
    CLI_NO_SANDBOX,
    CLI_TIMEOUT,
    {0},
};

static Exit print_result(const Report *report) {
    progress_clear();
    if (cli_wants_json) {
        json_t *object = json_pack("{ss}", "result", report_result_names[report->result]);
        check_report_add_json(object, report);
        json_object_set_new(object, "reused_build", json_boolean(report->reused));
        json_object_set_new(object, "skipped", shown_words(report->skipped));
        output_json(object);
    } else {
        FOR_EACH (const char, path, report->skipped)
            output_line("%-8s %s, whose new version the fault's build and runs do not read",
                        "skipped", path);
        check_report_print(report);
        output_line("%s%s%s", report_result_names[report->result], report->reason ? ": " : "",
                    report->reason ? report->reason : "");
    }
    return report->result == REPORT_PASS ? EXIT_DONE : EXIT_NO;
}

static Report *try_on_fault(const char *id, CandidateFix fix, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(id, error);
    return task ? task_try(task, fix, error) : NULL;
}

static Report *try_on_bundle(const char *file, CandidateFix fix, GError **error) {
    Effort effort;
    g_auto(AfidHome) home = {0};
    if (!slow_command_start_foreign(&effort, &home, error))
        return NULL;
    g_autoptr(ForeignBundle) bundle =
        foreign_bundle_open(home.path, file, effort, TOOLCHAINS_ALL, error);
    return bundle ? bundle_try(bundle->checker, fix, error) : NULL;
}

static Exit run(char **arguments, GError **error) {
    if (!patch_file == !folder)
        return cli_usage_error(error);
    g_autoptr(GBytes) patch =
        patch_file ? file_argument_read(patch_file, BUNDLE_MAX_PATCH, error) : NULL;
    if (*error)
        return EXIT_TROUBLE;
    CandidateFix fix = {patch, folder};
    g_auto(BundleArgument) bundle = bundle_argument(arguments[0]);
    g_autoptr(Report) report = bundle.file ? try_on_bundle(bundle.file, fix, error)
                                           : try_on_fault(arguments[0], fix, error);
    return report ? print_result(report) : EXIT_TROUBLE;
}

const Command try_command = {
    .name = "try",
    .usage = "[ID|BUNDLE] --patch FILE|--tree DIR",
    .summary = "judge a candidate fix by a fault's cases and guards",
    .example = "afid try 3 --patch candidate.patch",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
