/* Compares two series of measurements that were taken in pairs. Pure: the same values always give
 * the same answer. What is not known is NAN throughout. */
#pragma once

#include "util/util.h"

#include <math.h>

enum {
    STATISTICS_CONFIDENCE = 95, /* per cent */
    STATISTICS_MIN_PAIRS = 3,   /* for an interval */
};

typedef struct {
    double before;
    double after;
} Pair;

typedef struct {
    double value;
    double low; /* the confidence interval */
    double high;
} Estimate;

typedef enum {
    CHANGE_UNKNOWN, /* there are too few pairs */
    CHANGE_WITHIN_NOISE,
    CHANGE_REAL,
} Change;

typedef struct {
    Pair median;
    Estimate difference; /* of the medians: after - before */
    Estimate ratio;      /* after / before; unknown if that is 0 */
    Change change;
} Comparison;

/* No value may be negative. A pair with an unknown value is left out.
 *
 * An interval is the estimate's standard error, by a bootstrap over the pairs, times Student's t.
 * The bootstrap's own percentiles are far too narrow for a handful of pairs. */
Comparison statistics_compare(const Pair *pairs, guint count);
