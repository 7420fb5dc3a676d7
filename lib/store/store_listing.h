/* The query behind `afid list --json`, which reads all that a list shows in one pass.
 *
 * Reading whole Faults and Proofs would take several times as long, most of it for parsing their
 * nested JSON. The few values that a list needs of it have columns of their own (see
 * migrations/2.sql). */
#pragma once

#include "store/store.h"

/* A fault with its newest triple. Members are as in Fault, Steadiness, Triple and Isolation. */
typedef struct {
    int64_t number;
    FaultState state;
    FailureKind kind;
    char *summary;
    char *reason;
    int64_t occurrences;
    int64_t first_seen;
    int64_t last_seen;
    int64_t found_build;
    bool obsolete;
    char *introduced;
    GPtrArray *notes;
    char *commit_id; /* of its `fixed_commit` */
    Mined *mined;
    int64_t runs;
    int64_t failures;
    int64_t schedule;
    /* The triples before the newest, oldest first. Each is a ListingRow with only `buggy`, `fixed`,
     * `resolution` and `verified`. */
    GPtrArray *earlier;

    int64_t buggy; /* without a triple: the fault's `failing_build` */
    int64_t fixed; /* without a triple: 0 */
    Resolution resolution;

    int64_t verified; /* 1 or 0; -1 without a proof, as for a triple that is no fix */
    char *proof_reason;
    bool is_isolated;
    int64_t hunks;
    int64_t kept;
    int64_t rebuilds;
    bool complete;
} ListingRow;
DECLARE_RECORD(ListingRow, listing_row)

typedef struct {
    int64_t project;
    int64_t first; /* the range of fault numbers */
    int64_t last;
    bool with_dismissed;
} ListingQuery;

/* Returns the faults in order. */
GPtrArray *store_listing(Store *store, ListingQuery query, GError **error);

/* Returns a build's revision, or NULL if there is no such build. */
char *store_revision(Store *store, int64_t build, GError **error);

/* `fixed` is a result of store_faults_fixed_by that is not empty, and was asked for with one fault
 * to spare. Returns the index of the one that is not linked to fault `number`: that fault itself,
 * or else the spare one at the end. */
guint linked_index_to_drop(const GPtrArray *fixed, int64_t number);
