#include "share/check/lab.h"

#include "store/blobs.h"

typedef struct {
    Store *store;
    const Manifest *manifest;
    Fault *fault;
    Triple triple;
} Shelf;

static void add_build(Shelf *shelf, const TimelineEntry *moment) {
    g_autoptr(BuildRow) build = build_row_new();
    build->project = BUNDLE_PROJECT;
    build->revision = g_strdup(moment->revision);
    build->time = moment->time;
    build->ok = build->wrapped = true;
    store_save_build(shelf->store, build, store_pending(shelf->store));
    g_autoptr(Verdict) verdict = verdict_new();
    verdict->case_id = shelf->triple.case_id;
    verdict->build = build->id;
    verdict->result = moment->result;
    store_save_verdict(shelf->store, verdict, store_pending(shelf->store));
    if (!shelf->fault->found_build) {
        shelf->fault->found_build = build->id;
        shelf->fault->first_seen = moment->time;
    }
    if (strcmp(moment->revision, shelf->manifest->buggy) == 0) {
        shelf->triple.buggy = build->id;
        shelf->fault->last_seen = moment->time;
    }
    if (strcmp(moment->revision, shelf->manifest->fixed) == 0)
        shelf->triple.fixed = build->id;
}

static void add_builds(Shelf *shelf) {
    const Manifest *manifest = shelf->manifest;
    FOR_EACH (const TimelineEntry, moment, manifest->timeline)
        if (moment->revision)
            add_build(shelf, moment);
    if (!shelf->triple.buggy)
        add_build(shelf, &(TimelineEntry){0, RESULT_FAIL, manifest->buggy});
    if (!shelf->triple.fixed)
        add_build(shelf, &(TimelineEntry){0, RESULT_PASS, manifest->fixed});
}

static void add_cases(Shelf *shelf, const Suite *suite) {
    FOR_EACH (const BundleCase, bundle_case, suite->cases) {
        g_autoptr(CaseRow) row = case_row_new();
        row->fault = shelf->fault->id;
        row->project = BUNDLE_PROJECT;
        row->status = CASE_CONFIRMED;
        row->body = record_copy(&case_schema, bundle_case->test_case);
        store_save_case(shelf->store, row, store_pending(shelf->store));
        shelf->triple.case_id = shelf->triple.case_id ? shelf->triple.case_id : row->id;
    }
}

static void add_proof(const Shelf *shelf, const Crate *crate, GError **error) {
    g_autoptr(Proof) proof = proof_new();
    g_autoptr(GBytes) patch = bundle_member(crate, BUNDLE_FIX);
    proof->case_id = shelf->triple.case_id;
    proof->buggy = shelf->triple.buggy;
    proof->fixed = shelf->triple.fixed;
    proof->isolation = isolation_new();
    *proof->isolation = (Isolation){.patch = patch ? blobs_put(crate->folder, patch, error) : NULL,
                                    .hunks = shelf->manifest->hunks,
                                    .kept = shelf->manifest->kept,
                                    .complete = true};
    store_save_proof(shelf->store, proof, store_pending(shelf->store));
}

static Fault *fault_of(const Bundle *bundle) {
    const Manifest *manifest = bundle->manifest;
    Fault *fault = fault_new();
    fault->project = BUNDLE_PROJECT;
    fault->number = fault->occurrences = 1;
    fault->state = STATE_FIXED;
    fault->signature = g_strdup(manifest->signature);
    fault->failure = record_copy(&failure_schema, manifest->failure);
    fault->steadiness = record_copy(&steadiness_schema, manifest->steadiness);
    fault->program =
        g_strdup(case_program(((BundleCase *)bundle->suite->cases->pdata[0])->test_case));
    strings_add_all(fault->notes, manifest->notes);
    return fault;
}

bool crate_shelve(const Crate *crate, GError **error) {
    g_autoptr(Store) store = store_open(crate->path, STORE_WRITE, error);
    if (!store)
        return false;
    g_autoptr(Fault) fault = fault_of(crate);
    Shelf shelf = {store, crate->manifest, fault, {.resolution = crate->manifest->resolution}};
    store_begin(store, store_pending(store));
    store_save_project(
        store, &(Project){.id = BUNDLE_PROJECT, .root = crate->manifest->folder, .faults = 1},
        store_pending(store));
    store_save_fault(store, fault, store_pending(store));
    add_cases(&shelf, crate->suite);
    add_builds(&shelf);
    add_proof(&shelf, crate, error);
    fault->failure_build = fault->failing_build = shelf.triple.buggy;
    g_ptr_array_add(fault->triples, record_copy(&triple_schema, &shelf.triple));
    store_save_fault(store, fault, store_pending(store));
    return store_commit(store, error);
}
