/* Searches that ask as few questions as they can, because each takes a rebuild or a replay. */
#pragma once

#include "util/util.h"

typedef enum {
    ANSWER_YES,
    ANSWER_NO,
    ANSWER_UNKNOWN, /* for example, because that tree does not build */
    ANSWER_STOP,    /* time is up */
} Answer;

typedef struct {
    guint last_yes;
    guint first_no; /* `count` if none was found. Items between the two are unknown or untried */
} Boundary;

/* Bisection. Item 0 is a yes, and from some item on all are a no: this finds that item. It starts
 * with growing steps, so a near boundary takes few questions. It gives up after 32 unknown items.
 */
Boundary search_boundary(guint count, Answer (*ask)(guint index, void *context), void *context);

/* Delta debugging: all `count` items together are a yes, and the empty set is a no. Sets `kept` to
 * the smallest set found that is a yes. Returns false if it was stopped before it could show that
 * no item can be dropped. The likeliest items should come first. */
bool search_smallest(guint count, bool *kept, Answer (*ask)(const bool *chosen, void *context),
                     void *context);

typedef struct {
    guint width;    /* how many questions can be answered at once */
    guint patience; /* after so many noes in a row, a sweep goes on in growing strides */
    bool has_pairs; /* neighbours may need each other, as brackets do */
    /* Answers each choice, which has a flag for each item. The first yes is taken. */
    void (*ask)(const GPtrArray *choices, Answer *answers, void *context);
    void *context;
} Thinning;

/* Delta debugging of very many items, with several questions at a time: clears as many of the
 * `count` flags as it can. False if it was stopped. A question may come twice. */
bool search_thin(guint count, bool *kept, const Thinning *thinning);
