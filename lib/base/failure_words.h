/* A quick look at a program and at what it has written, for signs of a failed test.
 *
 * After a command that exits 0, the wrapper asks this whether to start the recorder at all. So it
 * errs towards yes, but knows what passing suites print, such as "0 failed" and "ok 3 - fails on
 * null". The exact reading is left to lib/lang. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `bytes` may hold anything, including colours. */
bool output_mentions_failure(const char *bytes, size_t size);

/* Estimates how many tests have failed by the JUnit XML in a text, or in a regular file. */
size_t report_count_failures(const char *bytes, size_t size);
size_t report_file_count_failures(const char *path);

/* Whether the name of a program, script or source says that it is a test. */
bool path_is_named_like_test(const char *path);

/* Whether the program, or its source, holds the words by which a suite tells of a failure. Only its
 * first 16 MB are searched. */
bool program_has_failure_words(const char *path);
