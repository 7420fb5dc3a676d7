/* Reads what a suite printed for the developer, in the foreground.
 *
 * The replay decides which tests fail. But only this output shows that a run which exits 0 is worth
 * a replay, and that a test which fails in the sandbox did not fail outside it. */
#pragma once

#include "lang/test_results.h"

/* Reads the output as TAP, or else as lines of FAIL and PASS. Returns NULL if it is neither. */
TestReport *printed_results_read(const TestOutput *output);

/* Compares the failing tests of a replay with Case.printed, and returns the set of those that did
 * not fail for the developer. Returns NULL if that output names none of them as failing, and so
 * tells nothing. */
GHashTable *printed_sandbox_failures(const Case *test_case, const TestReport *report);
