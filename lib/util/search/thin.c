/* search_thin: drops runs of items, of half the length in each sweep. Sweeps go from the end, since
 * in most inputs what comes later depends on what came before. */
#include "util/search/search.h"

enum {
    MAX_FOR_WINDOWS = 24, /* items */
    MAX_WINDOW = 4,
};

typedef struct {
    const Thinning *thinning;
    guint count;
    bool *kept;
    GArray *live; /* the indices of those that are kept */
    bool stopped;
} Search;

/* A range of indices into `live`. */
typedef struct {
    guint start;
    guint end;
} Run;

static bool *choice_without(const Search *search, Run run) {
    bool *chosen = g_memdup2(search->kept, search->count);
    for (guint i = run.start; i < run.end; i++)
        chosen[g_array_index(search->live, guint, i)] = false;
    return chosen;
}

/* Drops the first of the runs that can go, and returns its index, or else their count. */
static guint ask_about(Search *search, const GArray *runs, Answer *answers) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_add(choices, choice_without(search, g_array_index(runs, Run, i)));
    search->thinning->ask(choices, answers, search->thinning->context);
    for (guint i = 0; i < runs->len; i++) {
        search->stopped |= answers[i] == ANSWER_STOP;
        if (answers[i] != ANSWER_YES)
            continue;
        Run run = g_array_index(runs, Run, i);
        memcpy(search->kept, choices->pdata[i], search->count);
        g_array_remove_range(search->live, run.start, run.end - run.start);
        return i;
    }
    return runs->len;
}

static guint back_from(guint place, guint64 distance) {
    return place - (guint)MIN(place, distance);
}

/* Tries to drop runs of `length` items, `step` apart. Returns whether it dropped any. */
static bool sweep(Search *search, guint length, guint step) {
    const Thinning *thinning = search->thinning;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_autofree Answer *answers = g_new0(Answer, thinning->width);
    guint before = search->live->len;
    guint misses = 0;
    for (guint end = before; end > 0 && !search->stopped;) {
        guint64 stride = (guint64)step << MIN(back_from(misses, thinning->patience) / 2, 24);
        for (g_array_set_size(runs, 0); end > 0 && runs->len < thinning->width;
             end = back_from(end, stride))
            g_array_append_vals(runs, &(Run){back_from(end, length), end}, 1);
        guint first = ask_about(search, runs, answers);
        misses = first < runs->len ? 0 : misses + runs->len;
        if (first == runs->len)
            continue;
        /* A later no is still a no. A later yes must be asked again, now that the first run is
         * gone. */
        guint next = first + 1;
        while (next < runs->len && answers[next] == ANSWER_NO)
            next++;
        end = MIN(next < runs->len ? g_array_index(runs, Run, next).end : end,
                  g_array_index(runs, Run, first).start);
    }
    return search->live->len < before;
}

static bool drop_neighbours(Search *search) {
    for (guint length = 2; search->thinning->has_pairs && search->live->len <= MAX_FOR_WINDOWS &&
                           length <= MIN(MAX_WINDOW, search->live->len);
         length++)
        if (sweep(search, length, 1))
            return true;
    return false;
}

bool search_thin(guint count, bool *kept, const Thinning *thinning) {
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < count; i++)
        if (kept[i])
            g_array_append_val(live, i);
    Search search = {thinning, count, kept, live, false};
    for (guint length = live->len; length > 1; length = (MIN(length, live->len) + 1) / 2)
        sweep(&search, length, length);
    while (sweep(&search, 1, 1) || drop_neighbours(&search)) {
    }
    return !search.stopped;
}
