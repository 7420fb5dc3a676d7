/* Reads one fault, with what the store has about it. */
#include "faults/faults.h"

#include "project/settings/settings.h"
#include "store/store_listing.h"

Fault *faults_find(const Faults *faults, const char *id, GError **error) {
    gint64 number = 0;
    if (id && !g_ascii_string_to_signed(id, 10, 1, G_MAXINT64, &number, NULL))
        return FAIL_WITH(NULL, error,
                         "\"%s\" is not a fault's ID, which is a number from `afid list`", id);
    Fault *fault = store_fault_numbered(faults->store, faults_project_id(faults), number, error);
    if (fault || *error)
        return fault;
    if (!faults->project)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "there are no faults here: this folder is in no project that afid has seen");
    else if (id)
        error_set(error, AFID_ERROR_FAILED, 0, "there is no fault %s; see `afid list`", id);
    else
        error_set(error, AFID_ERROR_FAILED, 0, "this project has no faults");
    return NULL;
}

Fault *faults_find_changed(const Faults *faults, int64_t fault, GError **error) {
    g_autoptr(Fault) found = store_fault(faults->store, fault, error);
    bool is_listed = found && found->number && found->project == faults_project_id(faults);
    return is_listed ? g_steal_pointer(&found) : NULL;
}

bool fault_require_cases(const Fault *fault, GError **error) {
    return !fault->mined ||
           FAIL(error,
                "fault %" PRId64 " was mined from a commit, and is kept only as a bundle; show, "
                "patch, checkout, verify, try, debug, export and push work on it",
                fault->number);
}

char *faults_name(const Faults *faults, const Fault *fault) {
    return faults->bundle ? g_strdup(faults->bundle) : g_strdup_printf("%" PRId64, fault->number);
}

Proof *faults_proof(const Faults *faults, const Fault *fault, GError **error) {
    const Triple *triple = fault_triple(fault);
    return triple && resolution_is_fix(triple->resolution)
               ? store_proof(faults->store, triple, error)
               : NULL;
}

BuildRow *faults_build_of_side(const Faults *faults, const Fault *fault, bool wants_fixed,
                               GError **error) {
    if (wants_fixed && !fault_triple(fault)) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " has no fix yet",
                  fault->number);
        return NULL;
    }
    int64_t id = wants_fixed ? fault_triple(fault)->fixed : fault_buggy_build(fault);
    BuildRow *build = store_build(faults->store, id ? id : fault->found_build, error);
    if (!build)
        error_set(error, AFID_ERROR_FAILED, 0, "its build is not in the store");
    return build;
}

static void build_verdict_free(gpointer data) {
    BuildVerdict *judged = data;
    build_row_free(judged->build);
    verdict_free(judged->verdict);
    g_free(judged);
}

/* A stale verdict says nothing about its build, so any other outweighs it. */
static int weight(const Verdict *verdict) {
    static const int weights[] = {[RESULT_FAIL] = 5,
                                  [RESULT_CHANGED] = 4,
                                  [RESULT_TIMEOUT] = 3,
                                  [RESULT_PASS] = 2,
                                  [RESULT_INCONCLUSIVE] = 1};
    return verdict->stale ? 0 : weights[verdict->result];
}

static GPtrArray *verdicts_by_build(Store *store, const Fault *fault, GError **error) {
    GPtrArray *by_build = g_ptr_array_new_with_free_func(build_verdict_free);
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(store, fault->id, error);
    BuildVerdict *last = NULL;
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (!last || last->verdict->build != verdict->build) {
            last = g_new0(BuildVerdict, 1);
            last->build = store_build(store, verdict->build, error);
            g_ptr_array_add(by_build, last);
        }
        if (!last->verdict || weight(verdict) > weight(last->verdict)) {
            verdict_free(last->verdict);
            last->verdict = record_copy(&verdict_schema, verdict);
        }
    }
    return by_build;
}

static GPtrArray *unfixed_cases(Store *store, const FaultDetails *details, GError **error) {
    GPtrArray *unfixed = g_ptr_array_new();
    const Fault *fault = details->fault;
    const Triple *triple = fault->state == STATE_FIXED ? fault_triple(fault) : NULL;
    FOR_EACH (CaseRow, row, details->cases) {
        g_autoptr(Verdict) verdict =
            triple && row->origin ? store_verdict_on(store, row->id, triple->fixed, error) : NULL;
        if (verdict && verdict->result == RESULT_FAIL)
            g_ptr_array_add(unfixed, row);
    }
    return unfixed;
}

