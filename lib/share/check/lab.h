/* Runs what a bundle holds: rebuilds its sides in the sandbox, runs its cases and guards on them,
 * and judges candidate fixes. docs/bundles.md states the rules for users. All of it blocks. */
#pragma once

#include "faults/judge/trial.h"
#include "run/build/builder.h"
#include "share/bundle/bundle.h"
#include "util/budget.h"

/* A bundle in a folder among the scratch roots, which goes with it. */
typedef Bundle Crate;
Crate *crate_new(const char *home_path, GError **error);
Crate *crate_open(const char *home_path, const char *file, GError **error);
void crate_free(Crate *crate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crate, crate_free)

/* shelf.c: gives the folder a store with the bundle's fault, so that it reads as an AFID_HOME. */
bool crate_shelve(const Crate *crate, GError **error);

/* attempt.c: for a folder in HOME_BUILT. */
bool attempt_cache_is_damaged(int dir, const char *path);

typedef struct Assembly Assembly;

typedef struct {
    Bundle *bundle;
    const Budget *budget;
    Storage storage;
    Site site;
    History *history; /* these two are NULL if the site's are borrowed */
    Settings *settings;
    GPtrArray *recipes;
    Way way;
    GPtrArray *detours;     /* Link: from a toolchain as the bundle names it, to where it is here */
    Tree *trees[SIDES];     /* isolated: NULL if it is the fixed; both NULL without a fix */
    Assembly *sides[SIDES]; /* those that have been built */
    char *cache;        /* where builds of the buggy side are kept; NULL if all are to be clean */
    bool adds_live;     /* a run gets the live files that it lacks, and they go into the blobs */
    int64_t time_bound; /* in place of a case's own, or 0 */
    int64_t fixed_duration;
} Lab;

typedef enum {
    LEND_SYSTEM, /* toolchains outside the home folder */
    LEND_ALL,
} Lending;

/* For a bundle that is complete. `home_path` is AFID_HOME. */
Lab *lab_open(Bundle *bundle, const char *home_path, const Budget *budget, Lending lending,
              GError **error);
/* For one in the making, whose caller sets `site`, `recipes`, `way` and `trees`. */
Lab *lab_new(Bundle *bundle, const char *home_path, const Budget *budget, GError **error);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

static inline Case *lab_first_case(const Lab *lab) {
    return ((const BundleCase *)lab->bundle->suite->cases->pdata[0])->test_case;
}

/* procedure.c. `home` has the blobs of variables. */
Procedure *procedure_of_recipe(const Recipe *recipe, Way way, int home);
Recipe *procedure_to_recipe(const Procedure *procedure, const Bundle *bundle, GError **error);

/* assembly.c: one tree, built by the first of the recipes that can. */
struct Assembly {
    Lab *lab;
    GPtrArray *builders; /* one for each recipe */
    guint way;           /* the index of the one that built it */
    Tree *tree;
    char *complaint; /* why it does not build, or NULL */
};

/* Tries the recipes from `first` on. NULL if afid cannot tell whether it builds. */
Assembly *assembly_new(Lab *lab, Tree *tree, guint first, GError **error);
void assembly_free(Assembly *assembly);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assembly, assembly_free)

/* One that is ready to run. */
Trial *assembly_trial(const Assembly *assembly, const Case *run);

typedef enum {
    AIM_ONCE,
    AIM_PASS,    /* a pass is repeated, and for a flaky fault needs its streak */
    AIM_FAILURE, /* it is run until it fails, within reason */
} Aim;

/* What came of running one case or guard. */
typedef struct {
    Trial *trial;
    const ReplayOutcome *outcome;
    Verdict *verdict;
} Take;

/* NULL if afid or the machine is at fault, or the work has to stop. */
Take *assembly_run(const Assembly *assembly, const Case *run, Aim aim, GError **error);
void take_free(Take *take);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Take, take_free)

static inline bool take_is(const Take *take, Result result) {
    return take && take->verdict->result == result;
}

/* "passes", "fails: SIGSEGV in main" and the like. */
char *take_describe(const Take *take);

/* responses.c */
typedef struct {
    int runs;            /* on the first side, to tell what differs from run to run */
    GHashTable *touched; /* these two gather from all runs, and may be NULL */
    GHashTable *code;    /* a set of paths */
    bool (*is_local)(GBytes *bytes, void *context); /* true of what is not to be kept; or NULL */
    /* Is shown how each case fails on the buggy side; or NULL. */
    void (*saw_failure)(Case *run, const Failure *failure, void *context);
    void *context;
} Recording;

/* Records the responses of all cases and guards on the sides, which must be built. Drops those that
 * do not do what they are there for; if that is the first case, it fails. */
bool lab_record_responses(Lab *lab, const Recording *recording, GError **error);

/* NULL if the take is a pass that has one of the bundle_case's responses; else how it differs. */
char *take_difference(const Take *take, const BundleCase *bundle_case, const Bundle *bundle);

/* report.c: what is found of a bundle, or of a candidate fix. */
typedef enum {
    RULING_PASS,
    RULING_FAIL,
    RULING_BUILD_FAILED,
    RULING_TIMEOUT,
    RULING_MISSING_ENVIRONMENT,
} Ruling;

extern const char *const ruling_names[];

typedef struct {
    char *name;    /* such as "case 1", "guard 2" or "buggy" */
    char *command; /* printable */
    char *outcome;
    bool is_right;
} ReportLine;
DECLARE_RECORD(ReportLine, report_line)

typedef struct {
    Ruling ruling;
    char *reason;       /* may be a remark on a pass */
    GPtrArray *missing; /* packages by name, and files that no package owns */
    GPtrArray *lines;
    bool reused; /* the buggy build was there already */
} Report;
DECLARE_RECORD(Report, report)

/* proof.c: builds the buggy and the fixed side, and runs the first case on them. */
Report *lab_prove(Lab *lab, GError **error);
/* The same, and then all other cases and guards on the fixed side. */
Report *lab_verify(Lab *lab, GError **error);
/* For a side that lab_prove has left out. If it does not build, the lab does without it. */
bool lab_build_side(Lab *lab, Side side, GError **error);

/* attempt.c: has the lab start each build from one of the buggy side, which is kept in AFID_HOME
 * for all who ask. That is made now if need be, and the ruling tells whether it fails as it should.
 */
Report *lab_prepare(Lab *lab, GError **error);
/* Adds to a report from lab_prepare that is a pass. The tree may be changed. */
bool lab_try(Lab *lab, Tree *candidate, Report *report, GError **error);

/* candidate.c: `base` with a patch, in any of the usual forms. Adds blobs to the history. */
Tree *candidate_of_patch(const Lab *lab, Tree *base, GBytes *patch, GError **error);
/* The sources in a folder that was checked out, and maybe built in. */
Tree *candidate_of_folder(const Lab *lab, const char *folder, GError **error);

/* dockerfile.c */
char *environment_dockerfile(const Environment *environment, int64_t time);
