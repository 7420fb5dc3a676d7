#include "cli.h"

#include "util/text.h"

#include <inttypes.h>

static bool is_verified(const Labour *labour) {
    g_autoptr(Proof) proof = listing_proof(labour->context.store, labour->fault);
    return proof && proof->status == PROOF_VERIFIED;
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {CLI_JSON(&json), LABOUR_TIMEOUT(&timeout), {0}};
    g_auto(Labour) labour = {0};
    if (!cli_parse(&isolate_command, arguments, options, 1, error) ||
        !labour_begin(&labour, arguments[1], timeout, error))
        return EXIT_TROUBLE;
    int64_t number = labour.fault->number;
    g_autofree char *doubt = is_verified(&labour) ? NULL : verify_fault(&labour, error);
    if (*error)
        return EXIT_TROUBLE;
    if (!is_verified(&labour)) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " cannot be isolated: %s", number,
                  doubt ? doubt : "its fix has just changed");
        return EXIT_NO;
    }
    g_autoptr(FaultJob) job = labour_inquire(&labour, error);
    g_autoptr(StoreUpdate) update = job ? prove_isolate(job, fault_triple(labour.fault)) : NULL;
    const Isolation *isolation = update && update->proof ? update->proof->isolation : NULL;
    /* With nothing to show for it, the daemon is left to try. */
    if (!isolation || ((isolation->complete || isolation->kept < isolation->hunks) &&
                       !labour_submit(&labour, update, error))) {
        error_set(error, AFID_ERROR_FAILED, 0, "the fix of fault %" PRId64 " has just changed",
                  number);
        return EXIT_TROUBLE;
    }
    progress_clear();
    if (json)
        output_json(listing_of_isolation(isolation));
    else
        output_line("fault %" PRId64 " needs %s%" PRId64 " of %" PRId64 " hunk%s, found in %" PRId64
                    " rebuild%s; see `afid patch %" PRId64 "`",
                    number, isolation->complete ? "" : "at most ", isolation->kept,
                    isolation->hunks, text_plural(isolation->hunks), isolation->rebuilds,
                    text_plural(isolation->rebuilds), number);
    if (isolation->complete)
        return EXIT_DONE;
    error_set(error, AFID_ERROR_FAILED, 0, "the search stopped short: %s",
              fault_job_interruption(job) ? fault_job_interruption(job) : "the fix has no hunks");
    return EXIT_NO;
}

const Command isolate_command = {"isolate", "[ID]", "shrink a fix to the hunks that it needs",
                                 "afid isolate 3", run};
