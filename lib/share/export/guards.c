/* Finds guards: runs that pass both before and after the fix. They tell a real fix from a change
 * that only removes the feature. The candidates are passing commands that the developer has run,
 * small variations of the failing case, and the project's other tests. */
#include "share/export/export_parts.h"

#include "faults/evidence/recall.h"
#include "store/blobs.h"

enum {
    MAX_RECORDED = 3,
    MAX_GUARDS = 5,
    MAX_SIZE = 1 << 20,
    MAX_SEARCH_S = 20,
};

typedef struct {
    Draft *draft;
    const Case *first;
    const GuardRules *rules; /* NULL unless the guards are to leave the machine */
    GHashTable *seen;        /* the set of the candidates' keys, and of the guards' results */
    int64_t deadline;
    bool takes_all; /* of the candidates that pass, since they are tests */
    GError **error;
} GuardSearch;

/* A guard is worth keeping only if its output or its files differ from those of each guard kept so
 * far. */
static bool does_something_new(const GuardSearch *search, const Observation *observation) {
    g_autoptr(GString) sums = g_string_new("does");
    g_autoptr(GPtrArray) paths = table_sorted_keys(observation->written);
    g_string_append_printf(sums, " %u", g_bytes_hash(observation->output));
    FOR_EACH (const char, path, paths)
        g_string_append_printf(sums, " %u",
                               g_bytes_hash(g_hash_table_lookup(observation->written, path)));
    return set_add(search->seen, sums->str);
}

/* Removes the paths outside the project that the guard did not read, and then asks the rules about
 * what is left. */
static bool may_leave(const GuardSearch *search, Case *guard, const CheckResult *buggy) {
    const Observation *observation = buggy->outcome->observation;
    g_autoptr(GPtrArray) outside = unread_outside_paths(
        guard, &(Usage){observation->touched, observation->read}, draft_root(search->draft));
    g_autoptr(GHashTable) paths = table_new(NULL);
    FOR_EACH (const char, path, outside)
        set_add(paths, path);
    if (search->takes_all)
        guard_rules_add_untracked(search->rules, guard, observation->read, paths);
    unread_remove(guard, paths);
    if (!guard_rules_allow(search->rules, guard) || !guard_rules_allow_code(search->rules, buggy))
        return false;
    g_autoptr(CheckResult) fixed =
        checker_run(search->draft->checker, SIDE_FIXED, guard, RUN_ONCE, search->error);
    return fixed && guard_rules_allow_code(search->rules, fixed);
}

/* Adds the candidate to the guards if it passes on the buggy side and is worth keeping. Takes
 * `candidate`. */
static void consider(const GuardSearch *search, Case *candidate, bool adds_live) {
    g_autoptr(Case) guard = candidate;
    BundleChecker *checker = search->draft->checker;
    GPtrArray *guards = search->draft->bundle->suite->guards;
    bool has_enough = guards->len >= MAX_GUARDS || clock_now(CLOCK_MONOTONIC) > search->deadline;
    if (*search->error || (has_enough && !search->takes_all) ||
        !g_hash_table_add(search->seen, case_key(guard)))
        return;
    bool was_live = checker->adds_live;
    checker->adds_live = adds_live;
    checker->time_bound = search->takes_all ? 0
                          : search->first->failure->kind == KIND_HANG
                              ? runner_hang_bound(checker->fixed_duration)
                              : RECALL_MAX_RUN_S * NS_PER_S;
    g_autoptr(CheckResult) result =
        checker_run(checker, SIDE_BUGGY, guard, RUN_ONCE, search->error);
    checker->adds_live = was_live;
    checker->time_bound = 0;
    if (!check_result_is(result, RESULT_PASS) || result->outcome->failure ||
        result->outcome->unrecorded) {
        g_debug("a run of %s is no guard: it does not pass on the buggy side", guard->program);
        return;
    }
    const Observation *observation = result->outcome->observation;
    case_add_inputs(guard, result->outcome->added);
    case_drop_unread_contents(guard, observation->touched);
    case_drop_untouched(guard, observation->touched, true);
    if ((adds_live && search->rules && !may_leave(search, guard, result)) ||
        !(search->takes_all || does_something_new(search, observation)))
        return;
    BundleCase *bundle_case = bundle_case_new();
    bundle_case->test_case = g_steal_pointer(&guard);
    g_ptr_array_add(guards, bundle_case);
}

static void consider_recorded(const GuardSearch *search) {
    g_autoptr(GPtrArray) runs = recall_passes(search->draft->plan->context->home, search->first);
    FOR_EACH (const Case, test_case, runs)
        if (search->draft->bundle->suite->guards->len < MAX_RECORDED)
            consider(search, record_copy(&case_schema, test_case), true);
}

typedef enum {
    VARY_LAST_LINE, /* these three name the part that is left out */
    VARY_SECOND_HALF,
    VARY_FIRST_HALF,
    VARY_DIGITS,
    VARY_LETTERS,
    VARY_TO_NOTHING,
    VARIATIONS,
} Variation;

/* The start of the line that holds the offset `at`, or half of `at` if there is no line break
 * before it. */
static gsize line_start(const char *data, gsize at) {
    const char *newline = at ? memrchr(data, '\n', at) : NULL;
    return newline ? (gsize)(newline + 1 - data) : at / 2;
}

