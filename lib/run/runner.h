/* lib/run builds a tree of sources and runs cases on it, both in a sandbox.
 *
 * A Runner is the one way to do that. It does not know whether its trees, recipes and cases come
 * from the store, a bundle or a git commit, and it makes no query. It reports what happened.
 * faults/fix_check.h decides what that means.
 *
 *     g_autoptr(Runner) runner = runner_new(&context);
 *     runner_add_recipe(runner, recipe, BUILD_BY_CALLS);    or runner_use_code, for no build
 *     if (runner_build(runner, tree, 0, error) && !runner->build_failure)
 *         result = runner_run(runner, test_case, &options, error);
 *
 * A runner can then build another tree, and repeats only the calls that the difference affects.
 *
 * The parts:
 *     runner.c  tries the recipes in turn, and chooses the code that a case is given
 *     series.c  decides how often a case is run, since it may fail only sometimes
 *     machine.c finds out which monitors and engines work here, for `afid doctor`
 *     build/    the Builder, which follows one recipe (model/recipe.h)
 *     replay/   one run of one case in the sandbox
 *
 * To get a new kind of result, such as the lines that ran, add a flag that
 * asks for it to RunOptions, and a member to RunResult.
 *
 * All calls block, and SIGPIPE must be ignored. Several threads may call runner_run on one runner,
 * as long as none calls runner_build. The context must outlive the runner. */
#pragma once

#include "model/verdict.h"
#include "run/build/builder.h"

/* Callers may read the members, and set none. */
typedef struct {
    const RunContext *context;
    GPtrArray *builders; /* one for each recipe */
    GPtrArray *code;     /* from runner_use_code, or NULL */
    bool is_later;       /* as in a ReplayRequest */
    Tree *tree;          /* the sources of the code that runs; NULL if they are not known */
    guint recipe;        /* the index of the recipe that has built the tree */
    char *build_failure; /* why no recipe builds the tree, or NULL */
    int64_t builds;      /* how many have been started */
} Runner;

Runner *runner_new(const RunContext *context);
Runner *runner_ref(Runner *runner);
void runner_unref(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_unref)

/* Takes `recipe`. Returns its builder, which belongs to the runner. */
Builder *runner_add_recipe(Runner *runner, Recipe *recipe, BuildMode mode);

/* Gives the runner code that is built already, from `tree` if that is not NULL. Takes `code`, an
 * array of Code in which the last entry for a place counts. Whatever the runner builds later
 * replaces the code at the same place. `is_later` is as in a ReplayRequest. */
void runner_use_code(Runner *runner, GPtrArray *code, Tree *tree, bool is_later);

/* Builds the tree by the first recipe that can, from the index `first` on. If none can, it sets
 * `build_failure` and still returns true. It fails if afid cannot tell, or the budget is spent. */
bool runner_build(Runner *runner, Tree *tree, guint first, GError **error);

/* Returns the builder that has built the tree, or NULL if the runner has no recipe. */
Builder *runner_builder(const Runner *runner);

/* What a run is to find out, which decides how often the case is replayed. */
typedef enum {
    RUN_SINGLE,         /* one replay, for searches that confirm their results later */
    RUN_ONCE,           /* more only if it crashes in another way, which may be chance */
    RUN_UNTIL_SURE,     /* as RUN_ONCE, but a flaky case has to pass many times in a row */
    RUN_EXPECT_PASS,    /* as RUN_UNTIL_SURE, and the pass of a steady case is repeated too */
    RUN_EXPECT_FAILURE, /* until it fails, and then to measure how often it does */
} RunGoal;

typedef struct {
    RunGoal goal;
    Steadiness steadiness; /* as measured earlier; all zero if it has not been */
    int64_t time_bound;    /* of one replay, in nanoseconds; 0 stands for runner_time_bound */
    int cancel_fd;         /* if positive, it ends the run in place of the context's budget */
    /* Code on which the case has failed, or NULL. After a pass the case is run on that too, to see
     * whether it is the machine that has changed. */
    const Runner *control;
    /* These seven are as in a ReplayRequest. */
    bool keeps_alignment;
    bool finds_tests;
    bool observes;
    bool is_sealed;
    bool keeps_additions;
    GHashTable *contents;
    const Failure *shared; /* needs the context's `replays` */
} RunOptions;

typedef struct {
    /* The replay that tells most: one that fails as the case did, else one that fails in any way,
     * else a pass. It has the failure and, with `observes`, the output and the files written. */
    ReplayOutcome *outcome;
    ReplayOutcome *control; /* the same for the control, or NULL if none was run */
    Steadiness steadiness;  /* that of the options, unless this run has measured it */
    int64_t replays;
    GPtrArray *reports;       /* the TestReport of each replay that has one, except the control's */
    GHashTable *code;         /* by path: the Code that the case was given */
    const char *foreign_code; /* after a build: code that ran and is not of the tree, or NULL */
} RunResult;

/* Returns NULL if afid or the machine is at fault, or the budget is spent. */
RunResult *runner_run(const Runner *runner, const Case *test_case, const RunOptions *options,
                      GError **error);
void run_result_free(RunResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunResult, run_result_free)

/* Returns the request that runner_run would replay, for a caller that changes it, as to start a
 * debugger. The caller frees its `code`. */
ReplayRequest runner_request(const Runner *runner, const Case *test_case,
                             const RunOptions *options);

/* Returns a new table of the Code that the case would be given, by path. */
GHashTable *runner_code_for(const Runner *runner, const Case *test_case);

/* The usual time bound: three times the program's longest recent run, and at least 10 s. */
int64_t runner_time_bound(const RunContext *context, const Case *test_case);

/* The time that a run must outlast to count as a hang, given how long it takes with the fix. */
int64_t runner_hang_bound(int64_t fixed_duration);

/* Whether the replay ran to its end and either succeeded or, if the case is a crash or a hang,
 * exited with an error status. `outcome` may be NULL. */
bool outcome_is_orderly(const ReplayOutcome *outcome, const Case *test_case);
