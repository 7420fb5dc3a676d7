#include "overhead/metrics.h"

#include <math.h>

const char *const metric_source_names[] = {NULL, "clock", "rusage", "software", "hardware"};

#define REPORTED(field) offsetof(StopwatchReport, field)

static const struct {
    const char *name;
    const char *title;
    Unit unit;
    CounterKind counter;
    MetricSource fallback; /* without the counter */
    size_t field;          /* where the fallback is */
} metrics[METRIC_COUNT] = {
    {"wall", "wall time", UNIT_NANOSECONDS, COUNTER_NONE, FROM_CLOCK, REPORTED(wall)},
    {"cpu", "CPU time", UNIT_NANOSECONDS, COUNTER_TASK_CLOCK, FROM_RUSAGE, REPORTED(cpu)},
    {"cycles", "cycles", UNIT_EVENTS, COUNTER_CYCLES, FROM_NOWHERE, 0},
    {"instructions", "instructions", UNIT_EVENTS, COUNTER_INSTRUCTIONS, FROM_NOWHERE, 0},
    {"cache_misses", "cache misses", UNIT_EVENTS, COUNTER_CACHE_MISSES, FROM_NOWHERE, 0},
    {"branch_misses", "branch misses", UNIT_EVENTS, COUNTER_BRANCH_MISSES, FROM_NOWHERE, 0},
    {"page_faults", "page faults", UNIT_EVENTS, COUNTER_PAGE_FAULTS, FROM_RUSAGE,
     REPORTED(page_faults)},
    {"context_switches", "context switches", UNIT_EVENTS, COUNTER_CONTEXT_SWITCHES, FROM_RUSAGE,
     REPORTED(context_switches)},
    {"peak_memory", "peak memory", UNIT_BYTES, COUNTER_NONE, FROM_RUSAGE, REPORTED(peak_memory)},
};

void gauges_probe(Gauge gauges[METRIC_COUNT]) {
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        Gauge *gauge = &gauges[i];
        *gauge =
            (Gauge){metrics[i].name, metrics[i].title, metrics[i].unit, metrics[i].fallback, {0}};
        if (metrics[i].counter == COUNTER_NONE)
            continue;
        gauge->counter = counter_probe(metrics[i].counter);
        if (!gauge->counter.obstacle)
            gauge->source = counter_is_hardware(&gauge->counter) ? FROM_HARDWARE : FROM_SOFTWARE;
    }
}

bool gauge_counts(const Gauge *gauge) {
    return gauge->source >= FROM_SOFTWARE;
}

bool meters_attach(Meters *meters, const Gauge gauges[METRIC_COUNT], int pid, GError **error) {
    meters->gauges = gauges;
    for (Metric i = 0; i < METRIC_COUNT; i++)
        meters->fds[i] = -1;
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        struct perf_event_attr attributes = counter_attributes(&gauges[i].counter);
        if (gauge_counts(&gauges[i]) && (meters->fds[i] = counter_open(&attributes, pid, -1)) < 0)
            return FAIL(error, "cannot count %s: %s", gauges[i].title, g_strerror(-meters->fds[i]));
    }
    return true;
}

void meters_read(const Meters *meters, const StopwatchReport *report, double values[METRIC_COUNT]) {
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        const Gauge *gauge = &meters->gauges[i];
        if (gauge_counts(gauge))
            values[i] = counter_read(&gauge->counter, meters->fds[i]);
        else if (gauge->source != FROM_NOWHERE)
            values[i] = (double)G_STRUCT_MEMBER(int64_t, report, metrics[i].field);
        else
            values[i] = NAN;
    }
}

void meters_clear(Meters *meters) {
    for (Metric i = 0; meters->gauges && i < METRIC_COUNT; i++)
        fd_clear(&meters->fds[i]);
}
