/* `afid verify`: rebuilds both sides of a fix: of a fault, a bundle, or the server's bundles. */
#include "command.h"

#include "fault_argument.h"
#include "print/check_report.h"
#include "print/output.h"
#include "server.h"
#include "share/foreign_bundle.h"
#include "slow_command.h"
#include "util/fields.h"

static gboolean queue;

static const GOptionEntry options[] = {
    CLI_JSON,
    CLI_FLAG("queue", &queue, "Verify the server's faults, and report to it"),
    CLI_NO_SANDBOX,
    CLI_TIMEOUT,
    {0},
};

static void print_result(const Fault *fault, const char *buggy, const char *fixed,
                         const char *reason) {
    if (cli_wants_json)
        output_json(json_pack("{sbsososo}", "verified", fixed != NULL, "reason", shown_text(reason),
                              "buggy_revision", shown_text(buggy), "fixed_revision",
                              shown_text(fixed)));
    else if (fixed)
        output_line("fault %" PRId64 " is verified: %.10s fails and %.10s passes%s%s",
                    fault->number, buggy, fixed, reason ? "; " : "", reason ? reason : "");
    else
        output_line("fault %" PRId64 " is not verified: %s", fault->number,
                    reason ? reason : "its fix has been rejected");
}

static Exit verify_fault(const char *id, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(id, error);
    if (!task)
        return EXIT_TROUBLE;
    g_autoptr(VerifyFailure) failure = fault_task_verify(task, error);
    progress_clear();
    if (failure) {
        print_result(task->fault, NULL, NULL, failure->reason);
        return EXIT_NO;
    }
    g_autofree char *number = faults_name(task->faults, task->fault);
    g_autoptr(FaultDetails) details = *error ? NULL : faults_get(task->faults, number, error);
    if (!details)
        return EXIT_TROUBLE;
    print_result(details->fault, details->buggy_revision, details->fixed_revision,
                 details->proof ? details->proof->reason : NULL);
    return details->fixed_revision ? EXIT_DONE : EXIT_NO;
}

static Exit verify_bundle(const char *home_path, const BundleArgument *argument, Effort effort,
                          GError **error) {
    g_autoptr(ForeignBundle) bundle =
        foreign_bundle_open(home_path, argument->file, effort, TOOLCHAINS_ALL, error);
    g_autoptr(Report) report = bundle ? checker_verify(bundle->checker, error) : NULL;
    progress_clear();
    if (!report)
        return EXIT_TROUBLE;
    const Manifest *manifest = bundle->bundle->manifest;
    bool is_verified = report->result == REPORT_PASS;
    if (cli_wants_json) {
        json_t *object =
            json_pack("{sbssssss}", "verified", is_verified, "uid", bundle->bundle->uid,
                      "buggy_revision", manifest->buggy, "fixed_revision", manifest->fixed);
        json_object_set_new(object, "accepted", json_boolean(manifest->accepted));
        check_report_add_json(object, report);
        output_json(object);
    } else {
        check_report_print(report);
        output_line("%s is %sverified%s%s", argument->name, is_verified ? "" : "not ",
                    !report->reason ? ""
                    : is_verified   ? ", "
                                    : ": ",
                    report->reason ? report->reason : "");
    }
    return is_verified ? EXIT_DONE : EXIT_NO;
}

static void add_verification(json_t *verification, void *all) {
    json_array_append(all, verification);
    progress_clear();
    const char *reason = field_text(verification, "reason");
    if (!cli_wants_json)
        output_line("%s  %s%s%s", field_text(verification, "uid"),
                    field_text(verification, "result"), reason ? ": " : "", reason ? reason : "");
    (void)fflush(stdout);
}

static Exit verify_queue(const char *home_path, Effort effort, GError **error) {
    g_autoptr(Remote) remote = server_connect(error);
    g_autoptr(json_t) all = json_array();
    if (!remote || !transfer_verify_queue(remote, home_path, effort, add_verification, all, error))
        return EXIT_TROUBLE;
    progress_clear();
    if (cli_wants_json)
        output_json(g_steal_pointer(&all));
    else if (json_array_size(all) == 0)
        output_line("there is no fault that is yet to be verified");
    return EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    if (queue && arguments[0])
        return cli_usage_error(error);
    g_auto(BundleArgument) bundle = queue ? (BundleArgument){0} : bundle_argument(arguments[0]);
    if (!queue && !bundle.file)
        return verify_fault(arguments[0], error);
    Effort effort;
    g_auto(AfidHome) home = {0};
    if (!slow_command_start_foreign(&effort, &home, error))
        return EXIT_TROUBLE;
    return queue ? verify_queue(home.path, effort, error)
                 : verify_bundle(home.path, &bundle, effort, error);
}

const Command verify_command = {
    .name = "verify",
    .usage = "[ID|BUNDLE|--queue]",
    .summary = "rebuild both sides of a fix, and run the case on each",
    .example = "afid verify 3",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
