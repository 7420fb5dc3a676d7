/* What is learnt of a fault by rebuilding: whether its fix is one, which hunks that needs, and
 * which revision brought the fault in. docs/proofs.md states the rules for users.
 *
 * An inquiry reads the store and writes nothing, so the daemon and the commands can both make one.
 * What it finds is an Amendment, for the daemon to store. It blocks, and may run in any thread. */
#pragma once

#include "effort.h"
#include "store.h"

typedef enum {
    AMEND_PROOF,
    AMEND_INTRODUCED,
    AMEND_NOTE,
    AMEND_REJECT,
    AMEND_DISMISS,
    AMEND_FORGET,
    AMEND_UPLOAD,
    AMEND_MOVE,           /* `text` is a folder, to which a project has moved */
    AMEND_FORGET_PROJECT, /* `text` is its root */
    AMEND_MINIMIZED,
    AMEND_RANKING,
} AmendmentKind;

typedef struct {
    AmendmentKind kind;
    int64_t fault;
    char *text;
    Triple *basis; /* it is void unless the fault still has this triple */
    Proof *proof;
    GPtrArray *verdicts; /* new ones, or in place of those that there are */
    Upload *upload;
    CaseRow *minimized; /* with only `origin`, `found_build` and `body`. The verdicts are its own */
    Ranking *ranking;
} Amendment;
DECLARE_RECORD(Amendment, amendment)

enum {
    PROVE_BUDGET_S = 1800
};

typedef struct Inquiry Inquiry;

Inquiry *inquiry_new(int home, const char *home_path, int64_t fault, Effort effort, GError **error);
void inquiry_free(Inquiry *inquiry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inquiry, inquiry_free)

/* Why it stopped short: it was cancelled, time ran out, or afid met trouble. NULL if it did not. */
const char *inquiry_interruption(const Inquiry *inquiry);

/* Both always give a proof. `triple` is a fix of the inquiry's fault; for isolating, a verified
 * one. */
Amendment *prove_verify(Inquiry *inquiry, const Triple *triple);
Amendment *prove_isolate(Inquiry *inquiry, const Triple *triple);

/* Rebuilds that build's revision, and gives the verdict of the first confirmed case that does not
 * pass on it, or else a pass. NULL if the fault has no such case, or the inquiry was stopped. */
Verdict *prove_replay(Inquiry *inquiry, int64_t build);

typedef struct {
    char *introduced;   /* the oldest that is known to fail */
    char *before;       /* the newest before it that is known not to, or NULL */
    bool is_commit;     /* of the developer's repository, and not a revision of afid's */
    bool is_exact;      /* there is no other that it could be */
    GPtrArray *skipped; /* of those that tell nothing: the revision, a space, and why */
    int64_t rebuilds;
} Blame;
DECLARE_RECORD(Blame, blame)

Blame *prove_blame(Inquiry *inquiry, GError **error);

/* The Tree of Blame.before, as far as that is found in the time; or NULL. It leaves the inquiry as
 * it was. */
GHashTable *prove_last_passing(const Inquiry *inquiry, const Allowance *allowance);
