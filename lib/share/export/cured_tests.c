/* Makes a bundle ask for all tests that its fix cures.
 *
 * A fault's cases name only the tests that fail with its signature, but one bug often fails other
 * tests in other ways. Those get one more case, which runs them together with the first case's own.
 * It is not the first case that is widened, so that the bundle still works if they cannot leave. */
#include "share/export/export_parts.h"

typedef struct {
    Draft *draft;
    const GuardRules *rules; /* NULL unless the case is to leave the machine */
    Usage usage;
    GError **error;
} Search;

static bool has_all(GHashTable *set, const GPtrArray *names) {
    FOR_EACH (const char, name, names)
        if (!g_hash_table_contains(set, name))
            return false;
    return true;
}

/* The names of the tests of all cases. */
static GHashTable *required_tests(const Draft *draft) {
    GHashTable *names = table_new(NULL);
    FOR_EACH (const BundleCase, bundle_case, draft->bundle->suite->cases)
        set_add_all(names, bundle_case->test_case->failure->tests);
    return names;
}

/* The tests that no case has, and that the developer's whole edit seems to cure. A suite may name
 * only the tests that fail, or stop before it reaches some. */
static GPtrArray *find_candidates(const Draft *draft, const TestNames *before,
                                  const TestNames *after) {
    GPtrArray *names = strings_new();
    g_autoptr(GHashTable) seen = required_tests(draft);
    set_add_all(seen, before->passed);
    set_add_all(seen, after->failed);
    FOR_EACH (const char, name, before->failed)
        if (set_add(seen, name))
            g_ptr_array_add(names, g_strdup(name));
    FOR_EACH (const char, name, after->passed)
        if (set_add(seen, name))
            g_ptr_array_add(names, g_strdup(name));
    return names;
}

static TestStatus status_of(const TestReport *report, const Failure *own, char *name) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, name);
    Failure alone = *own;
    alone.tests = names;
    const Failure *failure = NULL;
    return report ? test_report_sum_up(report, &alone, &failure) : TEST_SKIPPED;
}

/* Runs the case on one side, and takes out the tests that do not end there as a cured test does.
 * Returns whether the case is still of use. */
static bool narrow_down(const Search *search, Case *test_case, Side side) {
    g_autoptr(CheckResult) result =
        checker_run(search->draft->checker, side, test_case, RUN_ONCE, search->error);
    if (!result || (search->rules && !guard_rules_allow_code(search->rules, result)))
        return false;
    usage_add_run(&search->usage, test_case, result);
    GPtrArray *tests = test_case->failure->tests;
    for (guint i = tests->len; i-- > 0;) {
        TestStatus status = status_of(result->outcome->tests, test_case->failure, tests->pdata[i]);
        if (side == SIDE_BUGGY ? status == TEST_PASSED || status == TEST_SKIPPED
                               : status != TEST_PASSED)
            g_ptr_array_remove_index(tests, i);
    }
    g_autoptr(GHashTable) required = required_tests(search->draft);
    return !has_all(required, tests);
}

/* The developer has chosen to share the fault's own tests, so the others leave only by the rules
 * for guards. */
static bool may_leave(const Search *search, BundleCase *bundle_case) {
    g_autoptr(GHashTable) untracked = table_new(NULL);
    guard_rules_add_untracked(search->rules, bundle_case->test_case, search->usage.read, untracked);
    unread_remove(bundle_case->test_case, untracked);
    search->draft->checker->adds_live = false;
    g_autofree char *problem = trim_case(search->draft, bundle_case, &search->usage, search->error);
    if (problem)
        g_debug("the other tests that the fix cures are left out: %s", problem);
    return !problem && !*search->error && guard_rules_allow(search->rules, bundle_case->test_case);
}

static BundleCase *case_of_cured(const Search *search, const Case *original,
                                 const GPtrArray *candidates) {
    BundleChecker *checker = search->draft->checker;
    g_autoptr(BundleCase) bundle_case = bundle_case_new();
    Case *test_case = bundle_case->test_case = draft_import_case(search->draft, original);
    if (!test_case)
        return NULL;
    strings_add_missing(test_case->failure->tests, candidates);
    test_case->failure->needs_each_test = true;
    checker->adds_live = true;
    /* The isolated side comes first, because it rules out the most. */
    static const Side order[] = {SIDE_ISOLATED, SIDE_FIXED, SIDE_BUGGY};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (checker->sides[order[i]] && !narrow_down(search, test_case, order[i]))
            return NULL;
    return !search->rules || may_leave(search, bundle_case) ? g_steal_pointer(&bundle_case) : NULL;
}

static void add_case(Draft *draft, DraftPurpose purpose, const Case *original,
                     const GPtrArray *candidates, GError **error) {
    g_autoptr(GuardRules) rules = purpose == DRAFT_FOR_EXPORT ? guard_rules_new(draft) : NULL;
    g_autoptr(GHashTable) touched = table_new(NULL);
    g_autoptr(GHashTable) read = table_new(NULL);
    bool was_live = draft->checker->adds_live;
    budget_report(draft->checker->budget, "looking for other tests that the fix cures");
    BundleCase *cured =
        case_of_cured(&(Search){draft, rules, {touched, read}, error}, original, candidates);
    draft->checker->adds_live = was_live;
    if (cured)
        g_ptr_array_add(draft->bundle->suite->cases, cured);
}

bool cured_tests_require(Draft *draft, DraftPurpose purpose, GError **error) {
    const RebuildPlan *plan = draft->plan;
    const CaseRow *row = plan->cases->pdata[0];
    /* Until the fix is isolated, the edit may also cure tests that have nothing to do with it. */
    if (!row->suite || !plan->proof || !plan->proof->isolation)
        return true;
    Store *store = plan->storage->store;
    g_autoptr(TestNames) before = store_test_names(store, row->suite, plan->triple.buggy, error);
    g_autoptr(TestNames) after = store_test_names(store, row->suite, plan->triple.fixed, error);
    if (*error)
        return false;
    g_autoptr(GHashTable) passed = table_new(NULL);
    set_add_all(passed, after->passed);
    FOR_EACH (const BundleCase, bundle_case, draft->bundle->suite->cases) {
        Failure *failure = bundle_case->test_case->failure;
        failure->needs_each_test = failure->tests->len > 1 && has_all(passed, failure->tests);
    }
    g_autoptr(GPtrArray) candidates = find_candidates(draft, before, after);
    /* An anonymized or flaky case shares its bundle with no other. */
    if (candidates->len > 0 && !draft->anonymity && !draft->bundle->manifest->steadiness)
        add_case(draft, purpose, row->body, candidates, error);
    return !*error;
}
