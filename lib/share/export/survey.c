/* Runs a draft on all its sides, to learn what it takes and what it does. */
#include "share/export/export_parts.h"

static bool build_sides(BundleChecker *checker, GError **error) {
    /* A build that is kept has been seen to fail. */
    g_autoptr(Report) report = checker->cache ? report_new() : checker_prove(checker, error);
    if (!report || report->result != REPORT_PASS)
        return FAIL(error, "%s", report ? report->reason : "");
    for (Side side = 0; side < SIDES; side++)
        if (!checker->sides[side] && !checker_build_side(checker, side, error))
            return false;
    return !checker->trees[SIDE_FIXED] || checker->sides[SIDE_FIXED] ||
           FAIL(error, "the fixed side does not build");
}

/* The fixed side may ask for files that the failing run did not. */
static bool gather(const BundleChecker *checker, Case *run, const Usage *usage, GError **error) {
    for (Side side = 0; side < SIDES && !*error; side++) {
        g_autoptr(CheckResult) take =
            checker->sides[side] ? checker_run(checker, side, run, RUN_ONCE, error) : NULL;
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
    BundleChecker *checker = draft->checker;
    GPtrArray *cases = draft->bundle->suite->cases;
    for (guint i = cases->len; i-- > 0 && !*error;) {
        BundleCase *bundle_case = cases->pdata[i];
        g_autoptr(GHashTable) touched = table_new(NULL);
        g_autoptr(GHashTable) read = table_new(NULL);
        Usage usage = {touched, read};
        budget_report(checker->budget, "finding what case %u needs", i + 1);
        checker->adds_live = true;
        if (!gather(checker, bundle_case->test_case, &usage, error) || purpose == FOR_HERE)
            continue;
        checker->adds_live = false;
        if (draft->anonymity) {
            g_hash_table_remove_all(touched);
            g_hash_table_remove_all(read);
            if (!anonymize_case(draft, bundle_case, error) ||
                !gather(checker, bundle_case->test_case, &usage, error))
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
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        FOR_EACH (const char, toolchain, recipe->toolchains)
            strings_add_once(toolchains, toolchain);
    return toolchains;
}

bool survey_run(Draft *draft, Purpose purpose, GError **error) {
    /* What goes elsewhere gets its responses once it is disguised. */
    Recording recording = {.runs = purpose == FOR_HERE ? SURVEY_RUNS : 1,
                           .touched = draft->touched,
                           .code = draft->scripts};
    return build_sides(draft->checker, error) && settle_cases(draft, purpose, error) &&
           guards_find(draft, purpose, error) &&
           checker_record_responses(draft->checker, &recording, error);
}

bool survey_environment(Draft *draft, GError **error) {
    if (!needs_find(draft, error))
        return false;
    g_autoptr(GPtrArray) toolchains = toolchains_of(draft->bundle);
    budget_report(draft->checker->budget, "looking up packages");
    draft->bundle->manifest->environment = packages_find(draft->touched, toolchains);
    return true;
}

bool draft_complete(Draft *draft, GError **error) {
    return survey_run(draft, FOR_HERE, error);
}

const Environment *draft_environment(Draft *draft, GError **error) {
    return survey_run(draft, FOR_HERE, error) && survey_environment(draft, error)
               ? draft->bundle->manifest->environment
               : NULL;
}
