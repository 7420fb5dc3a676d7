#include "dossier.h"

#include "inquiry.h"

static void take_fix(Dossier *dossier, Inquiry *inquiry, const Triple *triple) {
    g_auto(Claim) claim = {0};
    if (!claim_open(&claim, inquiry, triple))
        return;
    dossier->triple = *triple;
    dossier->proof = store_proof(inquiry->court.store, triple);
    dossier->way = dossier->proof && dossier->proof->by_command ? WAY_COMMAND : WAY_CALLS;
    dossier->recipes = claim_recipes(&claim, dossier->way);
    dossier->tests = inquiry_tests(inquiry, claim.code);
}

static void take_failure(Dossier *dossier, Inquiry *inquiry) {
    Store *store = inquiry->court.store;
    int64_t build = inquiry->build = inquiry->fault->failing_build;
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) rows = store_cases(store, inquiry->fault->id);
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(Verdict) verdict = store_verdict_on(store, row->id, build);
        if (!verdict || verdict->result != RESULT_FAIL || verdict->stale)
            continue;
        g_array_append_vals(code, verdict->code->data, verdict->code->len);
        g_ptr_array_add(inquiry->cases, record_copy(&case_row_schema, row));
    }
    if (inquiry->cases->len == 0) {
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "it has never failed in the sandbox");
        return;
    }
    dossier->triple = (Triple){.buggy = build, .fixed = build};
    dossier->recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_ptr_array_add(dossier->recipes, inquiry_recipe(inquiry, code));
    dossier->tests = inquiry_tests(inquiry, code);
}

static void prefer_minimized(const Dossier *dossier, Inquiry *inquiry) {
    FOR_EACH (const CaseRow, row, inquiry->cases) {
        g_autoptr(Verdict) verdict =
            row->origin ? store_verdict_on(inquiry->court.store, row->id, dossier->triple.buggy)
                        : NULL;
        if (verdict && verdict->result == RESULT_FAIL) {
            g_ptr_array_insert(inquiry->cases, 0,
                               g_ptr_array_steal_index(inquiry->cases, row_index));
            return;
        }
    }
}

Dossier *dossier_new(Inquiry *inquiry, DossierKind kind, GError **error) {
    g_autoptr(Dossier) dossier = g_new0(Dossier, 1);
    *dossier = (Dossier){.court = &inquiry->court,
                         .site = &inquiry->site,
                         .allowance = inquiry->allowance,
                         .project = inquiry->project,
                         .fault = inquiry->fault,
                         .cases = inquiry->cases};
    const Triple *triple = fault_triple(inquiry->fault);
    if (triple && resolution_is_fix(triple->resolution) &&
        (kind == DOSSIER_OF_FIX || inquiry->fault->failing_build < triple->fixed))
        take_fix(dossier, inquiry, triple);
    else
        take_failure(dossier, inquiry);
    prefer_minimized(dossier, inquiry);
    dossier->buggy = inquiry_tree(inquiry, dossier->triple.buggy);
    dossier->fixed = inquiry_tree(inquiry, dossier->triple.fixed);
    if (!inquiry_has_stopped(inquiry))
        return g_steal_pointer(&dossier);
    error_set(error, AFID_ERROR_FAILED, 0, "%s", inquiry->error->message);
    return NULL;
}

void dossier_free(Dossier *dossier) {
    proof_free(dossier->proof);
    g_clear_pointer(&dossier->buggy, g_hash_table_unref);
    g_clear_pointer(&dossier->fixed, g_hash_table_unref);
    g_clear_pointer(&dossier->recipes, g_ptr_array_unref);
    g_clear_pointer(&dossier->tests, g_hash_table_unref);
    g_free(dossier);
}
