/* The two ways in which `afid overhead` shows its result. */
#pragma once

#include "overhead/overhead.h"
#include "util/record.h"

enum {
    OVERHEAD_JSON_DIGITS = 7
};

/* overhead_json.c */
json_t *overhead_to_json(const Overhead *overhead, const GPtrArray *command);

/* overhead_report.c */
void overhead_print_report(const Overhead *overhead, const GPtrArray *command);
/* Why a gauge is not its counter's; NULL if it is, or has none. */
char *overhead_gauge_obstacle(const Gauge *gauge);
