/* A quick look at what a program has printed, for signs of a failed test.
 *
 * After a command that exits 0, the wrapper asks this whether to start the recorder at all. So it
 * errs towards yes, but knows what passing suites print, such as "0 failed" and "ok 3 - fails on
 * null". The exact reading is left to lib/lang. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `bytes` may hold anything, including colours. */
bool output_mentions_failure(const char *bytes, size_t size);
