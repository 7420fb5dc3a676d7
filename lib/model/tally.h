/* What a run of a suite has shown as a whole. A test's failure keeps the tally of its run.
 *
 * Many home-made suites print only their failures. If a later run does not name the test, that may
 * mean that it passes, that it was removed, or that the run did not get that far. Comparing the
 * tallies of the two runs tells which. */
#pragma once

#include "util/record.h"

enum {
    TALLY_MAX_NAMES = 32
};

/* The name of the one result of a suite that counts its failures, and does not name them. */
#define TALLY_UNNAMED_TESTS "(unnamed tests)"

typedef struct {
    int64_t ran;     /* how many tests passed or failed; 0 if the suite does not say */
    int64_t failed;  /* how many results are failures */
    GArray *failing; /* the g_str_hash of their names, if there are at most TALLY_MAX_NAMES */
    char *file;      /* the name of the one in which the first of them failed; may be NULL */
    int64_t line;
    bool has_summary; /* it ended with a line such as "3 tests, 1 failed" or "All tests passed" */
    /* It would print a summary after a pass too, so a run without one was cut short. */
    bool needs_summary;
    /* The function that ended it by exit(0), if that seems to be the code under test; or NULL. */
    char *exit_caller;
    bool has_name_in_program; /* in a failure's copy: the program's bytes hold the test's name */
} Tally;
DECLARE_RECORD(Tally, tally)

typedef enum {
    UNLISTED_UNKNOWN,
    UNLISTED_PASSES,
    UNLISTED_REMOVED,
} Unlisted;

/* What has become of a test that failed in the run `before`, and that `now` does not name. `now` is
 * of a run that did not crash, and `program` is the main code of that run. It may be NULL. */
Unlisted tally_judge_unlisted(const Tally *before, const Tally *now, const char *name,
                              GBytes *program);

/* For a suite that names all the tests that it runs: whether a new failure may have kept it from a
 * test that failed in the run `before`. The program must still have that test's name. */
bool tally_may_be_unreached(const Tally *before, const Tally *now, const char *name,
                            GBytes *program);

/* Whether the bytes hold the name, and not only as a part of a longer word. */
bool tally_program_has_name(GBytes *program, const char *name);
