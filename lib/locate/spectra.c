/* Runs the failing cases, and passing runs like them, on code that counts its basic blocks. */
#include "evidence.h"

enum {
    MAX_OTHER_FAULTS = 16,
    MAX_SHRINKING = 400, /* replays */
    MAX_MUTATING = 200,
    MAX_NEAR_MISSES_S = 30,
};

static void observe(const ReplayOutcome *outcome, Fate fate, void *context) {
    const Evidence *evidence = context;
    if (fate != FATE_OTHER)
        g_hash_table_add(fate == FATE_SAME ? evidence->failing : evidence->passing,
                         atlas_spectrum(evidence->atlas, outcome));
}

static Atlas *map_code(const Dossier *dossier, Stand stand, const Case *run) {
    Atlas *atlas = atlas_new(dossier->project->root, dossier->buggy);
    g_autoptr(Trial) trial = stand.open(stand.source, run);
    g_autoptr(GPtrArray) paths = table_sorted_keys(trial->request.code);
    FOR_EACH (const char, path, paths) {
        const Code *code = g_hash_table_lookup(trial->request.code, path);
        g_auto(Fd) fd = code->kind == CODE_BINARY && code->content && workshop_made(code)
                            ? replay_open_content(&trial->request, code->content, NULL)
                            : -1;
        if (fd >= 0)
            atlas_add_module(atlas, fd);
    }
    return atlas;
}

static void show_cases(Reducer *reducer, const Pin *pin, int64_t fault) {
    g_autoptr(GPtrArray) rows = store_cases(pin->dossier->court->store, fault);
    FOR_EACH (const CaseRow, row, rows)
        if (row->status == CASE_CONFIRMED && row->id != pin->row->id &&
            strcmp(case_program(row->body), case_program(pin->row->body)) == 0)
            reducer_show(reducer, row->body);
}

static void show_known_runs(Reducer *reducer, const Pin *pin) {
    const Dossier *dossier = pin->dossier;
    show_cases(reducer, pin, dossier->fault->id);
    g_autoptr(GPtrArray) faults = store_faults(dossier->court->store, dossier->project->id);
    FOR_EACH (const Fault, fault, faults)
        if (fault_index + MAX_OTHER_FAULTS >= faults->len && fault->id != dossier->fault->id)
            show_cases(reducer, pin, fault->id);
    g_autoptr(GPtrArray) passes = recall_passes(dossier->court->home, pin->row->body);
    FOR_EACH (const Case, run, passes)
        reducer_show(reducer, run);
}

/* No fix is asked, so a fault is ranked the same before and after it has one. */
static void show_near_misses(Reducer *reducer, GError **error) {
    const Allowance *whole = reducer->allowance;
    g_autoptr(Allowance) share = allowance_share(whole, 2, MAX_NEAR_MISSES_S * NS_PER_S, error);
    if (!share)
        return;
    reducer->allowance = share;
    reducer->max_replays = reducer->replays + MAX_SHRINKING;
    reducer_shrink(reducer, NULL);
    g_clear_error(&reducer->error);
    reducer->max_replays = reducer->replays + MAX_MUTATING;
    g_autoptr(GPtrArray) names = strings_new();
    g_ptr_array_unref(reducer_neutralize(reducer, reducer->best, names));
    reducer->allowance = whole;
}

/* What a failing run went through beyond another, the failure does without. */
static void drop_roundabout_failures(const Evidence *evidence) {
    g_autoptr(GList) spectra = g_hash_table_get_keys(evidence->failing);
    g_autoptr(GPtrArray) roundabout = g_ptr_array_new();
    for (const GList *one = spectra; one; one = one->next) {
        const GList *other = spectra;
        while (other && !atlas_goes_beyond(evidence->atlas, one->data, other->data))
            other = other->next;
        if (other)
            g_ptr_array_add(roundabout, one->data);
    }
    FOR_EACH (GBytes, spectrum, roundabout)
        g_hash_table_remove(evidence->failing, spectrum);
}

static char *gather_in(Evidence *evidence, const Pin *pin, Stand stand, GError **error) {
    const Dossier *dossier = evidence->dossier;
    g_clear_pointer(&evidence->atlas, atlas_free);
    evidence->atlas = map_code(dossier, stand, pin->row->body);
    if (evidence->atlas->places->len == 0)
        return g_strdup("its code has no lines of the project's C or C++ sources");
    g_auto(Reducer) reducer = {
        {stand}, dossier->allowance, .observe = observe, .context = evidence};
    g_autoptr(GError) refusal = NULL;
    if (!reducer_start(&reducer, variant_new(pin->row->body, dossier->court->home), &refusal))
        return g_strconcat("rebuilt with coverage, ", refusal->message, NULL);
    failure_free(evidence->failure);
    evidence->failure = record_copy(&failure_schema, reducer.best->run->failure);
    show_known_runs(&reducer, pin);
    show_near_misses(&reducer, error);
    drop_roundabout_failures(evidence);
    return NULL;
}

/* Undefined behaviour may show only as the code was optimised. */
char *evidence_gather(Evidence *evidence, const Pin *pin, Stand stand, GError **error) {
    const Dossier *dossier = evidence->dossier;
    g_autoptr(Recipe) recipe =
        recipe_new(dossier->court->store, dossier->project->root, pin->verdict->code);
    if (!workshop_can_cover(recipe))
        return g_strdup(recipe->obstacle ? recipe->obstacle : "coverage is for C and C++ only");
    char *obstacle = NULL;
    for (Way way = WAY_COVERED; way <= WAY_COVERED_AS_BUILT && !*error; way++) {
        allowance_report(dossier->allowance, "rebuilding with coverage");
        g_autoptr(Workshop) workshop = workshop_new(dossier->site, recipe_ref(recipe), way);
        Pin covered = *pin;
        covered.workshop = workshop;
        stand.source = &covered;
        g_autofree char *complaint = NULL;
        string_replace(&obstacle,
                       workshop_build(workshop, dossier->buggy, &complaint, error)
                           ? gather_in(evidence, &covered, stand, error)
                           : g_strconcat("it does not build with coverage: ", complaint, NULL));
        g_autoptr(GError) stop = NULL;
        if (obstacle && !allowance_remains(dossier->allowance, &stop))
            string_replace(&obstacle, g_strconcat("before it had coverage, ", stop->message, NULL));
        if (!obstacle || stop)
            break;
    }
    if (obstacle)
        g_clear_pointer(&evidence->atlas, atlas_free);
    return obstacle;
}
