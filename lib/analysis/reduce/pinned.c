#include "analysis/reduce/reducer.h"

#include <inttypes.h>

static Trial *open_pin(const void *source, const Case *run) {
    const Pin *pin = source;
    const RebuildPlan *plan = pin->plan;
    CaseRow like = *pin->row;
    like.body = (Case *)run;
    int64_t build = pin->verdict->build;
    Trial *trial = trial_new_in(plan->storage, record_copy(&project_schema, plan->project),
                                record_copy(&case_row_schema, &like), build);
    g_hash_table_unref(trial->request.code);
    trial->request.code = trial_code_as_of(trial, build, pin->verdict->code);
    trial->request.is_later = build > pin->row->found_build;
    if (pin->builder)
        builder_offer(pin->builder, &trial->request);
    return trial;
}

bool pinned_set(Pinned *pins, const RebuildPlan *plan, const CaseRow *row, Reducer *reducer,
                GError **error) {
    Store *store = plan->storage->store;
    pins->buggy =
        (Pin){plan, row, store_verdict_on(store, row->id, plan->triple.buggy, store_pending(store)),
              NULL};
    if (rebuild_plan_has_fix(plan))
        pins->fixed =
            (Pin){plan, row,
                  store_verdict_on(store, row->id, plan->triple.fixed, store_pending(store)), NULL};
    reducer->stands[0] = (Stand){open_pin, &pins->buggy, plan->buggy};
    if (pins->fixed.verdict)
        reducer->stands[1] = (Stand){open_pin, &pins->fixed, plan->fixed};
    reducer->budget = plan->budget;
    reducer->signature = plan->fault->signature;
    return pins->buggy.verdict || FAIL(error, "its case was not replayed on the buggy revision");
}

void pinned_clear(Pinned *pins) {
    verdict_free(pins->buggy.verdict);
    verdict_free(pins->fixed.verdict);
}

bool fault_is_steady(const Fault *fault, GError **error) {
    const Steadiness *steadiness = fault->steadiness;
    if (steadiness_is_flaky(steadiness))
        return FAIL(error,
                    "it is flaky: it failed in %" PRId64 " of %" PRId64
                    " replays%s, so a pass tells nothing",
                    steadiness->failures, steadiness->runs,
                    steadiness->schedule ? " with its threads disturbed" : "");
    return steadiness || FAIL(error, "it is unreproduced: %s",
                              fault->reason ? fault->reason : "no replay has confirmed it");
}
