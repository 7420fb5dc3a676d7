/* Resolves the paths of a replay's stopped calls, and puts what each call needs into the scratch
 * root. It works on raw system calls, so it also sees those of the loader and of static
 * programs. */
#pragma once

#include "monitor/calls/request.h"
#include "run/replay/walk.h"

typedef struct {
    char given[PATH_MAX]; /* the first path, as the program spelled it */
    Location first;
    Location second; /* of a rename or a link */
} CallPaths;

void call_paths_clear(CallPaths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallPaths, call_paths_clear)

/* Walks the call's paths. A call on a descriptor counts as one on its link in /proc. `thread` is as
 * in Walk. Returns false, with errno set, if a path cannot be read from the program's memory. */
bool path_calls_provide(Scratch *scratch, const Request *request, int thread, CallPaths *paths);

/* Answers a readlink with `target`. */
void path_calls_answer_readlink(const Request *request, const char *target);

/* listing.c: answers getdents64, with the entries in their recorded order and any others after
 * them. `folder` is the program's own open file, or -1 to take that from it. */
void listing_answer(Scratch *scratch, const Request *request, int folder);
