/* Gives a replay the time zone of its failing run, if the machine's has changed since. libc opens
 * the zone's files without the preload library seeing it, so they are served at the level of system
 * calls. */
#pragma once

#include "monitor/calls/request.h"
#include "run/replay/replay.h"

typedef struct {
    const Ambient *ambient; /* NULL if the machine's zone is still the recorded one */
    GBytes *rules;          /* may be NULL */
} TimeZone;

bool time_zone_init(TimeZone *zone, const ReplayRequest *request, GError **error);
void time_zone_clear(TimeZone *zone);

/* Returns whether it has answered the call. */
bool time_zone_answer(const TimeZone *zone, const Request *request);
