/* Gives a replay the recorded values of its case (ambient.h), and its host look-ups.
 *
 * Most of them go into the event log, for the library inside the programs. Programs that it cannot
 * enter get their random bytes from the listener. The program can write to the log, so nothing is
 * read back from it but counts. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/eventlog/eventlog.h"
#include "run/replay/replay.h"

/* Where an edit has added or removed calls, it is not known which. Each alignment is a guess at how
 * many of them come before the calls that were recorded. */
enum {
    PLAYBACK_ALIGNMENTS = 3
};

typedef struct Playback Playback;

/* `drift` is that of an earlier replay of the same code, and NULL for `alignment` 0, which takes
 * the values in their order. `since` is a real time before any file of the scratch root was made.
 */
Playback *playback_new(const ReplayRequest *request, EventLog *log, int64_t since,
                       const GArray *drift, int alignment, GError **error);
void playback_free(Playback *playback);

/* What the filter has to stop for playback_answer. */
unsigned playback_filter_scope(const Playback *playback);

/* Whether it has answered the call. */
bool playback_answer(Playback *playback, const Request *request);

/* After the replay: for each stream, by how many calls it has differed from the recorded ones. */
GArray *playback_drift(const Playback *playback);

/* After the replay: whether it has asked for a time of day that the case does not hold. */
bool playback_made_up_time(const Playback *playback);

/* Whether the alignment would give other values than all before it. */
bool playback_is_new_alignment(const GArray *drift, int alignment);
