/* Finds keys and tokens by their looks. */
#pragma once

#include "util.h"

typedef struct {
    int64_t offset;
    int64_t length;
    const char *what; /* "a private key" and the like */
} Secret;

enum {
    SECRETS_MAX = 100 /* that are told of one file */
};

/* An array of Secret, in order. */
GArray *secrets_find(GBytes *bytes);
bool secrets_are_in(GBytes *bytes);
