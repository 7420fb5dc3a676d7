/* Searches in which each question is dear, as it takes a rebuild or a replay. */
#pragma once

#include "util/util.h"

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

typedef struct {
    guint width;    /* how many questions can be answered at once */
    guint patience; /* after so many noes in a row, a sweep goes on in growing strides */
    bool has_pairs; /* neighbours may need each other, as brackets do */
    /* Answers each choice, which is an array of flags. The first yes is what is kept from then on.
     */
    void (*ask)(const GPtrArray *choices, Answer *answers, void *context);
    void *context;
} Thinning;

/* Delta debugging of very many items, with several questions at a time: clears as many of the
 * `count` flags as it can. False if it was stopped. A question may come twice. */
bool search_thin(guint count, bool *kept, const Thinning *thinning);
