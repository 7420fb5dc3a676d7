/* search_boundary: bisection that can step around items without an answer. */
#include "util/search/search.h"

enum {
    MAX_UNKNOWN = 32
};

/* Returns the next item to ask about, within the first stretch of untried ones, or 0 if there is
 * none. */
static guint next_index(Boundary boundary, guint count, const bool *unknown) {
    guint first = boundary.last_yes + 1;
    while (first < boundary.first_no && unknown[first])
        first++;
    guint end = first;
    while (end < boundary.first_no && !unknown[end])
        end++;
    if (first == end)
        return 0;
    return end == count ? MIN(first + boundary.last_yes, count - 1) : first + (end - first) / 2;
}

Boundary search_boundary(guint count, Answer (*ask)(guint index, void *context), void *context) {
    Boundary boundary = {0, count};
    g_autofree bool *unknown = g_new0(bool, count);
    int unknowns = 0;
    for (guint index; unknowns < MAX_UNKNOWN && (index = next_index(boundary, count, unknown));) {
        Answer answer = ask(index, context);
        if (answer == ANSWER_STOP)
            break;
        if (answer == ANSWER_YES)
            boundary.last_yes = index;
        else if (answer == ANSWER_NO)
            boundary.first_no = index;
        unknown[index] = answer == ANSWER_UNKNOWN;
        unknowns += unknown[index];
    }
    return boundary;
}
