/* The inside of a FaultJob: it reads a stored fault's trees, recipes and cases, and hands them to
 * the runner and the fix check.
 *
 * The first error stops a job, and stays in its `error`. From then on queries give no rows and no
 * tree builds, so check fault_job_has_stopped before drawing a conclusion. */
#pragma once

#include "faults/judge/test_code.h"
#include "faults/prove/prove.h"
#include "faults/prove/recorded_recipe.h"

struct FaultJob {
    Storage storage;
    RunContext context;
    Budget *budget;
    Settings *settings;
    Fault *fault;
    Project *project;
    FixCheck check;
    int64_t build;      /* its stored code is used for whatever is not rebuilt */
    GPtrArray *cases;   /* CaseRow: those that are run, all of which must pass for a pass */
    GPtrArray *checked; /* a CheckedCase for each */
    int64_t rebuilds;
    GError *error;
};

/* Whether the job has been cancelled, is out of time, or has met an error. */
bool fault_job_has_stopped(FaultJob *job);

/* Drops the job's cases, and sets the build of those that are added next. */
void fault_job_use_build(FaultJob *job, int64_t build);
/* Adds a copy of the row. */
CheckedCase *fault_job_add_case(FaultJob *job, const CaseRow *row);
/* test_selection.c: chooses which tests are run for the case at that index. A job that shares its
 * replays runs all that its build has fixed. */
void fault_job_select_tests(FaultJob *job, guint index);
/* From now on, each case is run for this job alone. Returns whether any was shared before. */
bool fault_job_stop_sharing(FaultJob *job);
/* stored_program_is_test, as of the job's build. */
bool fault_job_runs_test(FaultJob *job, const CaseRow *row);

/* Returns that build's revision. If it cannot be read, the tree is empty and the job stops. */
Tree *fault_job_tree(FaultJob *job, int64_t build);

Recipe *fault_job_recipe(FaultJob *job, const GArray *artifacts);

/* test_sources_find, for two verdicts of that case. It never returns NULL. */
TestCode *fault_job_tests(FaultJob *job, const CaseRow *row, const Verdict *before,
                          const Verdict *now);

/* Returns a runner that has the stored code of the job's build, and no recipe yet. */
Runner *fault_job_runner(FaultJob *job);

/* fix_check_tree with the job's cases. It never returns NULL: if the job has stopped, the result
 * says that the tree does not build. */
CheckResult *fault_job_check(FaultJob *job, Runner *runner, Tree *tree, RunGoal goal);
