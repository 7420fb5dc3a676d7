/* Runs what a bundle holds. A BundleChecker rebuilds the bundle's sides, runs its cases and guards
 * on them, and judges candidate fixes. It builds and runs with run/runner.h, and judges with
 * faults/fix_check.h. What it adds is the responses: a run has to end as it does on a recorded
 * side. docs/bundles.md states the rules for users. All of it blocks.
 *
 *     afid verify BUNDLE   checker_open, checker_verify
 *     afid try             checker_open, candidate_of_patch, checker_prepare, checker_try
 *     afid export          checker_new, checker_prove, checker_record_responses */
#pragma once

#include "faults/fix_check.h"
#include "share/bundle/bundle.h"
#include "store/rows.h"

/* temp_bundle.c: a bundle in a scratch folder of AFID_HOME. Freeing it removes that folder. */
typedef Bundle TempBundle;
TempBundle *temp_bundle_new(const char *home_path, GError **error);
TempBundle *temp_bundle_open(const char *home_path, const char *file, GError **error);
void temp_bundle_free(TempBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempBundle, temp_bundle_free)

/* Gives the folder a store with the bundle's fault, so that commands can read it as an AFID_HOME.
 * `mined` is the stored fault whose bundle it is, or NULL. */
bool temp_bundle_add_store(const TempBundle *bundle, const Fault *mined, GError **error);

typedef struct {
    Bundle *bundle;
    const Budget *budget;
    RunContext context;
    History *history; /* these two are NULL if the context's are borrowed */
    Settings *settings;
    GPtrArray *recipes;
    BuildMode mode;
    GPtrArray *toolchain_links; /* Link: from a toolchain's path in the bundle to its path here */
    /* The isolated tree is NULL if it is the same as the fixed. Both are NULL without a fix. */
    Tree *trees[SIDES];
    Runner *sides[SIDES]; /* those that have been built */
    char *cache;          /* the folder with the kept build of the buggy side, or NULL */
    bool adds_live;       /* a run gets the live files that it lacks, and they go into the blobs */
    bool is_test;         /* as in a CheckedCase */
    bool by_chance;       /* as in a FixCheck */
    int64_t time_bound;   /* in place of a case's own, or 0 */
    int64_t fixed_duration;
} BundleChecker;

/* Which toolchains outside the system's folders a bundle may read. */
typedef enum {
    TOOLCHAINS_OUTSIDE_HOME,
    TOOLCHAINS_ALL,
} ToolchainAccess;

/* For a bundle that is complete. `home_path` is AFID_HOME. */
BundleChecker *checker_open(Bundle *bundle, const char *home_path, const Budget *budget,
                            ToolchainAccess allowed, GError **error);
/* For a bundle that is being made. It borrows what `context` points to, and the caller sets
 * `recipes`, `mode` and `trees`. */
BundleChecker *checker_new(Bundle *bundle, const RunContext *context);
void checker_free(BundleChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BundleChecker, checker_free)

static inline Case *checker_first_case(const BundleChecker *checker) {
    return ((const BundleCase *)checker->bundle->suite->cases->pdata[0])->test_case;
}

/* Builds a side that checker_prove has left out. If it does not build, the side stays NULL. */
bool checker_build_side(BundleChecker *checker, Side side, GError **error);

/* Runs a case or a guard on a side that is built. The outcome has an Observation. Returns NULL if
 * afid or the machine is at fault, or the budget is spent. */
CheckResult *checker_run(const BundleChecker *checker, Side side, const Case *test_case,
                         RunGoal goal, GError **error);

/* Returns the check by which the checker judges its runs. */
FixCheck checker_fix_check(const BundleChecker *checker);

/* toolchains.c: returns a copy of the case that finds its toolchains on this machine. */
Case *checker_local_case(const BundleChecker *checker, const Case *test_case);

/* responses.c: how responses are recorded. */
typedef struct {
    int runs;            /* on the first side, to tell what differs from run to run */
    GHashTable *touched; /* gathers Observation.touched from all runs; may be NULL */
    GHashTable *code;    /* gathers the set of paths of the code that ran, if `touched` is set */
    /* Returns true for an output that is not to be kept. May be NULL. */
    bool (*is_local)(GBytes *bytes, void *context);
    /* Is called with each case's failure on the buggy side. May be NULL. */
    void (*saw_failure)(Case *test_case, const Failure *failure, void *context);
    void *context;
} Recording;

/* Records the responses of all cases and guards on the sides that are built. It drops a case that
 * does not fail and pass as it should, and a guard that does not pass. For the first case, that is
 * an error. */
bool checker_record_responses(BundleChecker *checker, const Recording *recording, GError **error);

/* report.c: what is found of a bundle, or of a candidate fix. */
typedef enum {
    REPORT_PASS,
    REPORT_FAIL,
    REPORT_BUILD_FAILED,
    REPORT_TIMEOUT,
    REPORT_MISSING_ENVIRONMENT,
} ReportResult;

extern const char *const report_result_names[];

typedef struct {
    char *name;    /* such as "case 1", "guard 2" or "buggy" */
    char *command; /* printable */
    char *outcome;
    bool is_right;
    GPtrArray *passed; /* these two have the tests that a candidate's run is judged by, if any */
    GPtrArray *failed;
} ReportLine;
DECLARE_RECORD(ReportLine, report_line)

typedef struct {
    ReportResult result;
    char *reason;       /* a pass may have one too, as a remark */
    GPtrArray *missing; /* packages by name, and files that no package owns */
    GPtrArray *skipped; /* the files whose edits in a candidate have no effect */
    GPtrArray *lines;
    bool reused; /* the build of the buggy side was there already */
} Report;
DECLARE_RECORD(Report, report)

/* proof.c: builds the buggy and the fixed side, and checks the first case on them. */
Report *checker_prove(BundleChecker *checker, GError **error);
/* The same, and then all cases and guards on the fixed side. */
Report *checker_verify(BundleChecker *checker, GError **error);

/* build_cache.c: has each later build start from a build of the buggy side, which is kept in
 * AFID_HOME. If there is none yet, it is made, and the report tells whether it fails as it should.
 */
Report *checker_prepare(BundleChecker *checker, GError **error);

/* try.c: adds to a passing report from checker_prepare. `patch` is the one that the tree was made
 * by, or NULL. */
bool checker_try(BundleChecker *checker, Tree *edited, GBytes *patch, Report *report,
                 GError **error);

/* candidate.c: returns `base` with a patch, in any of the usual forms. Adds blobs to the history.
 * Unless `skipped` is NULL, edits of files that `base` lacks or has only empty are left out, and
 * their paths are added to it. */
Tree *candidate_of_patch(const BundleChecker *checker, Tree *base, GBytes *patch,
                         GPtrArray *skipped, GError **error);
/* Returns the sources in a folder that was checked out, and maybe built in. They lack
 * CHECKOUT_FOLDER, and the generated files and test data that are as the bundle has them. */
Tree *candidate_of_folder(const BundleChecker *checker, const char *folder, GError **error);
/* Where a checkout has its scripts, and they their builds. */
#define CHECKOUT_FOLDER ".afid"

/* candidate_build.c: whether a compiler reads a source of that name only if its call names it. */
bool source_must_be_named(const char *path);
bool checker_has_main(const BundleChecker *checker, Tree *tree, const char *path, GError **error);

/* dockerfile.c: returns a Dockerfile that installs the environment's packages. */
char *environment_dockerfile(const Environment *environment, int64_t time);
