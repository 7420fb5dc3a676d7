/* Finds the tests that failed for the developer and pass in the replay, as flaky ones may. Only
 * what the developer's run printed tells of those. */
#pragma once

#include "model/case.h"
#include "model/test_report.h"

/* Returns those of `replayed->passed` that Case.printed names as failing. */
GPtrArray *printed_unrepeated_failures(const Case *test_case, const TestNames *replayed);
