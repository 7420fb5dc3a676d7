/* Stores a sparse file as the bytes that it holds, and a list of its holes.
 *
 * The list has two numbers for each hole: how many held bytes come before it, and its length. */
#pragma once

#include "util/util.h"

/* Writes the held bytes of `from` to `to`, and appends to `holes`. On failure it sets errno. */
bool holes_remove(int from, int to, GArray *holes);

/* Writes the bytes of `from` to `to`, with the holes between them. The bytes may have been cut
 * since, and `holes` may be NULL. On failure it sets errno. */
bool holes_insert(int from, int to, const GArray *holes);

/* Whether the list is in order, and its holes are 1 PB at most. */
bool holes_are_valid(const GArray *holes);
