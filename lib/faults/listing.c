#include "faults/listing.h"

#include "util/shown.h"

json_t *listing_of_revision(Store *store, int64_t build) {
    g_autoptr(BuildRow) row = store_build(store, build, store_pending(store));
    return shown_text(row ? row->revision : NULL);
}

Proof *listing_proof(Store *store, const Fault *fault) {
    const Triple *triple = fault_triple(fault);
    return triple && resolution_is_fix(triple->resolution)
               ? store_proof(store, triple, store_pending(store))
               : NULL;
}

GPtrArray *listing_siblings(Store *store, const Fault *fault) {
    const Triple *own = fault_triple(fault);
    if (!own || !resolution_is_fix(own->resolution))
        return g_ptr_array_new();
    GPtrArray *faults =
        store_faults_fixed_by(store, own->fixed, LISTING_MAX_SIBLINGS + 1, store_pending(store));
    guint index = 0;
    while (index + 1 < faults->len && ((const Fault *)faults->pdata[index])->id != fault->id)
        index++;
    if (faults->len > 0)
        g_ptr_array_remove_index(faults, index);
    return faults;
}

static json_t *verified_json(const Proof *proof) {
    return proof ? json_boolean(proof->status == PROOF_VERIFIED) : json_null();
}

json_t *listing_of_isolation(const Isolation *isolation) {
    return isolation ? json_pack("{sIsIsIsb}", "hunks", (json_int_t)isolation->hunks, "kept",
                                 (json_int_t)isolation->kept, "rebuilds",
                                 (json_int_t)isolation->rebuilds, "complete", isolation->complete)
                     : json_null();
}

static json_t *triples_json(Store *store, const Fault *fault) {
    json_t *triples = json_array();
    FOR_EACH (const Triple, triple, fault->triples) {
        g_autoptr(Proof) proof = store_proof(store, triple, store_pending(store));
        if (resolution_is_fix(triple->resolution))
            json_array_append_new(
                triples,
                json_pack("{sosossso}", "buggy_revision", listing_of_revision(store, triple->buggy),
                          "fixed_revision", listing_of_revision(store, triple->fixed), "resolution",
                          resolution_names[triple->resolution], "verified", verified_json(proof)));
    }
    return triples;
}

static json_t *fix_json(Store *store, const Fault *fault) {
    const Triple *newest = fault_triple(fault);
    g_autoptr(Proof) proof = listing_proof(store, fault);
    json_t *linked = json_array();
    g_autoptr(GPtrArray) siblings = listing_siblings(store, fault);
    FOR_EACH (const Fault, sibling, siblings)
        json_array_append_new(linked, json_integer(sibling->number));
    return json_pack("{so so so so so so so so}", "buggy_revision",
                     listing_of_revision(store, fault_buggy_build(fault)), "fixed_revision",
                     listing_of_revision(store, newest ? newest->fixed : 0), "resolution",
                     shown_text(fault->obsolete ? "obsolete"
                                : newest        ? resolution_names[newest->resolution]
                                                : NULL),
                     "verified", verified_json(proof), "reason",
                     shown_text(fault->reason || !proof ? fault->reason : proof->reason),
                     "isolation", listing_of_isolation(proof ? proof->isolation : NULL), "linked",
                     linked, "triples", triples_json(store, fault));
}

json_t *listing_of(Store *store, const Fault *fault) {
    json_t *object = json_pack(
        "{sI ss ss so sI so so so so so}", "id", (json_int_t)fault->number, "state",
        state_names[fault->state], "kind", failure_kind_names[fault->kind], "summary",
        shown_text(fault->summary), "occurrences", (json_int_t)fault->occurrences, "first_seen",
        shown_time(fault->first_seen), "last_seen", shown_time(fault->last_seen), "notes",
        shown_words(fault->notes), "introduced_revision", shown_text(fault->introduced),
        "found_revision", listing_of_revision(store, fault->found_build));
    json_object_update_new(object, fix_json(store, fault));
    json_object_set_new(object, "fixed_commit",
                        shown_text(fault->fixed_commit ? fault->fixed_commit->id : NULL));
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
