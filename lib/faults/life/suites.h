/* The life of a suite: a failing run whose tests each have a result.
 *
 * Its command, code and inputs are stored once, in a row of status CASE_SUITE, and only that row is
 * replayed. The tests that fail with one signature are one case of that signature's fault. Such a
 * case is a member of the suite: it has its own verdicts, and shares all the rest.
 *
 * When the same command fails again, the run waits until the suite has been replayed on the same
 * code. If that has shown no unknown failure, the run is only counted. Otherwise it becomes a suite
 * itself, and takes the members over. So a build costs about one run for each command. */
#pragma once

#include "faults/life/life.h"

enum {
    SUITE_MAX_FAULTS = 2000 /* from one run; further failing tests are only counted */
};

/* suite_members.c */

/* Makes members of failures that the judge has located, each of one test. `run` is the pending
 * fault of the developer's run that had them, whose row this reuses or deletes. It is NULL if only
 * a replay had them. */
void suite_add_failures(FaultLife *life, const Trial *trial, const Judge *judge,
                        const GPtrArray *failures, Fault *run, GError **error);

/* For a trial with build 0 that has failed tests: turns its case into a suite. */
void suite_confirm(FaultLife *life, Trial *trial, GError **error);

/* For a trial with build 0 and a precedent: counts the run for each fault that it has met. */
void suite_count_repeat(FaultLife *life, const Trial *trial, GError **error);

/* These two are for renaming a case that was stored as a whole process, and has failed tests. */

/* Returns the failure of those tests that are most like the fault, or NULL. */
Failure *suite_failure_like(const Trial *trial, const Judge *judge, const Fault *fault);
/* Saves a copy of the row as a suite, and makes the row its member, which the caller saves. */
void suite_split_off(Store *store, CaseRow *row, const TestReport *report, GError **error);

/* suite_verdicts.c: for the trial of a suite on a later build. */
void suite_add_verdicts(FaultLife *life, Trial *trial, bool is_retry, GError **error);
