/* Gives a replay the recorded values of its case, such as clock readings and random bytes
 * (model/ambient.h), and its host look-ups.
 *
 * The values are copied into the event log, where the preload library inside each program takes
 * them. A program that the library cannot enter, such as a static one, gets its random bytes from
 * here when the filter stops its call. The program can write to the log, so only counts are ever
 * read back from it. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/eventlog/eventlog.h"
#include "run/replay/replay.h"

/* An edit may add or remove calls that take recorded values, and it is not known where. An
 * alignment is a guess at how many of those come before the recorded calls: 1, 2, or all of
 * them. */
enum {
    PLAYBACK_ALIGNMENTS = 3
};

typedef struct Playback Playback;

/* `alignment` 0 gives the values in their order, and `drift` is then NULL. For any other, `drift`
 * is that of an earlier replay of the same code. `since` is a real time before any file of the
 * scratch root was made. */
Playback *playback_new(const ReplayRequest *request, EventLog *log, int64_t since,
                       const GArray *drift, int alignment, GError **error);
void playback_free(Playback *playback);

/* What the filter has to stop for playback_answer. */
unsigned playback_filter_scope(const Playback *playback);

/* Returns whether it has answered the call. */
bool playback_answer(Playback *playback, const Request *request);

/* After the replay: for each recorded stream, how many more values it took than the failing run, as
 * an int32_t. */
GArray *playback_drift(const Playback *playback);

/* After the replay: whether it has asked for a time of day that the case does not hold. */
bool playback_made_up_time(const Playback *playback);

/* Whether the alignment would give other values than all before it. */
bool playback_is_new_alignment(const GArray *drift, int alignment);
