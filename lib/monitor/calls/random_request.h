/* Answers the stopped calls by which a program takes random bytes: getrandom, and reads of a random
 * device. The seccomp monitor and replays both supply the bytes themselves. */
#pragma once

#include "monitor/calls/request.h"

/* Answers an open of /dev/urandom or /dev/random with a spare descriptor (filter.h), whose reads
 * are stopped. False if it is another call, or no spare one is left. */
bool random_request_open(const Request *request, const char *path);

/* Returns how many random bytes the call asks for, or 0 if it is no such call. */
size_t random_request_size(const Request *request);

/* Ends the call with those bytes. If they cannot be written to the program, lets the kernel make
 * the call and returns false. */
bool random_request_answer(const Request *request, const void *bytes, size_t size);
