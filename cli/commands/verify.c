#include "sharing.h"

#include <inttypes.h>

static char *why_no_fix(const Fault *fault) {
    const Triple *triple = fault_triple(fault);
    if (triple && triple->resolution == RESOLUTION_REVERTED)
        return g_strdup("it was not fixed, but reverted: the sources went back to older ones");
    if (triple)
        return g_strdup("it passes only because its tests changed");
    return g_strdup_printf("it has no fix: it is %s%s%s", state_names[fault->state],
                           fault->reason ? "; " : "", fault->reason ? fault->reason : "");
}

char *verify_fault(Labour *labour, GError **error) {
    const Triple *triple = fault_triple(labour->fault);
    if (!triple || !resolution_is_fix(triple->resolution))
        return why_no_fix(labour->fault);
    int64_t fixed = triple->fixed;
    g_autoptr(FaultJob) job = labour_inquire(labour, error);
    g_autoptr(StoreUpdate) update = job ? prove_verify(job, triple) : NULL;
    if (!update || fault_job_interruption(job)) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " was not verified: %s",
                  labour->fault->number, job ? fault_job_interruption(job) : "");
        return NULL;
    }
    if (!labour_submit(labour, update, error) || update->proof->status == PROOF_VERIFIED)
        return NULL;
    triple = fault_triple(labour->fault);
    bool has_next = proof_ends_triple(update->proof) && triple && triple->fixed >= fixed &&
                    triple->fixed > update->proof->fixed;
    return has_next ? verify_fault(labour, error) : g_strdup(update->proof->reason);
}

static Exit verify_own(const char *id, double timeout, bool json, GError **error) {
    g_auto(Labour) labour = {0};
    if (!labour_begin(&labour, id, timeout, error))
        return EXIT_TROUBLE;
    g_autofree char *doubt = verify_fault(&labour, error);
    progress_clear();
    if (*error)
        return EXIT_TROUBLE;
    const Triple *triple = doubt ? NULL : fault_triple(labour.fault);
    g_autoptr(Proof) proof = triple ? listing_proof(labour.context.store, labour.fault) : NULL;
    g_autofree char *buggy = context_revision(&labour.context, triple ? triple->buggy : 0);
    g_autofree char *fixed = context_revision(&labour.context, triple ? triple->fixed : 0);
    const char *reason = proof ? proof->reason : doubt;
    if (json)
        output_json(json_pack("{sbsososo}", "verified", triple != NULL, "reason",
                              shown_text(reason), "buggy_revision", shown_text(buggy),
                              "fixed_revision", shown_text(fixed)));
    else if (triple)
        output_line("fault %" PRId64 " is verified: %.10s fails and %.10s passes%s%s",
                    labour.fault->number, buggy, fixed, reason ? "; " : "", reason ? reason : "");
    else
        output_line("fault %" PRId64 " is not verified: %s", labour.fault->number,
                    reason ? reason : "its fix has been rejected");
    return triple ? EXIT_DONE : EXIT_NO;
}

static Exit verify_bundle(const Labour *labour, const char *file, bool json, GError **error) {
    g_auto(Visit) visit = {0};
    g_autoptr(Report) report =
        visit_begin(&visit, labour, file, LEND_ALL, error) ? lab_verify(visit.lab, error) : NULL;
    progress_clear();
    if (!report)
        return EXIT_TROUBLE;
    const Manifest *manifest = visit.crate->manifest;
    bool is_verified = report->ruling == RULING_PASS;
    if (json) {
        json_t *object =
            json_pack("{sbssssss}", "verified", is_verified, "uid", visit.crate->uid,
                      "buggy_revision", manifest->buggy, "fixed_revision", manifest->fixed);
        json_object_update_new(object, report_to_json(report));
        output_json(object);
    } else {
        report_print_lines(report);
        output_line("%s is %sverified%s%s", file, is_verified ? "" : "not ",
                    !report->reason ? ""
                    : is_verified   ? ", "
                                    : ": ",
                    report->reason ? report->reason : "");
    }
    return is_verified ? EXIT_DONE : EXIT_NO;
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    gboolean queue = FALSE;
    gboolean no_sandbox = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {
        CLI_JSON(&json),
        CLI_FLAG("queue", &queue, "Verify the server's faults, and report to it"),
        VISIT_NO_SANDBOX(&no_sandbox),
        LABOUR_TIMEOUT(&timeout),
        {0}};
    if (!cli_parse(&verify_command, arguments, options, 1, error) || (queue && arguments[1]))
        return cli_misuse(&verify_command, error);
    if (!queue && !subject_is_bundle(arguments[1]))
        return verify_own(arguments[1], timeout, json, error);
    g_auto(Labour) labour = {0};
    if (!labour_start(&labour, timeout, error) || !visit_is_safe(no_sandbox, error))
        return EXIT_TROUBLE;
    return queue ? verify_queue(&labour, json, error)
                 : verify_bundle(&labour, arguments[1], json, error);
}

const Command verify_command = {"verify", "[ID|BUNDLE|--queue]",
                                "rebuild both sides of a fix, and run the case on each",
                                "afid verify 3", run};
