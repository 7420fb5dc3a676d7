/* Prints the Report of `afid try`, and of `afid verify` on a bundle. */
#pragma once

#include "share/check/checker.h"

/* Prints a line for each case, guard and side that was run. */
void check_report_print(const Report *report);

/* Adds the members `reason`, `missing` and `tests`. */
void check_report_add_json(json_t *object, const Report *report);
