/* Makes cases of the passing runs that the wrapper remembers. */
#pragma once

#include "model/case.h"

enum {
    RECALL_MAX_RUN_S = 3,
    RECALL_MAX_TESTS_S = 60,
};

/* Returns a copy of the case that is expected to pass. */
Case *case_blank(const Case *test_case);

/* The same with other arguments, and without the case's stdin and input files. */
Case *case_of_command(const Case *test_case, const GPtrArray *argv);

/* The same for a command that runs tests, but not those of the case's suite. */
Case *case_of_other_test(const Case *like, const GPtrArray *argv);

/* Returns a Case for each recent passing command of the same program that was quick, the newest
 * first. Only their words were recorded, so they have to get the files that are there now. */
GPtrArray *recall_passes(int home, const Case *test_case);

/* Returns a Case for each of a few other commands that have run tests and passed, in the project's
 * root or in the case's folder. Those that build first, as `make check` does, are left out. */
GPtrArray *recall_test_commands(int home, const char *root, const Case *test_case);
