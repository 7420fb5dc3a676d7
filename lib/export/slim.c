/* Takes out of a case what it can do without. Each cut stands only if all sides still end as they
 * should, with nothing live. */
#include "export_parts.h"

#include "search.h"

typedef struct {
    Draft *draft;
    Specimen *specimen;
    GHashTable *touched;
    GError **error;
} Slimming;

/* How it does not end as it should, or NULL. */
static char *find_flaw(const Slimming *slimming, const Case *run, Aim aim_at_failure) {
    const Lab *lab = slimming->draft->lab;
    for (int side = SIDES - 1; side >= 0; side--) {
        if (!lab->sides[side])
            continue;
        bool must_fail = side == SIDE_BUGGY;
        g_autoptr(Take) take = assembly_run(lab->sides[side], run,
                                            must_fail ? aim_at_failure : AIM_ONCE, slimming->error);
        g_autofree char *what = take ? take_describe(take) : NULL;
        if (!take_is(take, must_fail ? RESULT_FAIL : RESULT_PASS))
            return g_strconcat("on the ", side_names[side], " side its case ", what, NULL);
    }
    return NULL;
}

static bool holds(const Slimming *slimming, const Case *run) {
    bool is_flaky = slimming->draft->crate->manifest->steadiness != NULL;
    g_autofree char *flaw = find_flaw(slimming, run, is_flaky ? AIM_FAILURE : AIM_ONCE);
    return !flaw;
}

/* Takes `run`. */
static bool adopt_if_it_holds(const Slimming *slimming, Case *run) {
    Case **own = &slimming->specimen->run;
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
    return record_copy(&case_schema, slimming->specimen->run);
}

/* `chosen` has a flag for each variable, and then for each that is withheld. NULL: none. */
static Case *with_variables(const Slimming *slimming, const bool *chosen) {
    Case *run = copy_of(slimming);
    guint first = run->variables->len;
    for (guint i = first + run->withheld->len; i-- > 0;)
        if (!chosen || !chosen[i])
            g_ptr_array_remove_index(i < first ? run->variables : run->withheld,
                                     i < first ? i : i - first);
    return run;
}

static Answer holds_with(const bool *chosen, void *context) {
    const Slimming *slimming = context;
    g_autoptr(Case) run = with_variables(slimming, chosen);
    bool is_enough = holds(slimming, run);
    return *slimming->error ? ANSWER_STOP : is_enough ? ANSWER_YES : ANSWER_NO;
}

static void drop_variables(Slimming *slimming) {
    if (adopt_if_it_holds(slimming, with_variables(slimming, NULL)) || *slimming->error)
        return;
    const Case *run = slimming->specimen->run;
    guint count = run->variables->len + run->withheld->len;
    g_autofree bool *kept = g_new0(bool, count + 1);
    search_smallest(count, kept, holds_with, slimming);
    Case *least = with_variables(slimming, kept);
    case_free(slimming->specimen->run);
    slimming->specimen->run = least;
}

static void drop_inputs(const Slimming *slimming) {
    Case *run = copy_of(slimming);
    case_drop_unread_contents(run, slimming->touched);
    adopt_if_it_holds(slimming, run);
    for (int from_listings = 1; from_listings >= 0; from_listings--) {
        case_drop_untouched(run = copy_of(slimming), slimming->touched, from_listings);
        if (adopt_if_it_holds(slimming, run))
            return;
    }
}

char *slim_case(Draft *draft, Specimen *specimen, GHashTable *touched, GError **error) {
    Slimming slimming = {draft, specimen, touched, error};
    char *flaw = find_flaw(&slimming, specimen->run, AIM_FAILURE);
    if (flaw)
        return flaw;
    drop_inputs(&slimming);
    Case *run = copy_of(&slimming);
    vendor_libraries(draft, run, touched);
    adopt_if_it_holds(&slimming, run);
    drop_time_zone(run = copy_of(&slimming));
    adopt_if_it_holds(&slimming, run);
    drop_variables(&slimming);
    return NULL;
}

void slim_guard(Case *guard, GHashTable *touched) {
    case_drop_unread_contents(guard, touched);
    case_drop_untouched(guard, touched, true);
}
