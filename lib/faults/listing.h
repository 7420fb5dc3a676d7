/* A fault as `afid list --json` prints it, which is also the head of `afid show --json`.
 *
 * Making that text takes 50 µs a fault, so the daemon keeps it in the store. What is missing there,
 * or is of another version, is made when it is asked for. */
#pragma once

#include "store/store.h"

#include <stdio.h>

enum {
    LISTING_VERSION = 1, /* goes up with each change to what is printed */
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

/* listing_cache.c: the array of the project's faults. */
void listing_print_all(Store *store, int64_t project, bool with_dismissed, FILE *to);

/* For the daemon: stores up to `most` texts that are missing. Returns whether there may be more. */
bool listing_refresh(Store *store, guint most);
