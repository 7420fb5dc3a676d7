/* Keeps the user's daemon from taking a program that a measurement has rebuilt for a new build.
 *
 * Meanwhile the daemon believes that a wrapped build is running, and does not look. Afterwards each
 * version that has appeared of the code that its cases run is named in HOME_MEASURED, and so passed
 * over. A script is the developer's own edit, and is noticed once the measurement is over. */
#pragma once

#include "util/util.h"

typedef struct {
    GHashTable *versions; /* by place; NULL until it has begun */
    int home;             /* the caller's */
    int lock;
    char *stash;
} Hush;

bool hush_begin(Hush *hush, int home, const char *home_path, GError **error);

/* Adds the places of the programs that were rebuilt to `rebuilt`. */
void hush_end(Hush *hush, GPtrArray *rebuilt);