static GBytes *vary(GBytes *original, Variation variation) {
    gsize size = 0;
    const char *data = g_bytes_get_data(original, &size);
    gsize middle = line_start(data, size / 2 + (size > 0));
    if (variation == VARY_FIRST_HALF)
        return g_bytes_new_from_bytes(original, middle, size - middle);
    if (variation != VARY_DIGITS && variation != VARY_LETTERS)
        return g_bytes_new_from_bytes(original, 0,
                                      variation == VARY_SECOND_HALF ? middle
                                      : variation == VARY_LAST_LINE
                                          ? line_start(data, size - (size > 0))
                                          : 0);
    char *bytes = g_memdup2(data, size);
    for (gsize i = 0; i < size; i++)
        if (variation == VARY_DIGITS ? g_ascii_isdigit(bytes[i]) : g_ascii_isalpha(bytes[i]))
            bytes[i] = (char)(strchr("9zZ", bytes[i]) ? bytes[i] - 8 : bytes[i] + 1);
    return g_bytes_new_take(bytes, size);
}

/* The input that the failing run read last, or else its stdin. */
static Content content_to_vary(Case *guard, const char *last_input) {
    FOR_EACH (Input, input, guard->inputs)
        if (input->content && !input->added && g_strcmp0(input->path, last_input) == 0)
            return (Content){.slot = &input->content, .size = &input->size};
    return (Content){.slot = &guard->stdin_content, .size = &guard->stdin_size};
}

/* Varies an input of the failing case, or its last argument if it has no input. A test runner's
 * argument is no input: with another, it runs the same tests or none. */
static void consider_near_miss(const GuardSearch *search, Variation variation) {
    Case *guard = case_blank(search->first);
    const TempBundle *bundle = search->draft->bundle;
    Content content = content_to_vary(guard, search->first->last_input);
    char **argument = (char **)&guard->argv->pdata[guard->argv->len - 1];
    bool varies_content = *content.slot && *content.size > 0;
    g_autoptr(GBytes) original = varies_content ? bundle_blob(bundle, *content.slot)
                                                : g_bytes_new(*argument, strlen(*argument));
    g_autoptr(GBytes) bytes = vary(original, variation);
    gsize size = g_bytes_get_size(bytes);
    if (g_bytes_equal(bytes, original) || size > MAX_SIZE ||
        (!varies_content && (guard->argv->len == 1 || guard->framework))) {
        case_free(guard);
        return;
    }
    if (varies_content) {
        string_replace(content.slot, blobs_put(bundle->folder, bytes, search->error));
        *content.size = (int64_t)size;
    } else if (size > 0) {
        string_replace(argument, bytes_as_string(bytes));
    } else {
        g_ptr_array_remove_index(guard->argv, guard->argv->len - 1);
    }
    consider(search, guard, false);
}

/* Returns a case of all the suite's tests that pass on both sides, or NULL if there are none. */
static Case *case_of_other_tests(const GuardSearch *search) {
    const RebuildPlan *plan = search->draft->plan;
    const CaseRow *row = plan->cases->pdata[0];
    if (!row->suite)
        return NULL;
    Store *store = plan->storage->store;
    g_autoptr(TestNames) before =
        store_test_names(store, row->suite, plan->triple.buggy, search->error);
    g_autoptr(TestNames) after =
        store_test_names(store, row->suite, plan->triple.fixed, search->error);
    g_autoptr(Case) guard = *search->error ? NULL : draft_import_case(search->draft, row->body);
    if (!guard)
        return NULL;
    failure_free(guard->failure);
    guard->failure = failure_new();
    guard->failure->kind = KIND_EXIT;
    guard->runs_only_its_tests = false;
    g_autoptr(GHashTable) passed = table_new(NULL);
    set_add_all(passed, before->passed);
    FOR_EACH (const char, name, after->passed)
        if (g_hash_table_contains(passed, name))
            g_ptr_array_add(guard->failure->tests, g_strdup(name));
    return case_is_of_tests(guard) ? g_steal_pointer(&guard) : NULL;
}

/* A test is made from a stored case, which has all of the developer's variables. It may keep only
 * those that the failing case has needed. Takes `test`, which may be NULL. */
static void consider_test(const GuardSearch *search, Case *test) {
    if (!test)
        return;
    g_ptr_array_set_size(test->variables, 0);
    strings_add_all(test->variables, search->first->variables);
    g_ptr_array_set_size(test->withheld, 0);
    strings_add_all(test->withheld, search->first->withheld);
    consider(search, test, true);
}

static void consider_tests(GuardSearch *search) {
    const GPtrArray *programs = search->draft->plan->test_programs;
    search->takes_all = true;
    consider_test(search, case_of_other_tests(search));
    for (guint i = 0; programs && i < programs->len && !*search->error; i++)
        consider_test(search, draft_import_case(search->draft, programs->pdata[i]));
}

bool guards_find(Draft *draft, DraftPurpose purpose, GError **error) {
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GuardRules) rules = purpose == DRAFT_FOR_EXPORT ? guard_rules_new(draft) : NULL;
    GuardSearch search = {draft,
                          checker_first_case(draft->checker),
                          rules,
                          seen,
                          clock_now(CLOCK_MONOTONIC) + MAX_SEARCH_S * NS_PER_S,
                          false,
                          error};
    budget_report(draft->checker->budget, "looking for passing runs");
    if (!draft->anonymity)
        consider_recorded(&search);
    for (Variation variation = 0; variation < VARIATIONS; variation++)
        consider_near_miss(&search, variation);
    if (!draft->anonymity)
        consider_tests(&search);
    return !*error;
}
