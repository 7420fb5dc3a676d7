#include "overhead/statistics.h"

enum {
    RESAMPLES = 500,
    SEED = 1,
};

typedef struct {
    double value;
    guint pair;
} Ranked;

/* Each side is sorted once. A resample only says how often it has drawn each pair. */
typedef struct {
    GArray *before;
    GArray *after;
} Sides;

/* A running variance, after Welford. */
typedef struct {
    double count;
    double mean;
    double squares;
} Spread;

static void spread_add(Spread *spread, double value) {
    double step = value - spread->mean;
    spread->mean += step / ++spread->count;
    spread->squares += step * (value - spread->mean);
}

static double spread_deviation(const Spread *spread) {
    return sqrt(spread->squares / (spread->count - 1));
}

/* The two-sided 95% point: from a table, and then by its expansion around the normal one. */
static double student_t(guint freedom) {
    static const double first[] = {NAN, 12.706, 4.303, 3.182, 2.776};
    if (freedom < G_N_ELEMENTS(first))
        return first[freedom];
    return 1.960 + (2.372 + (2.823 + 2.556 / freedom) / freedom) / freedom;
}

static int compare_ranked(gconstpointer a, gconstpointer b) {
    double left = ((const Ranked *)a)->value;
    double right = ((const Ranked *)b)->value;
    return (left > right) - (left < right);
}

static double value_at(const GArray *side, const guint *drawn, guint rank) {
    const Ranked *at = (const Ranked *)side->data;
    for (guint passed = drawn[at->pair]; passed <= rank; passed += drawn[at->pair])
        at++;
    return at->value;
}

static double median_of(const GArray *side, const guint *drawn) {
    return (value_at(side, drawn, (side->len - 1) / 2) + value_at(side, drawn, side->len / 2)) / 2;
}

static Pair medians_of(const Sides *sides, const guint *drawn) {
    return (Pair){median_of(sides->before, drawn), median_of(sides->after, drawn)};
}

static void add_intervals(Comparison *result, const Sides *sides) {
    guint count = sides->before->len;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    Spread differences = {0};
    Spread log_ratios = {0};
    for (int i = 0; i < RESAMPLES; i++) {
        g_autofree guint *drawn = g_new0(guint, count);
        for (guint draw = 0; draw < count; draw++)
            drawn[g_rand_int_range(random, 0, (int)count)]++;
        Pair median = medians_of(sides, drawn);
        spread_add(&differences, median.after - median.before);
        spread_add(&log_ratios, log(median.after / median.before));
    }
    double margin = student_t(count - 1) * spread_deviation(&differences);
    double factor = exp(student_t(count - 1) * spread_deviation(&log_ratios));
    Estimate *difference = &result->difference;
    Estimate *ratio = &result->ratio;
    difference->low = difference->value - margin;
    difference->high = difference->value + margin;
    /* Small counts can have a median of 0, which has no logarithm. */
    double relative = margin / result->median.before;
    ratio->low = isfinite(factor) ? ratio->value / factor : ratio->value - relative;
    ratio->high = isfinite(factor) ? ratio->value * factor : ratio->value + relative;
    ratio->low = ratio->low < 0 ? 0 : ratio->low;
    bool may_be_none =
        (difference->low <= 0 && difference->high >= 0) || (ratio->low <= 1 && ratio->high >= 1);
    result->change = may_be_none ? CHANGE_WITHIN_NOISE : CHANGE_REAL;
}

Comparison statistics_compare(const Pair *pairs, guint count) {
    g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(Ranked));
    g_autoptr(GArray) after = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < count; i++) {
        if (isnan(pairs[i].before) || isnan(pairs[i].after))
            continue;
        g_array_append_vals(before, &(Ranked){pairs[i].before, before->len}, 1);
        g_array_append_vals(after, &(Ranked){pairs[i].after, after->len}, 1);
    }
    Comparison result = {{NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}, CHANGE_UNKNOWN};
    if (before->len == 0)
        return result;
    g_array_sort(before, compare_ranked);
    g_array_sort(after, compare_ranked);
    Sides sides = {before, after};
    g_autofree guint *once = g_new0(guint, before->len);
    for (guint i = 0; i < before->len; i++)
        once[i] = 1;
    result.median = medians_of(&sides, once);
    result.difference.value = result.median.after - result.median.before;
    if (result.median.before > 0)
        result.ratio.value = result.median.after / result.median.before;
    if (before->len >= STATISTICS_MIN_PAIRS)
        add_intervals(&result, &sides);
    return result;
}
