#include "util/search/search.h"

enum {
    ROUNDS = 500,
    MAX_COUNT = 40,
};

typedef struct {
    guint count;
    guint64 needed;
    guint64 tangled; /* these build only all together, or not at all */
    int questions;
} Patch;

static guint64 mask_of(const bool *chosen, guint count) {
    guint64 mask = 0;
    for (guint i = 0; i < count; i++)
        mask |= (guint64)chosen[i] << i;
    return mask;
}

static Answer patch_answer(const Patch *patch, guint64 mask) {
    if ((mask & patch->tangled) && (~mask & patch->tangled))
        return ANSWER_UNKNOWN;
    return ~mask & patch->needed ? ANSWER_NO : ANSWER_YES;
}

static Answer ask_patch(const bool *chosen, void *context) {
    Patch *patch = context;
    patch->questions++;
    return patch_answer(patch, mask_of(chosen, patch->count));
}

static guint64 some_of(guint count, int most) {
    guint64 mask = 0;
    for (int i = g_test_rand_int_range(0, most); i >= 0; i--)
        mask |= UINT64_C(1) << g_test_rand_int_range(0, (int)count);
    return mask;
}

static void test_nothing_can_be_dropped(void) {
    for (int round = 0; round < ROUNDS; round++) {
        guint count = (guint)g_test_rand_int_range(1, MAX_COUNT);
        Patch patch = {count, some_of(count, 4), round % 2 ? some_of(count, 4) : 0, 0};
        bool kept[MAX_COUNT];
        g_assert_true(search_smallest(count, kept, ask_patch, &patch));
        guint64 mask = mask_of(kept, count);
        g_assert_cmpint(patch_answer(&patch, mask), ==, ANSWER_YES);
        for (guint i = 0; i < count; i++)
            g_assert_true(!kept[i] ||
                          patch_answer(&patch, mask & ~(UINT64_C(1) << i)) != ANSWER_YES);
        if (!patch.tangled)
            g_assert_cmpuint(mask, ==, patch.needed);
    }
}

/* Beside a renaming in up to three hunks it takes more questions, for the same answer. */
static void test_one_among_twenty(void) {
    for (int round = 0; round < 4 * ROUNDS; round++) {
        Patch patch = {20, UINT64_C(1) << (round % 20), 0, 0};
        patch.tangled = round < 20 ? 0 : some_of(20, 3) & ~patch.needed;
        bool kept[MAX_COUNT];
        search_smallest(patch.count, kept, ask_patch, &patch);
        g_assert_cmpuint(mask_of(kept, patch.count), ==, patch.needed);
        if (!patch.tangled)
            g_assert_cmpint(patch.questions, <=, 7);
    }
}

static Answer ask_history(guint index, void *context) {
    char *history = context;
    char letter = history[index];
    g_assert_cmpint(letter, !=, '!');
    history[index] = '!';
    return letter == 'y' ? ANSWER_YES : letter == 'n' ? ANSWER_NO : ANSWER_UNKNOWN;
}

static void test_boundary(void) {
    for (int round = 0; round < ROUNDS; round++) {
        char history[MAX_COUNT + 1] = "y";
        int count = g_test_rand_int_range(1, MAX_COUNT);
        int change = g_test_rand_int_range(1, count + 1);
        for (int i = 1; i < count; i++)
            history[i] = *(g_test_rand_int_range(0, 4) == 0 ? "?" : i < change ? "y" : "n");
        guint last_yes = (guint)(strrchr(history, 'y') - history);
        guint first_no = (guint)strcspn(history, "n");
        Boundary boundary = search_boundary((guint)count, ask_history, history);
        g_assert_cmpuint(boundary.last_yes, ==, last_yes);
        g_assert_cmpuint(boundary.first_no, ==, first_no);
    }
}

typedef struct {
    guint count;
    const bool *needed;
    guint questions;
} Haystack;

static void ask_haystack(const GPtrArray *choices, Answer *answers, void *context) {
    Haystack *haystack = context;
    FOR_EACH (const bool, chosen, choices) {
        haystack->questions++;
        answers[chosen_index] = ANSWER_YES;
        for (guint i = 0; i < haystack->count; i++)
            if (haystack->needed[i] && !chosen[i])
                answers[chosen_index] = ANSWER_NO;
    }
}

static void test_thinning_finds_just_the_needles(void) {
    for (int round = 0; round < ROUNDS; round++) {
        guint count = (guint)g_test_rand_int_range(1, round % 50 ? MAX_COUNT : 20000);
        g_autofree bool *needed = g_new0(bool, count);
        g_autofree bool *kept = memset(g_malloc(count), true, count);
        guint needles = (guint)g_test_rand_int_range(0, 5);
        for (guint i = 0; i < needles; i++)
            needed[g_test_rand_int_range(0, (int)count)] = true;
        Haystack haystack = {count, needed, 0};
        g_assert_true(
            search_thin(count, kept,
                        &(Thinning){1 + (guint)round % 4, 64, round % 3, ask_haystack, &haystack}));
        g_assert_cmpmem(kept, count, needed, count);
        g_assert_cmpuint(haystack.questions, <=, 1 + 8 * needles * g_bit_storage(count));
    }
}

static void test_thinning_gives_up_on_what_is_all_needed(void) {
    const guint count = 5000;
    g_autofree bool *needed = memset(g_malloc(count), true, count);
    g_autofree bool *kept = g_memdup2(needed, count);
    Haystack haystack = {count, needed, 0};
    search_thin(count, kept, &(Thinning){2, 64, true, ask_haystack, &haystack});
    g_assert_cmpmem(kept, count, needed, count);
    g_assert_cmpuint(haystack.questions, <, count / 5);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/search/nothing-can-be-dropped", test_nothing_can_be_dropped);
    g_test_add_func("/search/boundary", test_boundary);
    g_test_add_func("/search/one-among-twenty", test_one_among_twenty);
    g_test_add_func("/search/needles", test_thinning_finds_just_the_needles);
    g_test_add_func("/search/all-needed", test_thinning_gives_up_on_what_is_all_needed);
    return g_test_run();
}
