/* The quantities that are measured of a run, and where each comes from. */
#pragma once

#include "overhead/perf/counters.h"
#include "overhead/stopwatch_protocol.h"

typedef enum {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_CYCLES,
    METRIC_INSTRUCTIONS,
    METRIC_CACHE_MISSES,
    METRIC_BRANCH_MISSES,
    METRIC_PAGE_FAULTS,
    METRIC_CONTEXT_SWITCHES,
    METRIC_PEAK_MEMORY,
    METRIC_COUNT,
} Metric;

typedef enum {
    UNIT_NANOSECONDS,
    UNIT_EVENTS,
    UNIT_BYTES,
} Unit;

/* From the poorest to the best. */
typedef enum {
    FROM_NOWHERE,
    FROM_CLOCK,
    FROM_RUSAGE,
    FROM_SOFTWARE,
    FROM_HARDWARE,
} MetricSource;

/* NULL for FROM_NOWHERE. */
extern const char *const metric_source_names[];

/* How one metric is taken on this machine. */
typedef struct {
    const char *name;
    const char *title;
    Unit unit;
    MetricSource source;
    Counter counter; /* COUNTER_NONE if perf has none */
} Gauge;

void gauges_probe(Gauge gauges[METRIC_COUNT]);

/* Whether the metric comes from its counter. */
bool gauge_counts(const Gauge *gauge);

/* The counters of one run. */
typedef struct {
    const Gauge *gauges; /* NULL until they are attached */
    int fds[METRIC_COUNT];
} Meters;

/* They start at the process's next exec. */
bool meters_attach(Meters *meters, const Gauge gauges[METRIC_COUNT], int pid, GError **error);

/* What could not be counted is NAN. */
void meters_read(const Meters *meters, const StopwatchReport *report, double values[METRIC_COUNT]);

void meters_clear(Meters *meters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Meters, meters_clear)
