#include "reducer.h"

#include <inttypes.h>

static Trial *open_pin(const void *source, const Case *run) {
    const Pin *pin = source;
    const Dossier *dossier = pin->dossier;
    CaseRow like = *pin->row;
    like.body = (Case *)run;
    int64_t build = pin->verdict->build;
    Trial *trial = trial_new_in(dossier->court, record_copy(&project_schema, dossier->project),
                                record_copy(&case_row_schema, &like), build);
    g_hash_table_unref(trial->request.code);
    trial->request.code = trial_code_as_of(trial, build, pin->verdict->code);
    trial->request.is_later = build > pin->row->found_build;
    if (pin->workshop)
        workshop_offer(pin->workshop, &trial->request);
    return trial;
}

bool pinned_set(Pinned *pins, const Dossier *dossier, const CaseRow *row, Reducer *reducer,
                GError **error) {
    Store *store = dossier->court->store;
    pins->buggy =
        (Pin){dossier, row, store_verdict_on(store, row->id, dossier->triple.buggy), NULL};
    if (dossier_has_fix(dossier))
        pins->fixed =
            (Pin){dossier, row, store_verdict_on(store, row->id, dossier->triple.fixed), NULL};
    reducer->stands[0] = (Stand){open_pin, &pins->buggy, dossier->buggy};
    if (pins->fixed.verdict)
        reducer->stands[1] = (Stand){open_pin, &pins->fixed, dossier->fixed};
    reducer->allowance = dossier->allowance;
    reducer->signature = dossier->fault->signature;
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
