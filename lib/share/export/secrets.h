/* Finds keys and tokens in a file: by their shape, by a label before them, or by their value. */
#pragma once

#include "model/mask/mask.h"

typedef struct {
    int64_t offset;
    int64_t length;   /* of its first line */
    const char *what; /* "a private key" and the like */
} FoundSecret;

enum {
    SECRETS_MAX = 100 /* that are reported for one file */
};

/* Returns an array of FoundSecret, ordered by offset. `known` has values to look for, and may be
 * NULL. */
GArray *secrets_find(GBytes *bytes, const Mask *known);
