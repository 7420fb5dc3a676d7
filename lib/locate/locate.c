#include "locate.h"

#include "evidence.h"
#include "hunks.h"

enum {
    MAX_BLAMING_S = 120
};

DEFINE_RECORD(Location, location, FIELD_OF(Location, ranking, RECORD, &ranking_schema),
              FIELD(Location, obstacle, TEXT), FIELD(Location, shortfall, TEXT),
              FIELD(Location, knows_changes, FLAG));

static GHashTable *spectra_new(void) {
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static void evidence_clear(Evidence *evidence) {
    failure_free(evidence->failure);
    g_clear_pointer(&evidence->hunks, g_ptr_array_unref);
    g_clear_pointer(&evidence->atlas, atlas_free);
    g_hash_table_unref(evidence->failing);
    g_hash_table_unref(evidence->passing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Evidence, evidence_clear)

/* The parts of a whole input make better passing runs than those of a minimized one. */
static const CaseRow *whole_case(const Dossier *dossier) {
    FOR_EACH (const CaseRow, row, dossier->cases) {
        g_autoptr(Verdict) verdict =
            store_verdict_on(dossier->court->store, row->id, dossier->triple.buggy);
        if (!row->origin && verdict && verdict->result == RESULT_FAIL)
            return row;
    }
    return dossier->cases->pdata[0];
}

/* Only in what the failing code was made from. */
static void find_changes(Evidence *evidence, const Inquiry *inquiry, const Verdict *failure) {
    const Dossier *dossier = evidence->dossier;
    g_autoptr(Allowance) share =
        allowance_share(dossier->allowance, 2, MAX_BLAMING_S * NS_PER_S, NULL);
    g_autoptr(Tree) passing = share ? prove_last_passing(inquiry, share) : NULL;
    g_autoptr(Recipe) recipe =
        recipe_new(dossier->court->store, dossier->project->root, failure->code);
    g_autoptr(Tree) before = tree_copy(dossier->buggy);
    if (!passing)
        return;
    FOR_EACH_ENTRY (path, void, value, recipe->sources)
        tree_take(before, passing, path);
    evidence->hunks = hunks_between(dossier->site->history, before, dossier->buggy, NULL);
}

Location *locate_fault(Inquiry *inquiry, GError **error) {
    g_autoptr(Dossier) dossier = dossier_new(inquiry, DOSSIER_OF_PRESENT, error);
    const CaseRow *row = dossier ? whole_case(dossier) : NULL;
    g_auto(Pinned) pins = {0};
    g_auto(Reducer) reducer = {0};
    if (!row || !pinned_set(&pins, dossier, row, &reducer, error))
        return NULL;
    reducer.stands[1] = (Stand){0};
    if (!reducer_start(&reducer, variant_new(row->body, dossier->court->home), error))
        return NULL;
    g_auto(Evidence) evidence = {dossier, record_copy(&failure_schema, reducer.best->run->failure),
                                 .failing = spectra_new(), .passing = spectra_new()};
    g_autoptr(Location) location = location_new();
    location->obstacle = evidence_gather(&evidence, &pins.buggy, reducer.stands[0], error);
    if (*error)
        return NULL;
    find_changes(&evidence, inquiry, pins.buggy.verdict);
    g_autoptr(GError) stop = NULL;
    if (!allowance_remains(dossier->allowance, &stop))
        location->shortfall = g_strdup(stop->message);
    g_autoptr(BuildRow) build = store_build(dossier->court->store, dossier->triple.buggy);
    location->knows_changes = evidence.hunks != NULL;
    location->ranking = evidence_rank(&evidence);
    location->ranking->revision = g_strdup(build->revision);
    return g_steal_pointer(&location);
}
