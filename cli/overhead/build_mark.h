/* Makes a measurement look like a running wrapped build to the user's own daemon. That daemon then
 * waits until the measurement is over before it looks at the programs that the runs rebuild. If one
 * has other bytes by then, it counts as one build without afid. */
#pragma once

#include "util/util.h"

typedef struct {
    int home; /* the caller's */
    int lock;
    char *folder; /* NULL until the mark is set */
} BuildMark;

bool build_mark_set(BuildMark *mark, int home, GError **error);
void build_mark_clear(BuildMark *mark);
