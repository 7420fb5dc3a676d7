/* A request to change the store. Only the daemon writes to the store, so a command or a background
 * job describes its change as a StoreUpdate, and the daemon applies it. */
#pragma once

#include "store/store.h"

typedef enum {
    UPDATE_PROOF,
    UPDATE_INTRODUCED,
    UPDATE_NOTE,
    UPDATE_REJECT,
    UPDATE_DISMISS,
    UPDATE_FORGET,
    UPDATE_UPLOAD,
    UPDATE_MOVE,           /* `text` is a folder, to which a project has moved */
    UPDATE_FORGET_PROJECT, /* `text` is its root */
    UPDATE_MINIMIZED,
    UPDATE_RANKING,
    UPDATE_DECISION, /* its verdicts replace undecided ones, also those of other faults */
    UPDATE_ACCEPT,
    UPDATE_ACCEPT_INPUTS, /* for intake_accept_inputs */
    UPDATE_MINED,         /* `text` is the project's root */
} UpdateKind;

typedef struct {
    UpdateKind kind;
    int64_t fault;
    char *text;
    Triple *basis; /* a proof or a rejection applies only if the fault still has this triple */
    Proof *proof;
    int64_t later_failures; /* how many of failing_tests_on_fix the proof has taken into account */
    GPtrArray *verdicts;    /* each replaces any verdict of the same case and build */
    Upload *upload;
    CaseRow *minimized; /* with only `origin`, `found_build` and `body`. The verdicts are its own */
    Ranking *ranking;
    GPtrArray *mined; /* Fault: all those of one commit */
} StoreUpdate;
DECLARE_RECORD(StoreUpdate, store_update)

/* Returns the CaseRow of other faults' tests that were first seen to fail on the triple's fixed
 * revision. The edit may have broken them. */
GPtrArray *failing_tests_on_fix(Store *store, const Triple *triple, GError **error);
