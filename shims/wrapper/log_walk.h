/* Reads the event log after the command has ended. The command may have written over any of it. */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* Returns the event with that id if it lies within its segment, or else NULL. */
const LogEvent *log_sound_event(EventLog *log, EventId id);

/* Moves *id, which starts as 0, to the next sound event, and returns that. NULL at the end. */
const LogEvent *log_next_event(EventLog *log, EventId *id);
