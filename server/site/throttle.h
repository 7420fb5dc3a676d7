/* A rate limit for each of many clients: a bucket that fills steadily, and from which each request
 * takes one. For any number of threads. */
#pragma once

#include "util/util.h"

typedef struct Throttle Throttle;

/* A rate of 0 lets all through. */
Throttle *throttle_new(int per_second, int burst_seconds);
void throttle_free(Throttle *throttle);

/* Returns 0 if the request may go on, or else the seconds after which the client may try again. */
int throttle_take(Throttle *throttle, const char *client);
