/* Intake: takes spool entries, and code that has changed without the wrapper, into the history and
 * the store. A build becomes a revision and a part of the recipe, and a failing run becomes a case,
 * which is handed to the life of faults (faults/life/life.h).
 *
 * Entries are taken in the order of their names, each in one transaction. An entry leaves the spool
 * only after that has been committed, so a crash loses nothing. If a project's history cannot be
 * written, the project is blocked: its entries stay in the spool, in order, and others go on.
 *
 * These functions run git and may take seconds. They are called outside a transaction, and from the
 * thread that owns the FaultLife. They set no timer: the owner calls them again as the fields of
 * Intake tell it to. */
#pragma once

#include "faults/life/life.h"

typedef struct {
    FaultLife *life;

    /* For the owner to read. It also clears the first two. */
    bool has_stored_entry;
    GHashTable *loose_histories; /* the set of ids of projects whose histories need packing */
    GHashTable *blocked;         /* by a project's root: why nothing can be added to it */
    int64_t retry_time;          /* monotonic: when those are to be tried again, or 0 */
    GPtrArray *held_builds;      /* builds that are still running; nothing tells when they end */

    /* Sets of the names of spool entries. */
    GHashTable *unreadable; /* damaged, or written by a newer afid */
    GHashTable *postponed;  /* of blocked projects */
    GHashTable *synced;     /* still in the spool, and safe from a power cut */
    bool met_blocked;       /* the entry that is being taken in belongs to a blocked project */
} Intake;

/* spool_intake.c */
/* An Intake lasts as long as the process. */
Intake *intake_new(FaultLife *life);

/* Takes in the waiting entries, but holds back the parts of builds that are still running.
 *
 * `client` is the process that asks for this, or 0. A client counts on all that was recorded before
 * it asked. So blocked projects are tried again at once, the build that the client runs within is
 * not held back, and whatever stays in the spool is synced. Fails if the store cannot be used. */
bool intake_take_spool(Intake *intake, int client, GError **error);

/* Whether the spool has entries that are neither unreadable nor postponed. */
bool intake_has_entries(const Intake *intake);

/* held_builds.c: whether a wrapped command that began at the time `since` or later is building. */
bool intake_sees_build(int home, int64_t since);

typedef enum {
    CODE_CHECK_UNCHANGED,
    CODE_CHECK_STORED,
    CODE_CHECK_BUILDING, /* a wrapped build may have made the change: check again soon */
    CODE_CHECK_BLOCKED,  /* check again at `retry_time` */
} CodeCheck;

/* changed_code.c: looks at the programs and scripts at `places`, a set of paths. Those that have
 * changed without the wrapper are stored as one new build of the project. */
CodeCheck intake_check_code(Intake *intake, const Project *project, GHashTable *places);

/* accept_inputs.c: if the fault's command has passed after an edit of tracked inputs, makes those
 * files code of its cases, and stores the edit as a build. Otherwise it does nothing. */
bool intake_accept_inputs(Intake *intake, int64_t fault_id, GError **error);
