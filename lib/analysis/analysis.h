/* lib/analysis explains a fault by running it again and again with something changed.
 *
 *     isolate.c    which hunks of a verified fix its cases need
 *     blame.c      which revision or commit brought the fault in
 *     reduce/      the smallest variant of a case that fails alike, and one without the user's data
 *     locate/      which lines are the likeliest cause
 *     standalone/  a regression test that runs without afid
 *
 * Each has one entry point, which takes a FaultJob:
 *
 *     g_autoptr(FaultJob) job = fault_job_new(home, home_path, fault, effort, error);
 *     g_autoptr(Blame) blame = job ? blame_fault(job, error) : NULL;
 *
 * Use a job for one analysis only. They all block, build and run with run/runner.h, and judge with
 * faults/fix_check.h. None writes to the store: what is to be kept is returned as a StoreUpdate,
 * for the caller to give to the daemon. Results belong to the caller.
 *
 * When the job's time runs out, a search returns its best result so far. For isolate and blame,
 * fault_job_error then says why. docs/proofs.md, docs/causes.md and docs/searches.md state
 * the rules. */
#pragma once

#include "faults/prove/prove.h"
#include "store/history/history.h"

/* `triple` is a verified fix of the job's fault. The update has its proof, now with an Isolation.
 * It has no proof if the store has none, or cannot be read. */
StoreUpdate *isolate_fix(FaultJob *job, const Triple *triple);

typedef struct {
    char *introduced;    /* the oldest revision or commit that is known to fail */
    char *before;        /* the newest before it that is known not to, or NULL */
    bool is_commit;      /* `introduced` is a commit of the developer's, not a revision of afid's */
    char *other_failure; /* the summary of how `before` fails, or NULL if it passes */
    bool is_exact;       /* no revision that was skipped lies between the two */
    GPtrArray *skipped;  /* for each that told nothing: its name, a space, and the reason */
    int64_t rebuilds;
} Blame;
DECLARE_RECORD(Blame, blame)

Blame *blame_fault(FaultJob *job, GError **error);

/* Returns the tree of Blame.before, if that is found within `budget`, or else NULL. Unlike the
 * others, it leaves the job as it was. */
Tree *blame_last_passing_tree(const FaultJob *job, const Budget *budget, GError **error);

typedef struct {
    int64_t size_before; /* of the case that the developer ran, as case_data_size counts */
    int64_t size_after;
    int64_t variables_before;
    int64_t variables_after;
    int64_t replays;
    char *shortfall;     /* why it stopped before the end, or NULL */
    StoreUpdate *update; /* NULL if nothing could be removed. Its contents are blobs already */
} Minimum;
DECLARE_RECORD(Minimum, minimum)

/* Goes on from the fault's minimized case, if it has one. If another search has `found` a
 * candidate, whose contents must be blobs, only that is tried. */
Minimum *minimize_fault(FaultJob *job, const Case *found, GError **error);

typedef struct {
    Ranking *ranking;
    char *obstacle;     /* why the ranking is not by coverage, or NULL */
    char *shortfall;    /* why it stopped before the end, or NULL */
    bool knows_changes; /* a revision is known on which the case does not have this failure */
} Location;
DECLARE_RECORD(Location, location)

Location *locate_fault(FaultJob *job, GError **error);

/* `folder` is new or empty. Adds what the test cannot do as a replay does to `warnings`. */
bool standalone_write_test(FaultJob *job, const char *folder, GPtrArray *warnings, GError **error);
