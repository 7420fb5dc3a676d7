/* Mining: turns the commits of a git history into faults. docs/mining.md is the users' manual.
 *
 * For each commit, afid makes two trees: the parent's code with the commit's tests, and the commit
 * itself. A sandbox with an AFID_HOME and a daemon of its own then builds and tests both under the
 * wrapper, just as a developer would. So the fix is found, verified and isolated by the usual code.
 * Only bundles come out of the sandbox. They are checked as a stranger's are, and each becomes a
 * Fault that has a `mined` record in place of cases.
 *
 *     commits.c    lists the commits, and tells tests from code
 *     sides.c      makes the two trees, in a repository of afid's own
 *     workshop.c   one job's folder and its sandbox
 *     worker.c     what runs in that sandbox
 *     journal.c    the commits that were skipped, so that a later run can go on
 *     miner.c      runs the jobs, and stores their bundles */
#pragma once

#include "faults/faults.h"
#include "util/budget.h"

enum {
    MINE_MAX_JOBS = 256,
    MINE_MAX_SHARDS = 1000000,
    MINE_MAX_COMMITS = 2000000,
};

typedef enum {
    MINE_MINED,
    MINE_KNOWN, /* an earlier run has mined it */
    /* These are skipped without a build. */
    MINE_MERGE,
    MINE_NO_PARENT,
    MINE_NO_TESTS,
    MINE_NO_CODE,
    /* These are skipped for what the runs have shown. */
    MINE_PASSES_BEFORE,
    MINE_FEATURE,
    MINE_FLAKY,
    MINE_NOT_VERIFIED,
    /* From here on, the machine may be the cause. So a later run tries them again. */
    MINE_STILL_FAILS,
    MINE_UNREPRODUCED,
    MINE_MISSING_DEPENDENCY,
    MINE_BUILD_FAILED,
    MINE_MISSING_OBJECTS,
    MINE_TIMEOUT,
    MINE_ERROR,
    MINE_OUTCOMES,
} MineOutcome;

extern const char *const mine_outcome_names[];

typedef struct {
    char *commit;
    char *subject;
    MineOutcome outcome;
    char *detail;   /* may be NULL */
    GArray *faults; /* their numbers */
    int64_t duration;
} MineResult;
DECLARE_RECORD(MineResult, mine_result)

typedef struct {
    const char *range; /* as for git log */
    const char *build; /* shell commands; `build` may be NULL */
    const char *test;
    guint jobs;
    guint shard; /* only commits whose id is this, modulo `shards`, are mined */
    guint shards;
    Effort effort; /* its time limit is for each commit */
    /* Is called for each commit that has needed a build, once it is done. May be NULL. */
    void (*saw_result)(const MineResult *result);
} MineOptions;

/* Returns the MineResult of each commit, oldest first. If the work is cancelled, it has those that
 * are done. `root` is the project's, and lies in a git checkout. */
GPtrArray *mine(const AfidHome *home, const char *root, const MineOptions *options, GError **error);

/* worker.c: the program of the sandbox. */
bool mine_work(GError **error);