static GPtrArray *passing_tests(Store *store, const FaultDetails *details, GError **error) {
    GPtrArray *passing = strings_new();
    const Triple *triple = fault_triple(details->fault);
    FOR_EACH (const CaseRow, row, details->cases) {
        if (!triple || row->id != triple->case_id || !row->suite)
            continue;
        g_autoptr(TestNames) before = store_test_names(store, row->suite, triple->buggy, error);
        g_autoptr(TestNames) after = store_test_names(store, row->suite, triple->fixed, error);
        if (*error)
            break;
        g_autoptr(GHashTable) passed = g_hash_table_new(g_str_hash, g_str_equal);
        FOR_EACH (char, name, before->passed)
            g_hash_table_add(passed, name);
        FOR_EACH (const char, name, after->passed)
            if (g_hash_table_contains(passed, name))
                g_ptr_array_add(passing, g_strdup(name));
    }
    return passing;
}

static GPtrArray *linked_faults(Store *store, const Fault *fault, GError **error) {
    const Triple *triple = fault_triple(fault);
    if (!triple || !resolution_is_fix(triple->resolution))
        return g_ptr_array_new();
    GPtrArray *fixed = store_faults_fixed_by(store, triple->fixed, FAULTS_MAX_LINKED + 1, error);
    if (fixed->len > 0)
        g_ptr_array_remove_index(fixed, linked_index_to_drop(fixed, fault->number));
    return fixed;
}

static bool overlap(const Proof *a, const Proof *b) {
    const GArray *ours = a && a->isolation ? a->isolation->marks : NULL;
    const GArray *theirs = b && b->isolation ? b->isolation->marks : NULL;
    for (guint i = 0; ours && theirs && i < ours->len; i++)
        for (guint k = 0; k < theirs->len; k++)
            if (g_array_index(ours, int64_t, i) == g_array_index(theirs, int64_t, k))
                return true;
    return false;
}

static GPtrArray *fixed_by_same_edit(const Faults *faults, const FaultDetails *details,
                                     GError **error) {
    GPtrArray *same = g_ptr_array_new();
    FOR_EACH (Fault, linked, details->linked) {
        g_autoptr(Fault) other = store_fault(faults->store, linked->id, error);
        g_autoptr(Proof) proof = other ? faults_proof(faults, other, error) : NULL;
        if (overlap(details->proof, proof))
            g_ptr_array_add(same, linked);
    }
    return same;
}

static GPtrArray *visible_uploads(const Faults *faults, const Fault *fault, GError **error) {
    GPtrArray *uploads = store_uploads(faults->store, fault->id, error);
    g_autoptr(Settings) settings = uploads->len ? settings_load(faults->project->root) : NULL;
    for (guint i = uploads->len; i-- > 0;) {
        Upload *upload = uploads->pdata[i];
        if (upload->state == UPLOAD_WAITING)
            upload->due = store_upload_time(faults->store, upload, settings->upload_delay, error);
        if (upload->state < UPLOAD_SENT && !settings->uploads)
            g_ptr_array_remove_index(uploads, i);
    }
    return uploads;
}

FaultDetails *faults_get(const Faults *faults, const char *id, GError **error) {
    Fault *fault = faults_find(faults, id, error);
    if (!fault)
        return NULL;
    Store *store = faults->store;
    const Triple *triple = fault_triple(fault);
    g_autoptr(FaultDetails) details = g_new0(FaultDetails, 1);
    details->fault = fault;
    details->name = faults_name(faults, fault);
    details->is_unreproduced =
        fault->signature && g_str_has_prefix(fault->signature, SIGNATURE_UNREPRODUCED);
    details->failure_revision = store_revision(store, fault->failure_build, error);
    details->cases = store_cases(store, fault->id, error);
    details->unfixed = unfixed_cases(store, details, error);
    details->verdicts = verdicts_by_build(store, fault, error);
    details->buggy_revision = triple ? store_revision(store, triple->buggy, error) : NULL;
    details->fixed_revision = triple ? store_revision(store, triple->fixed, error) : NULL;
    details->proof = faults_proof(faults, fault, error);
    details->passing_tests = passing_tests(store, details, error);
    details->linked = linked_faults(store, fault, error);
    details->same_edit = fixed_by_same_edit(faults, details, error);
    details->uploads = visible_uploads(faults, fault, error);
    return *error ? NULL : g_steal_pointer(&details);
}

void fault_details_free(FaultDetails *details) {
    fault_free(details->fault);
    g_free(details->name);
    g_free(details->failure_revision);
    g_ptr_array_unref(details->cases);
    g_ptr_array_unref(details->unfixed);
    g_ptr_array_unref(details->verdicts);
    g_free(details->buggy_revision);
    g_free(details->fixed_revision);
    proof_free(details->proof);
    g_ptr_array_unref(details->passing_tests);
    g_ptr_array_unref(details->linked);
    g_ptr_array_unref(details->same_edit);
    g_ptr_array_unref(details->uploads);
    g_free(details);
}
