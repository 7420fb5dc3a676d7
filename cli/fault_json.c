/* A fault as `list --json` and `show --json` print it. */
#include "cli.h"

static json_t *verified_json(const Proof *proof) {
    return proof ? json_boolean(proof->status == PROOF_VERIFIED) : json_null();
}

json_t *isolation_to_json(const Isolation *isolation) {
    return isolation ? json_pack("{sIsIsIsb}", "hunks", (json_int_t)isolation->hunks, "kept",
                                 (json_int_t)isolation->kept, "rebuilds",
                                 (json_int_t)isolation->rebuilds, "complete", isolation->complete)
                     : json_null();
}

static json_t *triples_json(const Context *context, const Fault *fault) {
    json_t *triples = json_array();
    FOR_EACH (const Triple, triple, fault->triples) {
        g_autoptr(Proof) proof = store_proof(context->store, triple);
        if (resolution_is_fix(triple->resolution))
            json_array_append_new(
                triples,
                json_pack("{sosossso}", "buggy_revision", output_revision(context, triple->buggy),
                          "fixed_revision", output_revision(context, triple->fixed), "resolution",
                          resolution_names[triple->resolution], "verified", verified_json(proof)));
    }
    return triples;
}

static json_t *fix_json(const Context *context, const Fault *fault) {
    const Triple *newest = fault_triple(fault);
    g_autoptr(Proof) proof = fault_proof(context, fault);
    json_t *linked = json_array();
    g_autoptr(GPtrArray) siblings = fault_siblings(context, fault);
    FOR_EACH (const Fault, sibling, siblings)
        json_array_append_new(linked, json_integer(sibling->number));
    return json_pack("{so so so so so so so so}", "buggy_revision",
                     output_revision(context, fault_buggy_build(fault)), "fixed_revision",
                     output_revision(context, newest ? newest->fixed : 0), "resolution",
                     output_text(fault->obsolete ? "obsolete"
                                 : newest        ? resolution_names[newest->resolution]
                                                 : NULL),
                     "verified", verified_json(proof), "reason",
                     output_text(fault->reason || !proof ? fault->reason : proof->reason),
                     "isolation", isolation_to_json(proof ? proof->isolation : NULL), "linked",
                     linked, "triples", triples_json(context, fault));
}

json_t *fault_to_json(const Context *context, const Fault *fault) {
    json_t *object = json_pack(
        "{sI ss ss so sI so so so so so}", "id", (json_int_t)fault->number, "state",
        state_names[fault->state], "kind", failure_kind_names[fault->kind], "summary",
        output_text(fault->summary), "occurrences", (json_int_t)fault->occurrences, "first_seen",
        output_time(fault->first_seen), "last_seen", output_time(fault->last_seen), "notes",
        output_words(fault->notes), "introduced_revision", output_text(fault->introduced),
        "found_revision", output_revision(context, fault->found_build));
    json_object_update_new(object, fix_json(context, fault));
    const Steadiness *steadiness = fault->steadiness;
    json_object_set_new(object, "failure_rate",
                        steadiness && steadiness->runs
                            ? json_real((double)steadiness->failures / (double)steadiness->runs)
                            : json_null());
    json_object_set_new(
        object, "flakiness",
        steadiness_is_flaky(steadiness)
            ? json_pack("{sIsIsosi}", "runs", (json_int_t)steadiness->runs, "failures",
                        (json_int_t)steadiness->failures, "schedule",
                        steadiness->schedule ? json_integer(steadiness->schedule) : json_null(),
                        "streak", steadiness_streak(steadiness))
            : json_null());
    return object;
}

static int weight(const Verdict *verdict) {
    static const int weights[] = {[RESULT_FAIL] = 5,
                                  [RESULT_CHANGED] = 4,
                                  [RESULT_TIMEOUT] = 3,
                                  [RESULT_PASS] = 2,
                                  [RESULT_INCONCLUSIVE] = 1};
    return verdict->stale ? 0 : weights[verdict->result];
}

GPtrArray *fault_timeline(const Context *context, const Fault *fault) {
    GPtrArray *verdicts = store_fault_verdicts(context->store, fault->id);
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
        json_t *value = json_pack("{sososo}", "function", output_text(frame->function), "file",
                                  output_text(frame->file), "line",
                                  frame->line ? json_integer(frame->line) : json_null());
        if (frame->own)
            json_array_append(frames, value);
        json_array_append_new(stack, value);
    }
    json_t *cases = json_array();
    g_autoptr(GPtrArray) rows = store_cases(context->store, fault->id);
    FOR_EACH (const CaseRow, row, rows)
        json_array_append_new(cases, case_to_json(context, row->body));
    json_t *verdicts = json_array();
    json_t *stale = json_array();
    g_autoptr(GPtrArray) timeline = fault_timeline(context, fault);
    FOR_EACH (const Verdict, verdict, timeline)
        json_array_append_new(
            verdict->stale ? stale : verdicts,
            json_pack("{sososo}", "revision", output_revision(context, verdict->build), "result",
                      output_text(verdict->stale ? NULL : result_names[verdict->result]), "detail",
                      output_text(verdict->detail)));
    json_t *object = fault_to_json(context, fault);
    json_object_update_new(object, json_pack("{sosososososo}", "frames", frames, "stack", stack,
                                             "stderr", output_text(fault->failure->errors), "cases",
                                             cases, "verdicts", verdicts, "stale", stale));
    return object;
}
