/* Looks at a replay's calls that name a path, and puts what each asks for into the scratch root.
 * This sees raw system calls, the loader's and static programs' too. */
#pragma once

#include "monitor/calls/request.h"
#include "run/replay/walk.h"

typedef struct {
    char given[PATH_MAX]; /* the first path, as the program spelled it */
    Location first;
    Location second; /* of a rename or a link */
} Places;

void places_clear(Places *places);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, places_clear)

/* Walks the call's paths; a call on a descriptor counts as one on its link in /proc. `thread` as in
 * Walk. False, with errno set, if a path cannot be read from the program. */
bool path_calls_provide(Scratch *scratch, const Request *request, int thread, Places *places);

/* listing.c: answers getdents64, with the entries in their recorded order and any others after
 * them. `folder` is the program's own open file, or -1 to take that from it. */
void listing_answer(Scratch *scratch, const Request *request, int folder);
