/* Removes from a case what it can do without, so that as little as possible leaves the machine. A
 * cut is kept only if the case, without any live file, still fails on the buggy side and passes on
 * the others. */
#include "share/export/export_parts.h"

typedef struct {
    Draft *draft;
    BundleCase *bundle_case;
    const Usage *usage;
    GError **error;
} Trimmer;

/* Returns NULL if the case ends as it should on all sides, or else how it does not. */
static char *find_problem(const Trimmer *trimmer, const Case *test_case, RunGoal goal_at_failure) {
    const BundleChecker *checker = trimmer->draft->checker;
    for (int side = SIDES - 1; side >= 0; side--) {
        if (!checker->sides[side])
            continue;
        bool must_fail = side == SIDE_BUGGY;
        g_autoptr(CheckResult) result = checker_run(
            checker, side, test_case, must_fail ? goal_at_failure : RUN_ONCE, trimmer->error);
        g_autofree char *what = result ? check_result_summary(result) : NULL;
        if (!check_result_is(result, must_fail ? RESULT_FAIL : RESULT_PASS))
            return g_strconcat("on the ", side_names[side], " side its case ", what, NULL);
    }
    return NULL;
}

static bool still_works(const Trimmer *trimmer, const Case *test_case) {
    bool is_flaky = trimmer->draft->bundle->manifest->steadiness != NULL;
    g_autofree char *problem =
        find_problem(trimmer, test_case, is_flaky ? RUN_EXPECT_FAILURE : RUN_ONCE);
    return !problem;
}

/* Replaces the case by `trimmed`, which it takes, if that still works. `what` was cut from it. */
static bool adopt_if_it_works(const Trimmer *trimmer, Case *trimmed, const char *what) {
    Case **own = &trimmer->bundle_case->test_case;
    g_autofree char *before = record_to_text(&case_schema, *own);
    g_autofree char *after = record_to_text(&case_schema, trimmed);
    bool works = strcmp(before, after) == 0 || (!*trimmer->error && still_works(trimmer, trimmed));
    if (!works)
        g_debug("export cannot drop %s: the case would no longer fail and pass as it does", what);
    case_free(works ? *own : trimmed);
    *own = works ? trimmed : *own;
    return works;
}

static void drop_time_zone(Case *test_case) {
    if (!test_case->ambient)
        return;
    string_replace(&test_case->ambient->zone, NULL);
    string_replace(&test_case->ambient->zone_link, NULL);
    string_replace(&test_case->ambient->zone_name, NULL);
}

static Case *copy_of(const Trimmer *trimmer) {
    return record_copy(&case_schema, trimmer->bundle_case->test_case);
}

/* Removes some of `count` things from a case. `make` removes those whose flag in `kept` is not
 * set. */
typedef struct Cut Cut;
struct Cut {
    const Trimmer *trimmer;
    const char *what; /* for the debug log */
    guint count;
    void (*make)(const Cut *cut, Case *test_case, const bool *kept);
    const GPtrArray *paths; /* the things, if they are paths */
    bool keeps_sizes;
};

static Case *after_cut(const Cut *cut, const bool *kept) {
    Case *test_case = copy_of(cut->trimmer);
    cut->make(cut, test_case, kept);
    return test_case;
}

static Answer works_with(const bool *kept, void *context) {
    const Cut *cut = context;
    g_autoptr(Case) test_case = after_cut(cut, kept);
    bool is_enough = still_works(cut->trimmer, test_case);
    return *cut->trimmer->error ? ANSWER_STOP : is_enough ? ANSWER_YES : ANSWER_NO;
}

static bool cut_all(const Cut *cut) {
    g_autofree bool *none = g_new0(bool, cut->count + 1);
    return adopt_if_it_works(cut->trimmer, after_cut(cut, none), cut->what);
}

/* Removes all the things if it can, and else searches for the fewest that have to stay. */
static void cut_most(Cut *cut) {
    if (cut_all(cut) || *cut->trimmer->error)
        return;
    g_autofree bool *kept = g_new0(bool, cut->count + 1);
    search_smallest(cut->count, kept, works_with, cut);
    Case *least = after_cut(cut, kept);
    case_free(cut->trimmer->bundle_case->test_case);
    cut->trimmer->bundle_case->test_case = least;
}

static void cut_variables(const Cut *cut G_GNUC_UNUSED, Case *test_case, const bool *kept) {
    case_keep_variables(test_case, kept);
}

static GHashTable *paths_to_cut(const Cut *cut, const bool *kept) {
    GHashTable *paths = table_new(NULL);
    FOR_EACH (const char, path, cut->paths)
        if (!kept[path_index])
            set_add(paths, path);
    return paths;
}

static void cut_contents(const Cut *cut, Case *test_case, const bool *kept) {
    g_autoptr(GHashTable) paths = paths_to_cut(cut, kept);
    unread_empty(cut->trimmer->draft, test_case, cut->trimmer->usage, paths, cut->keeps_sizes);
}

