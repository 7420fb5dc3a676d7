/* A fault as `afid list --json` prints it, which is also the head of `afid show --json`. */
#pragma once

#include "store/store.h"

enum {
    LISTING_MAX_SIBLINGS = 100,
};

json_t *listing_of(Store *store, const Fault *fault);

/* `isolation` may be NULL, and `build` 0. */
json_t *listing_of_isolation(const Isolation *isolation);
json_t *listing_of_revision(Store *store, int64_t build);

/* The proof of the fault's newest triple, or NULL. */
Proof *listing_proof(Store *store, const Fault *fault);

/* The `id` and `number` of the other faults that the same edit fixed. */
GPtrArray *listing_siblings(Store *store, const Fault *fault);
