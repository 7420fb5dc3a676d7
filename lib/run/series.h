/* Decides how often a case is replayed. One replay tells little about a case that fails only
 * sometimes, so the rate of its failures is measured, and a pass has to be repeated accordingly. */
#pragma once

#include "run/runner.h"

typedef struct {
    RunGoal kind;
    /* A sanitizer's report is the answer, so no other crash is looked for. This is for a sanitizer
     * that afid has added, which reports the case's crash in its own way each time. */
    bool accepts_report;
} SeriesGoal;

/* Replays the request as often as the goal needs, and fills in the result's outcomes, steadiness
 * and count. `control` may be NULL. */
void series_run(const ReplayRequest *request, const ReplayRequest *control, SeriesGoal goal,
                RunResult *result, GError **error);
