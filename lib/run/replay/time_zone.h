/* Gives a replay the time zone of its failing run, where the machine's has changed since. libc
 * opens those files by itself, so it is the listener that answers. */
#pragma once

#include "monitor/calls/request.h"
#include "run/replay/replay.h"

typedef struct {
    const Ambient *ambient; /* NULL if the machine's zone will do */
    GBytes *rules;          /* may be NULL */
} TimeZone;

bool time_zone_init(TimeZone *zone, const ReplayRequest *request, GError **error);
void time_zone_clear(TimeZone *zone);

/* Whether it has answered the call. */
bool time_zone_answer(const TimeZone *zone, const Request *request);
