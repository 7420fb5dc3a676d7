/* The two ways in which `afid overhead` shows its result. */
#pragma once

#include "overhead/overhead.h"
#include "util/record.h"

enum {
    OVERHEAD_JSON_DIGITS = 7
};

json_t *overhead_to_json(const Overhead *overhead, const GPtrArray *command);

void overhead_print_report(const Overhead *overhead, const GPtrArray *command);

/* Returns why the metric is not taken from its perf counter, or NULL if it is or has none. */
char *metric_counter_obstacle(const MetricMethod *method);
