/* Makes the bundle of a fault for a command, and tells what anonymizing has left of it. */
#include "sharing.h"

#include "analysis/reduce/minimize.h"
#include "util/text.h"

#include <inttypes.h>

enum {
    MAX_REMNANTS = 200,
    KEEPING_S = 10,
};

static bool isolate_if_need_be(Labour *labour, GError **error) {
    g_autoptr(Proof) proof = listing_proof(labour->context.store, labour->fault);
    if (!proof || proof->isolation)
        return true;
    g_autoptr(FaultJob) job = labour_inquire(labour, error);
    g_autoptr(StoreUpdate) update = job ? prove_isolate(job, fault_triple(labour->fault)) : NULL;
    if (job && fault_job_interruption(job))
        return FAIL(error, "%s", fault_job_interruption(job));
    return update && labour_submit(labour, update, error);
}

/* It was found on rebuilt code with no live files, so it is first run as the fault's cases are. */
static void keep_smallest(Labour *labour, const Case *smallest) {
    const Context *context = &labour->context;
    int64_t number = labour->fault->number;
    g_autoptr(GError) error = NULL;
    g_autoptr(FaultJob) job = fault_job_new(context->home, context->home_path, labour->fault->id,
                                            labour_last_effort(KEEPING_S), &error);
    g_autoptr(Minimum) minimum = job ? minimize_fault(job, smallest, &error) : NULL;
    if (!minimum || !minimum->update || !labour_submit(labour, minimum->update, &error))
        return;
    g_autofree char *size = text_size(minimum->size_after);
    text_complain("fault %" PRId64 " keeps a minimized case of %s, from which the next try goes on",
                  number, size);
}

char *parcel_stand_in_remark(Store *store, const Fault *fault) {
    g_autoptr(GPtrArray) rows = store_cases(store, fault->id, store_pending(store));
    g_autofree char *words =
        rows->len ? case_describe_stand_ins(((const CaseRow *)rows->pdata[0])->body) : NULL;
    return g_strconcat(words ? "; " : "", words, NULL);
}

Exit parcel_make(Labour *labour, const ExportOptions *order, ExportResult **parcel,
                 GError **error) {
    int64_t number = labour->fault->number;
    if (order->anonymizes && !fault_is_steady(labour->fault, error)) {
        labour_blame(labour, "anonymized", error);
        return EXIT_NO;
    }
    g_autoptr(Proof) proof = listing_proof(labour->context.store, labour->fault);
    g_autofree char *remark = parcel_stand_in_remark(labour->context.store, labour->fault);
    g_autofree char *doubt =
        proof && proof->status == PROOF_VERIFIED ? NULL : verify_fault(labour, error);
    if (doubt) {
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " is not verified: %s%s", number,
                  doubt, strstr(doubt, "stand-in") ? "" : remark);
        return EXIT_NO;
    }
    g_autoptr(FaultJob) job =
        !*error && isolate_if_need_be(labour, error) ? labour_inquire(labour, error) : NULL;
    g_autoptr(Case) smallest = NULL;
    *parcel = job ? export_fault(job, order, &smallest, error) : NULL;
    if (smallest)
        keep_smallest(labour, smallest);
    progress_clear();
    if (*error && !progress_was_interrupted())
        string_replace(&(*error)->message, g_strconcat((*error)->message, remark, NULL));
    g_prefix_error(error, "no bundle can be made of fault %" PRId64 ": ", number);
    return *parcel ? EXIT_DONE : labour_failure(labour, *error);
}

void anonymity_print(const AnonymizeReport *anonymity) {
    if (!anonymity)
        return;
    output_line("  Anonymized: %" PRId64 " of %" PRId64 " original byte%s remain%s%s",
                anonymity->remaining, anonymity->original_size,
                text_plural(anonymity->original_size), anonymity->remaining == 1 ? "s" : "",
                anonymity->remaining ? ":" : ".");
    FOR_EACH (const Remnant, remnant, anonymity->remnants)
        if (remnant_index < MAX_REMNANTS)
            output_line("    %s, from byte %" PRId64 ": \"%s\"", remnant->input,
                        remnant->offset + 1, remnant->text);
    if (anonymity->remnants->len > MAX_REMNANTS)
        output_line("    ... and in %u more places; `afid export --anonymize --json` lists all",
                    anonymity->remnants->len - MAX_REMNANTS);
    if (anonymity->names->len > 0)
        preview_list("Names of files and folders that remain", anonymity->names);
    FOR_EACH (const char, path, anonymity->blanked)
        output_line("  A copy of the input is blanked in %s.", path);
}

json_t *anonymity_to_json(const AnonymizeReport *anonymity) {
    if (!anonymity)
        return json_null();
    json_t *remnants = json_array();
    FOR_EACH (const Remnant, remnant, anonymity->remnants)
        json_array_append_new(remnants, json_pack("{sosIsIso}", "input", shown_text(remnant->input),
                                                  "offset", (json_int_t)remnant->offset, "size",
                                                  (json_int_t)remnant->size, "text",
                                                  shown_text(remnant->text)));
    return json_pack("{sIsIsIsososo}", "original_bytes", (json_int_t)anonymity->original_size,
                     "size", (json_int_t)anonymity->size, "remaining_bytes",
                     (json_int_t)anonymity->remaining, "remaining", remnants, "names",
                     shown_words(anonymity->names), "blanked", shown_words(anonymity->blanked));
}
