/* Notes how long the slow programs of a command took, such as the tests below `make check`. Their
 * replays get time bounds that follow from that (monitor/home/passes.h). */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* Call it when the command has ended after `duration`. It reads the log only if that was long
 * enough to raise a bound. */
void durations_note(EventLog *log, int home, int64_t duration);
