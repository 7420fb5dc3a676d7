/* Builds and runs a draft on all its sides, to learn what it needs and how it responds. */
#include "share/export/export_parts.h"

/* With a cache, the buggy side has been seen to fail already. An export is of a verified fix, and
 * proves its sides once it is scrubbed. It does so here only to choose among several recipes. */
static bool build_sides(BundleChecker *checker, DraftPurpose purpose, GError **error) {
    bool is_proved = checker->cache || (purpose == DRAFT_FOR_EXPORT && checker->recipes->len == 1);
    g_autoptr(Report) report = is_proved ? report_new() : checker_prove(checker, error);
    if (!report || report->result != REPORT_PASS)
        return FAIL(error, "%s", report ? report->reason : "");
    for (Side side = 0; side < SIDES; side++) {
        if (!checker->sides[side] && !checker_build_side(checker, side, error))
            return false;
        if (side == SIDE_ISOLATED || !checker->trees[side] || checker->sides[side])
            continue;
        /* Proving tells why it does not build. */
        g_autoptr(Report) failed = checker_prove(checker, error);
        if (!failed || failed->result != REPORT_PASS)
            return FAIL(error, "%s", failed ? failed->reason : "");
    }
    return true;
}

/* Runs the case on each side, and adds what it uses to `usage` and to its inputs. The fixed side
 * may ask for files that the failing run did not. */
static bool gather_usage(const BundleChecker *checker, Case *test_case, const Usage *usage,
                         GError **error) {
    for (Side side = 0; side < SIDES && !*error; side++) {
        g_autoptr(CheckResult) result =
            checker->sides[side] ? checker_run(checker, side, test_case, RUN_ONCE, error) : NULL;
        if (result)
            usage_add_run(usage, test_case, result);
    }
    return !*error;
}

/* Completes each case with the files that any side needs. For an export it then trims the case, and
 * drops one that does not work without live files. */
static bool prepare_cases(Draft *draft, DraftPurpose purpose, GError **error) {
    BundleChecker *checker = draft->checker;
    GPtrArray *cases = draft->bundle->suite->cases;
    for (guint i = cases->len; i-- > 0 && !*error;) {
        BundleCase *bundle_case = cases->pdata[i];
        g_autoptr(GHashTable) touched = table_new(NULL);
        g_autoptr(GHashTable) read = table_new(NULL);
        Usage usage = {touched, read};
        budget_report(checker->budget, "finding what case %u needs", i + 1);
        checker->adds_live = true;
        if (!gather_usage(checker, bundle_case->test_case, &usage, error) ||
            purpose == DRAFT_FOR_LOCAL_USE)
            continue;
        checker->adds_live = false;
        if (draft->anonymity) {
            g_hash_table_remove_all(touched);
            g_hash_table_remove_all(read);
            if (!anonymize_case(draft, bundle_case, error) ||
                !gather_usage(checker, bundle_case->test_case, &usage, error))
                return false;
        }
        g_autofree char *problem = trim_case(draft, bundle_case, &usage, error);
        if (problem && i == 0)
            return FAIL(error, "with only the files that afid has stored, %s", problem);
        if (problem) {
            g_debug("export leaves out case %u: it does not work without live files", i + 1);
            g_ptr_array_remove_index(cases, i);
        }
    }
    return !*error;
}

static GPtrArray *toolchains_of(const Bundle *bundle) {
    GPtrArray *toolchains = strings_new();
    g_autoptr(GPtrArray) cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, cases)
        FOR_EACH (const char, toolchain, bundle_case->test_case->toolchains)
            strings_add_once(toolchains, toolchain);
    FOR_EACH (const Recipe, recipe, bundle->recipes->items)
        FOR_EACH (const char, toolchain, recipe->toolchains)
            strings_add_once(toolchains, toolchain);
    return toolchains;
}

bool draft_run(Draft *draft, DraftPurpose purpose, GError **error) {
    /* An export records its responses again once it is scrubbed, so one run is enough here. */
    Recording recording = {.runs = purpose == DRAFT_FOR_LOCAL_USE ? RESPONSE_RUNS : 1,
                           .touched = draft->touched,
                           .code = draft->scripts};
    return build_sides(draft->checker, purpose, error) && prepare_cases(draft, purpose, error) &&
           cured_tests_require(draft, purpose, error) && guards_find(draft, purpose, error) &&
           checker_record_responses(draft->checker, &recording, error);
}

bool draft_find_needs(Draft *draft, GError **error) {
    if (!build_needs_find(draft, error))
        return false;
    g_autoptr(GPtrArray) toolchains = toolchains_of(draft->bundle);
    budget_report(draft->checker->budget, "looking up packages");
    draft->bundle->manifest->environment = packages_find(draft->touched, toolchains);
    return true;
}
