/* Takes out of a case what it can do without. Each cut stands only if all sides still end as they
 * should, with nothing live. */
#include "share/export/export_parts.h"

#include "util/search/search.h"

typedef struct {
    Draft *draft;
    BundleCase *bundle_case;
    const Usage *usage;
    GError **error;
} Slimming;

/* How it does not end as it should, or NULL. */
static char *find_flaw(const Slimming *slimming, const Case *run, RunGoal goal_at_failure) {
    const BundleChecker *checker = slimming->draft->checker;
    for (int side = SIDES - 1; side >= 0; side--) {
        if (!checker->sides[side])
            continue;
        bool must_fail = side == SIDE_BUGGY;
        g_autoptr(CheckResult) take = checker_run(
            checker, side, run, must_fail ? goal_at_failure : RUN_ONCE, slimming->error);
        g_autofree char *what = take ? check_result_summary(take) : NULL;
        if (!check_result_is(take, must_fail ? RESULT_FAIL : RESULT_PASS))
            return g_strconcat("on the ", side_names[side], " side its case ", what, NULL);
    }
    return NULL;
}

static bool holds(const Slimming *slimming, const Case *run) {
    bool is_flaky = slimming->draft->bundle->manifest->steadiness != NULL;
    g_autofree char *flaw = find_flaw(slimming, run, is_flaky ? RUN_EXPECT_FAILURE : RUN_ONCE);
    return !flaw;
}

/* Takes `run`. */
static bool adopt_if_it_holds(const Slimming *slimming, Case *run) {
    Case **own = &slimming->bundle_case->test_case;
    g_autofree char *before = record_to_text(&case_schema, *own);
    g_autofree char *after = record_to_text(&case_schema, run);
    bool is_as_good = strcmp(before, after) == 0 || (!*slimming->error && holds(slimming, run));
    case_free(is_as_good ? *own : run);
    *own = is_as_good ? run : *own;
    return is_as_good;
}

static void drop_time_zone(Case *run) {
    if (!run->ambient)
        return;
    string_replace(&run->ambient->zone, NULL);
    string_replace(&run->ambient->zone_link, NULL);
    string_replace(&run->ambient->zone_name, NULL);
}

static Case *copy_of(const Slimming *slimming) {
    return record_copy(&case_schema, slimming->bundle_case->test_case);
}

/* A cut of some of `count` things, each of which has a flag in `kept`. */
typedef struct Cut Cut;
struct Cut {
    const Slimming *slimming;
    guint count;
    void (*make)(const Cut *cut, Case *run, const bool *kept);
    const GPtrArray *paths; /* the things, if they are paths */
    bool keeps_sizes;
};

static Case *after_cut(const Cut *cut, const bool *kept) {
    Case *run = copy_of(cut->slimming);
    cut->make(cut, run, kept);
    return run;
}

static Answer holds_with(const bool *kept, void *context) {
    const Cut *cut = context;
    g_autoptr(Case) run = after_cut(cut, kept);
    bool is_enough = holds(cut->slimming, run);
    return *cut->slimming->error ? ANSWER_STOP : is_enough ? ANSWER_YES : ANSWER_NO;
}

static bool cut_all(const Cut *cut) {
    g_autofree bool *none = g_new0(bool, cut->count + 1);
    return adopt_if_it_holds(cut->slimming, after_cut(cut, none));
}

static void cut_most(Cut *cut) {
    if (cut_all(cut) || *cut->slimming->error)
        return;
    g_autofree bool *kept = g_new0(bool, cut->count + 1);
    search_smallest(cut->count, kept, holds_with, cut);
    Case *least = after_cut(cut, kept);
    case_free(cut->slimming->bundle_case->test_case);
    cut->slimming->bundle_case->test_case = least;
}

/* The flags are for each variable, and then for each that is withheld. */
static void cut_variables(const Cut *cut, Case *run, const bool *kept) {
    guint first = run->variables->len;
    for (guint i = cut->count; i-- > 0;)
        if (!kept[i])
            g_ptr_array_remove_index(i < first ? run->variables : run->withheld,
                                     i < first ? i : i - first);
}

static GHashTable *paths_to_cut(const Cut *cut, const bool *kept) {
    GHashTable *paths = table_new(NULL);
    FOR_EACH (const char, path, cut->paths)
        if (!kept[path_index])
            set_add(paths, path);
    return paths;
}

static void cut_contents(const Cut *cut, Case *run, const bool *kept) {
    g_autoptr(GHashTable) paths = paths_to_cut(cut, kept);
    unread_empty(cut->slimming->draft, run, cut->slimming->usage, paths, cut->keeps_sizes);
}

static void cut_paths(const Cut *cut, Case *run, const bool *kept) {
    g_autoptr(GHashTable) paths = paths_to_cut(cut, kept);
    unread_remove(run, paths);
}

/* A content that turns out to be needed was read under another name. */
static void drop_unread_contents(const Slimming *slimming) {
    g_autoptr(GPtrArray) paths = unread_files(slimming->bundle_case->test_case, slimming->usage);
    Cut cut = {slimming, paths->len, cut_contents, paths, false};
    if (cut_all(&cut))
        return;
    cut.keeps_sizes = true;
    cut_most(&cut);
}

static void drop_untouched(const Slimming *slimming) {
    for (int from_listings = 1; from_listings >= 0; from_listings--) {
        Case *run = copy_of(slimming);
        case_drop_untouched(run, slimming->usage->touched, from_listings);
        if (adopt_if_it_holds(slimming, run))
            return;
    }
}

static void drop_foreign_paths(const Slimming *slimming) {
    g_autoptr(GPtrArray) paths = unread_foreign_paths(
        slimming->bundle_case->test_case, slimming->usage, slimming->draft->plan->project->root);
    cut_most(&(Cut){slimming, paths->len, cut_paths, paths, false});
}

static void drop_variables(const Slimming *slimming) {
    const Case *run = slimming->bundle_case->test_case;
    cut_most(
        &(Cut){slimming, run->variables->len + run->withheld->len, cut_variables, NULL, false});
}

static void drop_stale_prompts(const Slimming *slimming) {
    const Case *own = slimming->bundle_case->test_case;
    g_autoptr(CheckResult) take = own->dialogue->len > 0 && !*slimming->error
                                      ? checker_run(slimming->draft->checker, SIDE_BUGGY, own,
                                                    RUN_EXPECT_FAILURE, slimming->error)
                                      : NULL;
    if (!take)
        return;
    Case *run = copy_of(slimming);
    printed_keep_in_prompts(run, take->outcome->observation);
    g_clear_pointer(&take, check_result_free);
    adopt_if_it_holds(slimming, run);
}

char *slim_case(Draft *draft, BundleCase *bundle_case, const Usage *usage, GError **error) {
    Slimming slimming = {draft, bundle_case, usage, error};
    char *flaw = find_flaw(&slimming, bundle_case->test_case, RUN_EXPECT_FAILURE);
    if (flaw)
        return flaw;
    drop_unread_contents(&slimming);
    drop_untouched(&slimming);
    drop_foreign_paths(&slimming);
    Case *run = copy_of(&slimming);
    case_drop_folder_times(run);
    adopt_if_it_holds(&slimming, run);
    vendor_libraries(draft, run = copy_of(&slimming), usage->touched);
    adopt_if_it_holds(&slimming, run);
    drop_time_zone(run = copy_of(&slimming));
    adopt_if_it_holds(&slimming, run);
    drop_variables(&slimming);
    drop_stale_prompts(&slimming);
    return NULL;
}
