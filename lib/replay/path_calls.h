/* Answers a replay's calls that name a path: puts what a call asks for into the scratch root, then
 * lets the call go on. This sees raw system calls, the loader's and static programs' too. It is no
 * boundary; the sandbox is. */
#pragma once

#include "request.h"
#include "scratch.h"

void path_calls_answer(Scratch *scratch, const Request *request);

/* listing.c: answers getdents64 with the folder's entries in the given order, and any others after
 * them. Returns the call's result, or -1 if the kernel has to answer. */
long listing_answer(int thread, int fd, uint64_t buffer, size_t size, const GPtrArray *order);
