/* A fault as `show --json` prints it. */
#include "cli.h"

static int weight(const Verdict *verdict) {
    static const int weights[] = {[RESULT_FAIL] = 5,
                                  [RESULT_CHANGED] = 4,
                                  [RESULT_TIMEOUT] = 3,
                                  [RESULT_PASS] = 2,
                                  [RESULT_INCONCLUSIVE] = 1};
    return verdict->stale ? 0 : weights[verdict->result];
}

GPtrArray *fault_timeline(const Context *context, const Fault *fault) {
    GPtrArray *verdicts =
        store_fault_verdicts(context->store, fault->id, store_pending(context->store));
    for (guint i = verdicts->len; i-- > 1;) {
        const Verdict *later = verdicts->pdata[i];
        const Verdict *earlier = verdicts->pdata[i - 1];
        if (later->build == earlier->build)
            g_ptr_array_remove_index(verdicts, weight(later) > weight(earlier) ? i - 1 : i);
    }
    return verdicts;
}

json_t *fault_to_detailed_json(const Context *context, const Fault *fault) {
    json_t *frames = json_array();
    json_t *stack = json_array();
    FOR_EACH (const Frame, frame, fault->failure->frames) {
        json_t *value = json_pack("{sososo}", "function", shown_text(frame->function), "file",
                                  shown_text(frame->file), "line",
                                  frame->line ? json_integer(frame->line) : json_null());
        if (frame->own)
            json_array_append(frames, value);
        json_array_append_new(stack, value);
    }
    json_t *cases = json_array();
    g_autoptr(GPtrArray) rows =
        store_cases(context->store, fault->id, store_pending(context->store));
    FOR_EACH (const CaseRow, row, rows)
        json_array_append_new(cases, case_to_json(context, row));
    json_t *verdicts = json_array();
    json_t *stale = json_array();
    g_autoptr(GPtrArray) timeline = fault_timeline(context, fault);
    FOR_EACH (const Verdict, verdict, timeline)
        json_array_append_new(
            verdict->stale ? stale : verdicts,
            json_pack("{sososo}", "revision", listing_of_revision(context->store, verdict->build),
                      "result", shown_text(verdict->stale ? NULL : result_names[verdict->result]),
                      "detail", shown_text(verdict->detail)));
    json_t *object = listing_of(context->store, fault);
    json_object_update_new(object, json_pack("{sosososososo}", "frames", frames, "stack", stack,
                                             "stderr", shown_text(fault->failure->errors), "cases",
                                             cases, "verdicts", verdicts, "stale", stale));
    json_t *shown = json_array();
    g_autoptr(GPtrArray) uploads = fault_uploads(context, fault);
    FOR_EACH (const Upload, upload, uploads)
        json_array_append_new(shown, upload_to_json(upload));
    json_object_set_new(object, "uploads", shown);
    return object;
}
