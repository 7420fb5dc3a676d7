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
} MetricMethod;

void metric_methods_probe(MetricMethod methods[METRIC_COUNT]);

/* Whether the metric comes from its perf counter. */
bool metric_uses_counter(const MetricMethod *method);

/* The counters of one run. */
typedef struct {
    const MetricMethod *methods; /* NULL until they are attached */
    int fds[METRIC_COUNT];
} RunCounters;

/* The counters start at the process's next exec. */
bool run_counters_attach(RunCounters *counters, const MetricMethod methods[METRIC_COUNT], int pid,
                         GError **error);

/* A value that could not be counted is NAN. */
void run_counters_read(const RunCounters *counters, const StopwatchReport *report,
                       double values[METRIC_COUNT]);

void run_counters_clear(RunCounters *counters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunCounters, run_counters_clear)
