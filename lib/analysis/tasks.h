/* The analyses as a front end asks for them. Each runs on the task's fault, and has the daemon
 * store what is worth keeping.
 *
 * A search that is cancelled or runs out of time may still have a result. It is then returned with
 * a `shortfall`, which says why the search stopped, and which the caller frees. If there is no
 * result because of the fault itself or the time limit, the error is AFID_ERROR_NO_RESULT. */
#pragma once

#include "analysis/analysis.h"
#include "faults/task.h"

/* Verifies the fix first, if that has not been done. */
Isolation *task_isolate(FaultTask *task, char **shortfall, GError **error);
Blame *task_blame(FaultTask *task, char **shortfall, GError **error);

/* These two have the shortfall in their results. */
Minimum *task_minimize(FaultTask *task, GError **error);
Location *task_locate(FaultTask *task, GError **error);

/* Writes a test that needs no afid into `folder`, and adds to `warnings`. */
bool task_write_test(const FaultTask *task, const char *folder, GPtrArray *warnings,
                     GError **error);

/* Fails unless the fault fails in every replay, as work on variants of its case requires.
 * `participle` completes the message "fault 3 cannot be ...". */
bool task_require_steady(const FaultTask *task, const char *participle, GError **error);
