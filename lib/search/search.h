/* Searches in which each question is dear, as it takes a rebuild. None is asked twice. */
#pragma once

#include "util.h"

typedef enum {
    ANSWER_YES,
    ANSWER_NO,
    ANSWER_UNKNOWN, /* it does not build, say */
    ANSWER_STOP,    /* time is up */
} Answer;

typedef struct {
    guint last_yes;
    guint first_no; /* the count, if none was found. Any between the two are unknown, or untried */
} Boundary;

/* Of `count` items, the first is a yes, and from some one on all are a no. A near boundary is found
 * in few steps, however many items there are. It gives up after 32 unknown ones. */
Boundary search_boundary(guint count, Answer (*ask)(guint index, void *context), void *context);

/* Delta debugging: all `count` items together are a yes, and none is a no. Sets `kept` to the
 * smallest yes that is found, and tells whether the search got to the end, where no item can be
 * dropped. The likeliest items should come first. */
bool search_smallest(guint count, bool *kept, Answer (*ask)(const bool *chosen, void *context),
                     void *context);
