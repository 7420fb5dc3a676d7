#include "overhead/statistics.h"

enum {
    ROUNDS = 200,
    MAX_PAIRS = 30,
};

static double normal(void) {
    return sqrt(-2 * log(1 - g_test_rand_double())) * cos(2 * G_PI * g_test_rand_double());
}

/* Like timings: skewed, with a drift that both sides share and an outlier now and then. */
static void draw(Pair *pairs, guint count, double ratio) {
    for (guint i = 0; i < count; i++) {
        double level = 1000 * exp(0.03 * normal());
        double times[2];
        for (int side = 0; side < 2; side++)
            times[side] = level * exp(0.05 * normal()) * (g_test_rand_double() < 0.03 ? 3 : 1);
        pairs[i] = (Pair){times[0], times[1] * ratio};
    }
}

static void test_medians(void) {
    Pair pairs[] = {{5, 30}, {1, 10}, {NAN, 99}, {3, 20}, {7, NAN}, {900, 40}};
    Comparison odd = statistics_compare(pairs, 5);
    g_assert_cmpfloat(odd.median.before, ==, 3);
    g_assert_cmpfloat(odd.median.after, ==, 20);
    Comparison even = statistics_compare(pairs, 6);
    g_assert_cmpfloat(even.difference.value, ==, 25 - 4);
    g_assert_cmpfloat(even.ratio.value, ==, 25.0 / 4);
}

static void test_what_is_unknown(void) {
    Comparison nothing = statistics_compare((Pair[]){{NAN, NAN}}, 1);
    g_assert_true(isnan(nothing.median.before) && isnan(nothing.ratio.value));
    Comparison two = statistics_compare((Pair[]){{1, 2}, {1, 2}}, 2);
    g_assert_true(two.ratio.value == 2 && isnan(two.ratio.low) && two.change == CHANGE_UNKNOWN);
    Comparison from_zero = statistics_compare((Pair[]){{0, 5}, {0, 5}, {0, 5}}, 3);
    g_assert_true(isnan(from_zero.ratio.value) && isnan(from_zero.ratio.high));
    g_assert_cmpint(from_zero.change, ==, CHANGE_REAL);
    Comparison some_zeros = statistics_compare((Pair[]){{0, 5}, {1, 6}, {1, 5}}, 3);
    g_assert_true(some_zeros.ratio.low < 5 && some_zeros.ratio.high > 5);
    Comparison same = statistics_compare((Pair[]){{4, 4}, {4, 4}, {4, 4}}, 3);
    g_assert_cmpint(same.change, ==, CHANGE_WITHIN_NOISE);
}

static void test_intervals_hold_the_truth(void) {
    static const guint counts[] = {STATISTICS_MIN_PAIRS, 6, MAX_PAIRS};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        int held = 0;
        int false_alarms = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Pair pairs[MAX_PAIRS];
            double truth = round % 2 ? 1 : g_test_rand_double_range(1, 4);
            draw(pairs, counts[i], truth);
            Comparison found = statistics_compare(pairs, counts[i]);
            held += found.ratio.low <= truth && truth <= found.ratio.high;
            false_alarms += truth == 1 && found.change == CHANGE_REAL;
        }
        g_test_message("%u pairs: %d of %d held", counts[i], held, ROUNDS);
        g_assert_cmpint(held, >=, ROUNDS * 92 / 100);
        g_assert_cmpint(false_alarms, <=, ROUNDS / 2 * 8 / 100);
    }
}

static void test_a_tenth_is_told_from_noise(void) {
    int told = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Pair pairs[MAX_PAIRS];
        draw(pairs, MAX_PAIRS, 1.1);
        told += statistics_compare(pairs, MAX_PAIRS).change == CHANGE_REAL;
    }
    g_assert_cmpint(told, >=, ROUNDS * 90 / 100);
}

static void test_swapping_sides_inverts(void) {
    for (int round = 0; round < ROUNDS / 10; round++) {
        Pair pairs[MAX_PAIRS];
        Pair swapped[MAX_PAIRS];
        guint count = (guint)g_test_rand_int_range(STATISTICS_MIN_PAIRS, MAX_PAIRS);
        draw(pairs, count, 1.05);
        for (guint i = 0; i < count; i++)
            swapped[i] = (Pair){pairs[i].after, pairs[i].before};
        Comparison one = statistics_compare(pairs, count);
        Comparison other = statistics_compare(swapped, count);
        g_assert_cmpfloat_with_epsilon(one.ratio.low * other.ratio.high, 1, 1e-9);
        g_assert_cmpfloat_with_epsilon(one.difference.low, -other.difference.high, 1e-6);
        g_assert_cmpint(one.change, ==, other.change);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/statistics/medians", test_medians);
    g_test_add_func("/statistics/what-is-unknown", test_what_is_unknown);
    g_test_add_func("/statistics/intervals-hold-the-truth", test_intervals_hold_the_truth);
    g_test_add_func("/statistics/a-tenth-is-told-from-noise", test_a_tenth_is_told_from_noise);
    g_test_add_func("/statistics/swapping-sides-inverts", test_swapping_sides_inverts);
    return g_test_run();
}
