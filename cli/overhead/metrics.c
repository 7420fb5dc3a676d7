#include "overhead/metrics.h"

#include <math.h>

const char *const metric_source_names[] = {NULL, "clock", "rusage", "software", "hardware"};

#define REPORTED(field) offsetof(StopwatchReport, field)

static const struct {
    const char *name;
    const char *title;
    Unit unit;
    CounterKind counter;
    MetricSource fallback; /* used if the counter does not work */
    size_t field;          /* the offset of the fallback in a StopwatchReport */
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

void metric_methods_probe(MetricMethod methods[METRIC_COUNT]) {
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        MetricMethod *method = &methods[i];
        *method = (MetricMethod){
            metrics[i].name, metrics[i].title, metrics[i].unit, metrics[i].fallback, {0}};
        if (metrics[i].counter == COUNTER_NONE)
            continue;
        method->counter = counter_probe(metrics[i].counter);
        if (!method->counter.obstacle)
            method->source = counter_is_hardware(&method->counter) ? FROM_HARDWARE : FROM_SOFTWARE;
    }
}

bool metric_uses_counter(const MetricMethod *method) {
    return method->source >= FROM_SOFTWARE;
}

bool run_counters_attach(RunCounters *counters, const MetricMethod methods[METRIC_COUNT], int pid,
                         GError **error) {
    counters->methods = methods;
    for (Metric i = 0; i < METRIC_COUNT; i++)
        counters->fds[i] = -1;
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        struct perf_event_attr attributes = counter_attributes(&methods[i].counter);
        if (metric_uses_counter(&methods[i]) &&
            (counters->fds[i] = counter_open(&attributes, pid, -1)) < 0)
            return FAIL(error, "cannot count %s: %s", methods[i].title,
                        g_strerror(-counters->fds[i]));
    }
    return true;
}

void run_counters_read(const RunCounters *counters, const StopwatchReport *report,
                       double values[METRIC_COUNT]) {
    for (Metric i = 0; i < METRIC_COUNT; i++) {
        const MetricMethod *method = &counters->methods[i];
        if (metric_uses_counter(method))
            values[i] = counter_read(&method->counter, counters->fds[i]);
        else if (method->source != FROM_NOWHERE)
            values[i] = (double)G_STRUCT_MEMBER(int64_t, report, metrics[i].field);
        else
            values[i] = NAN;
    }
}

void run_counters_clear(RunCounters *counters) {
    for (Metric i = 0; counters->methods && i < METRIC_COUNT; i++)
        fd_clear(&counters->fds[i]);
}
