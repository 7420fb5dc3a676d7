/* Bundles in scratch folders. Such a folder can also be given a store that has the bundle's fault,
 * so that `afid show` and `afid patch` read it like any other. */
#include "share/check/checker.h"

#include "monitor/home/home.h"
#include "store/blobs.h"
#include "store/store.h"

/* Takes `path`, and removes that folder if `bundle` is NULL. */
static TempBundle *temp_bundle_of(Bundle *bundle, char *path) {
    if (bundle)
        mkdirat(bundle->folder, HOME_SCRATCH, 0700);
    else
        tree_remove(AT_FDCWD, path);
    g_free(path);
    return bundle;
}

TempBundle *temp_bundle_new(const char *home_path, GError **error) {
    char *path = replay_new_folder(home_path);
    return temp_bundle_of(bundle_new(path, error), path);
}

TempBundle *temp_bundle_open(const char *home_path, const char *file, GError **error) {
    g_auto(Fd) fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot read %s", file);
    char *path = replay_new_folder(home_path);
    TempBundle *bundle = temp_bundle_of(bundle_unpack(fd, path, BUNDLE_MAX_UNPACKED, error), path);
    g_prefix_error(error, "%s: ", file);
    return bundle;
}

void temp_bundle_free(TempBundle *bundle) {
    tree_remove(AT_FDCWD, bundle->path);
    bundle_free(bundle);
}

typedef struct {
    Store *store;
    const Manifest *manifest;
    Fault *fault;
    Triple triple;
    GError **error;
} StoreFiller;

static void add_build(StoreFiller *filler, const TimelineEntry *entry) {
    g_autoptr(BuildRow) build = build_row_new();
    build->project = BUNDLE_PROJECT;
    build->revision = g_strdup(entry->revision);
    build->time = entry->time;
    build->ok = build->wrapped = true;
    store_save_build(filler->store, build, filler->error);
    g_autoptr(Verdict) verdict = verdict_new();
    verdict->case_id = filler->triple.case_id;
    verdict->build = build->id;
    verdict->result = entry->result;
    store_save_verdict(filler->store, verdict, filler->error);
    if (!filler->fault->found_build) {
        filler->fault->found_build = build->id;
        filler->fault->first_seen = entry->time;
    }
    if (strcmp(entry->revision, filler->manifest->buggy) == 0) {
        filler->triple.buggy = build->id;
        filler->fault->last_seen = entry->time;
    }
    if (strcmp(entry->revision, filler->manifest->fixed) == 0)
        filler->triple.fixed = build->id;
}

static void add_builds(StoreFiller *filler) {
    const Manifest *manifest = filler->manifest;
    FOR_EACH (const TimelineEntry, entry, manifest->timeline)
        if (entry->revision)
            add_build(filler, entry);
    if (!filler->triple.buggy)
        add_build(filler, &(TimelineEntry){0, RESULT_FAIL, manifest->buggy});
    if (!filler->triple.fixed)
        add_build(filler, &(TimelineEntry){0, RESULT_PASS, manifest->fixed});
}

static void add_cases(StoreFiller *filler, const Suite *suite) {
    FOR_EACH (const BundleCase, bundle_case, suite->cases) {
        g_autoptr(CaseRow) row = case_row_new();
        row->fault = filler->fault->id;
        row->project = BUNDLE_PROJECT;
        row->status = CASE_CONFIRMED;
        row->body = record_copy(&case_schema, bundle_case->test_case);
        store_save_case(filler->store, row, filler->error);
        filler->triple.case_id = filler->triple.case_id ? filler->triple.case_id : row->id;
    }
}

static void add_proof(const StoreFiller *filler, const TempBundle *bundle) {
    g_autoptr(Proof) proof = proof_new();
    g_autoptr(GBytes) patch = bundle_member(bundle, BUNDLE_FIX);
    proof->case_id = filler->triple.case_id;
    proof->buggy = filler->triple.buggy;
    proof->fixed = filler->triple.fixed;
    proof->isolation = isolation_new();
    proof->isolation->patch = patch ? blobs_put(bundle->folder, patch, filler->error) : NULL;
    proof->isolation->hunks = filler->manifest->hunks;
    proof->isolation->kept = filler->manifest->kept;
    proof->isolation->complete = true;
    proof->status = filler->manifest->accepted ? PROOF_ACCEPTED : PROOF_VERIFIED;
    proof->evidence = g_strdup(filler->manifest->evidence);
    store_save_proof(filler->store, proof, filler->error);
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

bool temp_bundle_add_store(const TempBundle *bundle, const Fault *mined, GError **error) {
    g_autoptr(Store) store = store_open(bundle->path, STORE_WRITE, error);
    if (!store)
        return false;
    g_autoptr(Fault) fault = fault_of(bundle);
    StoreFiller filler = {
        store, bundle->manifest, fault, {.resolution = bundle->manifest->resolution}, error};
    store_begin(store, error);
    store_save_project(
        store, &(Project){.id = BUNDLE_PROJECT, .root = bundle->manifest->folder, .faults = 1},
        error);
    store_save_fault(store, fault, error);
    add_cases(&filler, bundle->suite);
    add_builds(&filler);
    add_proof(&filler, bundle);
    if (mined) {
        fault->number = mined->number;
        fault->state = mined->state;
        fault->first_seen = fault->last_seen = mined->last_seen;
        fault->fixed_commit = record_copy(&fixed_commit_schema, mined->fixed_commit);
        fault->mined = record_copy(&mined_schema, mined->mined);
        strings_add_all(fault->notes, mined->notes);
    }
    fault->failure_build = fault->failing_build = filler.triple.buggy;
    g_ptr_array_add(fault->triples, record_copy(&triple_schema, &filler.triple));
    store_save_fault(store, fault, error);
    return store_commit(store, error);
}
