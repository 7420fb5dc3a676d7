/* A path that leads to another: a symlink, or a copy of a file. */
#pragma once

#include "util/record.h"

typedef struct {
    char *path;
    char *target;
} Link;
DECLARE_RECORD(Link, link)
