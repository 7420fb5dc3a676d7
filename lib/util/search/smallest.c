/* search_smallest: finds the needed items by bisection, and then tries to drop each of those. */
#include "util/search/search.h"

enum {
    /* Items that need each other, like the parts of a renaming, can only be dropped together. */
    MAX_FOR_ALL_SUBSETS = 5,
    MAX_FOR_PAIRS = 12,
};

typedef struct {
    guint count;
    bool *kept; /* the smallest yes so far */
    Answer (*ask)(const bool *chosen, void *context);
    void *context;
    GHashTable *answers; /* by the GBytes of a choice */
    bool stopped;
} Search;

static guint size_of(const Search *search, const bool *chosen) {
    guint size = 0;
    for (guint i = 0; i < search->count; i++)
        size += chosen[i];
    return size;
}

static Answer answer_to(Search *search, const bool *chosen) {
    guint size = size_of(search, chosen);
    g_autoptr(GBytes) key = g_bytes_new(chosen, search->count);
    gpointer known = NULL;
    if (search->stopped || size == 0 || size == search->count)
        return search->stopped ? ANSWER_STOP : size == 0 ? ANSWER_NO : ANSWER_YES;
    if (g_hash_table_lookup_extended(search->answers, key, NULL, &known))
        return (Answer)GPOINTER_TO_INT(known);
    Answer answer = search->ask(chosen, search->context);
    search->stopped = answer == ANSWER_STOP;
    g_hash_table_insert(search->answers, g_steal_pointer(&key), GINT_TO_POINTER(answer));
    if (answer == ANSWER_YES && size < size_of(search, search->kept))
        memcpy(search->kept, chosen, search->count);
    return answer;
}

/* Asks about the `needed` items together with those from `first` up to `end`. */
static Answer answer_with(Search *search, const bool *needed, guint first, guint end) {
    g_autofree bool *chosen =
        needed ? g_memdup2(needed, search->count) : g_new0(bool, search->count);
    memset(chosen + first, true, end - first);
    return answer_to(search, chosen);
}

/* Finds the needed items one by one: the shortest prefix that is a yes ends with one. */
static void find_needed(Search *search) {
    g_autofree bool *needed = g_new0(bool, search->count);
    for (guint end = search->count;
         end > 0 && answer_to(search, needed) != ANSWER_YES && !search->stopped; end--) {
        for (guint low = 0; end - low > 1;) {
            guint middle = low + (end - low) / 2;
            if (answer_with(search, needed, 0, middle) == ANSWER_YES)
                end = middle;
            else
                low = middle;
        }
        needed[end - 1] = true;
        if (answer_with(search, NULL, end - 1, end) == ANSWER_YES)
            return;
    }
}

/* Tries each way of flipping `flips` more of the `members`, from the one at `next` on. */
static bool try_flips(Search *search, bool *chosen, const GArray *members, guint next,
                      guint flips) {
    if (flips == 0)
        return answer_to(search, chosen) == ANSWER_YES;
    bool found = false;
    for (guint i = next; i < members->len && !found; i++) {
        guint item = g_array_index(members, guint, i);
        chosen[item] = !chosen[item];
        found = try_flips(search, chosen, members, i + 1, flips - 1);
        chosen[item] = !chosen[item];
    }
    return found;
}

static bool shrink(Search *search) {
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < search->count; i++)
        if (search->kept[i])
            g_array_append_val(members, i);
    guint most = members->len <= MAX_FOR_ALL_SUBSETS ? members->len - 1
                 : members->len <= MAX_FOR_PAIRS     ? 2
                                                     : 1;
    g_autofree bool *chosen = g_memdup2(search->kept, search->count);
    for (guint drops = 1; drops <= most; drops++)
        if (try_flips(search, chosen, members, 0, drops))
            return true;
    return false;
}

bool search_smallest(guint count, bool *kept, Answer (*ask)(const bool *chosen, void *context),
                     void *context) {
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Search search = {count, kept, ask, context, answers, false};
    if (count == 0)
        return true;
    memset(kept, true, count);
    if (answer_with(&search, NULL, 0, 1) != ANSWER_YES)
        find_needed(&search);
    while (shrink(&search)) {
    }
    return !search.stopped;
}
