/* Decides how often a case is replayed. One replay tells little about a case that fails only
 * sometimes, so the rate of its failures is measured, and a pass has to be repeated accordingly. */
#pragma once

#include "run/runner.h"

/* Replays the request as often as the goal needs, and fills in the result's outcomes, steadiness
 * and count. `control` may be NULL. `mode` is how the request's code was built. */
void series_run(const ReplayRequest *request, const ReplayRequest *control, RunGoal goal,
                BuildMode mode, RunResult *result, GError **error);
