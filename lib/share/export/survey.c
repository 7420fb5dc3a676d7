/* Runs a draft on all its sides, to learn what it takes and what it does. */
#include "share/export/export_parts.h"

static bool build_sides(Lab *lab, GError **error) {
    /* A build that is kept has been seen to fail. */
    g_autoptr(Report) report = lab->cache ? report_new() : lab_prove(lab, error);
    if (!report || report->ruling != RULING_PASS)
        return FAIL(error, "%s", report ? report->reason : "");
    for (Side side = 0; side < SIDES; side++)
        if (!lab->sides[side] && !lab_build_side(lab, side, error))
            return false;
    return !lab->trees[SIDE_FIXED] || lab->sides[SIDE_FIXED] ||
           FAIL(error, "the fixed side does not build");
}

/* The fixed side may ask for files that the failing run did not. */
static bool gather(const Lab *lab, Case *run, const Usage *usage, GError **error) {
    for (Side side = 0; side < SIDES && !*error; side++) {
        g_autoptr(Take) take =
            lab->sides[side] ? assembly_run(lab->sides[side], run, AIM_ONCE, error) : NULL;
        if (take) {
            case_add_inputs(run, take->outcome->added);
            observation_merge_paths(usage->touched, take->outcome->observation->touched);
            FOR_EACH_ENTRY (path, void, value, take->outcome->observation->read)
                set_add(usage->read, path);
        }
    }
    return !*error;
}

static bool settle_cases(Draft *draft, Purpose purpose, GError **error) {
    Lab *lab = draft->lab;
    GPtrArray *cases = draft->crate->suite->cases;
    for (guint i = cases->len; i-- > 0 && !*error;) {
        BundleCase *bundle_case = cases->pdata[i];
        g_autoptr(GHashTable) touched = table_new(NULL);
        g_autoptr(GHashTable) read = table_new(NULL);
        Usage usage = {touched, read};
        budget_report(lab->budget, "finding what case %u needs", i + 1);
        lab->adds_live = true;
        if (!gather(lab, bundle_case->test_case, &usage, error) || purpose == FOR_HERE)
            continue;
        lab->adds_live = false;
        if (draft->anonymity) {
            g_hash_table_remove_all(touched);
            g_hash_table_remove_all(read);
            if (!anonymize_case(draft, bundle_case, error) ||
                !gather(lab, bundle_case->test_case, &usage, error))
                return false;
        }
        g_autofree char *flaw = slim_case(draft, bundle_case, &usage, error);
        if (flaw && i == 0)
            return FAIL(error, "with only the files that afid has stored, %s", flaw);
        if (flaw)
            g_ptr_array_remove_index(cases, i);
    }
    return !*error;
}

static GPtrArray *toolchains_of(const Bundle *bundle) {
    GPtrArray *toolchains = strings_new();
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        FOR_EACH (const char, toolchain, bundle_case->test_case->toolchains)
            strings_add_once(toolchains, toolchain);
    FOR_EACH (const Procedure, way, bundle->cookbook->ways)
        FOR_EACH (const char, toolchain, way->toolchains)
            strings_add_once(toolchains, toolchain);
    return toolchains;
}

bool survey_run(Draft *draft, Purpose purpose, GError **error) {
    /* What goes elsewhere gets its responses once it is disguised. */
    Recording recording = {.runs = purpose == FOR_HERE ? SURVEY_RUNS : 1,
                           .touched = draft->touched,
                           .code = draft->scripts};
    return build_sides(draft->lab, error) && settle_cases(draft, purpose, error) &&
           guards_find(draft, purpose, error) &&
           lab_record_responses(draft->lab, &recording, error);
}

bool survey_environment(Draft *draft, GError **error) {
    if (!needs_find(draft, error))
        return false;
    g_autoptr(GPtrArray) toolchains = toolchains_of(draft->crate);
    budget_report(draft->lab->budget, "looking up packages");
    draft->crate->manifest->environment = packages_find(draft->touched, toolchains);
    return true;
}

bool draft_complete(Draft *draft, GError **error) {
    return survey_run(draft, FOR_HERE, error);
}

const Environment *draft_environment(Draft *draft, GError **error) {
    return survey_run(draft, FOR_HERE, error) && survey_environment(draft, error)
               ? draft->crate->manifest->environment
               : NULL;
}