static void cut_paths(const Cut *cut, Case *test_case, const bool *kept) {
    g_autoptr(GHashTable) paths = paths_to_cut(cut, kept);
    unread_remove(test_case, paths);
}

/* Tries to empty the files that were not read, and failing that to fill them with zeros. One whose
 * content is needed after all was read under another name. */
static void drop_unread_contents(const Trimmer *trimmer) {
    g_autoptr(GPtrArray) paths = unread_files(trimmer->bundle_case->test_case, trimmer->usage);
    Cut cut = {trimmer, "all unread contents", paths->len, cut_contents, paths, false};
    if (cut_all(&cut))
        return;
    cut.keeps_sizes = true;
    cut_most(&cut);
}

static void drop_untouched(const Trimmer *trimmer) {
    for (int from_listings = 1; from_listings >= 0; from_listings--) {
        Case *test_case = copy_of(trimmer);
        case_drop_untouched(test_case, trimmer->usage->touched, from_listings);
        if (adopt_if_it_works(trimmer, test_case, "the names of untouched files"))
            return;
    }
}

static void drop_outside_paths(const Trimmer *trimmer) {
    g_autoptr(GPtrArray) paths = unread_outside_paths(trimmer->bundle_case->test_case,
                                                      trimmer->usage, draft_root(trimmer->draft));
    cut_most(&(Cut){trimmer, "all unread paths outside the project", paths->len, cut_paths, paths,
                    false});
}

static void drop_variables(const Trimmer *trimmer) {
    guint count = case_count_variables(trimmer->bundle_case->test_case);
    cut_most(&(Cut){trimmer, "all variables", count, .make = cut_variables});
}

static void drop_stale_prompts(const Trimmer *trimmer) {
    const Case *own = trimmer->bundle_case->test_case;
    g_autoptr(CheckResult) result = own->dialogue->len > 0 && !*trimmer->error
                                        ? checker_run(trimmer->draft->checker, SIDE_BUGGY, own,
                                                      RUN_EXPECT_FAILURE, trimmer->error)
                                        : NULL;
    if (!result)
        return;
    Case *test_case = copy_of(trimmer);
    printed_keep_in_prompts(test_case, result->outcome->observation);
    g_clear_pointer(&result, check_result_free);
    adopt_if_it_works(trimmer, test_case, "the prompts that a replay does not print");
}

/* Makes all the cuts of cut_one_by_one together, which mostly works. */
static bool cut_at_once(const Trimmer *trimmer) {
    const Usage *usage = trimmer->usage;
    g_autoptr(Case) trimmed = copy_of(trimmer);
    g_autoptr(GPtrArray) unread = unread_files(trimmed, usage);
    g_autofree bool *none = g_new0(bool, trimmed->inputs->len + 1);
    cut_contents(&(Cut){trimmer, .paths = unread}, trimmed, none);
    case_drop_untouched(trimmed, usage->touched, true);
    g_autoptr(GPtrArray) outside = unread_outside_paths(trimmed, usage, draft_root(trimmer->draft));
    cut_paths(&(Cut){trimmer, .paths = outside}, trimmed, none);
    case_drop_folder_times(trimmed);
    vendor_libraries(trimmer->draft, trimmed, usage->touched);
    drop_time_zone(trimmed);
    if (!still_works(trimmer, trimmed))
        return false;
    case_free(trimmer->bundle_case->test_case);
    trimmer->bundle_case->test_case = g_steal_pointer(&trimmed);
    return true;
}

/* Returns as trim_case does. */
static char *cut_one_by_one(const Trimmer *trimmer) {
    char *problem = find_problem(trimmer, trimmer->bundle_case->test_case, RUN_EXPECT_FAILURE);
    if (problem)
        return problem;
    drop_unread_contents(trimmer);
    drop_untouched(trimmer);
    drop_outside_paths(trimmer);
    Case *trimmed = copy_of(trimmer);
    case_drop_folder_times(trimmed);
    adopt_if_it_works(trimmer, trimmed, "the times of folders");
    vendor_libraries(trimmer->draft, trimmed = copy_of(trimmer), trimmer->usage->touched);
    adopt_if_it_works(trimmer, trimmed, "the need for installed libraries");
    drop_time_zone(trimmed = copy_of(trimmer));
    adopt_if_it_works(trimmer, trimmed, "the time zone");
    return NULL;
}

void usage_add_run(const Usage *usage, Case *test_case, const CheckResult *result) {
    case_add_inputs(test_case, result->outcome->added);
    observation_merge_paths(usage->touched, result->outcome->observation->touched);
    set_add_keys(usage->read, result->outcome->observation->read);
}

char *trim_case(Draft *draft, BundleCase *bundle_case, const Usage *usage, GError **error) {
    Trimmer trimmer = {draft, bundle_case, usage, error};
    char *problem = cut_at_once(&trimmer) || *error ? NULL : cut_one_by_one(&trimmer);
    if (problem || *error)
        return problem;
    drop_variables(&trimmer);
    drop_stale_prompts(&trimmer);
    return NULL;
}
