/* The part of a replay that gets a result for each test (lang/test_results.h). */
#pragma once

#include "run/replay/scratch.h"
#include "run/replay/transcript.h"

/* Whether the replay is to have a TestReport. */
static inline bool test_run_is_wanted(const ReplayRequest *request) {
    return (request->finds_tests || request->test_case->framework) && request->terminal <= 0;
}

/* Changes the arguments and variables of `command` so that the suite reports its tests, and sets
 * ReplayOutcome.asked. With a `results_file`, this is a run for the stacks of caught failures, and
 * that is set as for SandboxJob. */
bool test_run_prepare(Scratch *scratch, Case *command, const char **results_file, GError **error);

/* Sets ReplayOutcome.tests, once the outcome has its report and the failure of the process. */
void test_run_conclude(Scratch *scratch, const Transcript *transcript);

/* Whether the run may be of a compiled suite that prints only its failures. Its output then does
 * not show that it has run to its end. Call it after test_run_prepare. */
bool test_run_needs_exit_stack(const ReplayRequest *request, const ReplayOutcome *outcome);
