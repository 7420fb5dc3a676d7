/* What is said on the socket to `afid-stopwatch`, which runs and times one command.
 *
 * 1. The process that will be the command sends its id, as a pid_t, and waits.
 * 2. The caller attaches its counters to that, and sends one byte.
 * 3. When the command has ended, the stopwatch sends a StopwatchReport.
 * 4. The stopwatch ends when the socket is closed. Until then all that the command has left running
 *    are its descendants. */
#pragma once

#include <stdint.h>

#define STOPWATCH_PROGRAM "afid-stopwatch"

/* From the exec on, and of all processes that have ended. */
typedef struct {
    int64_t wall; /* nanoseconds */
    int64_t cpu;
    int64_t page_faults;
    int64_t context_switches;
    int64_t peak_memory; /* bytes, of the largest process */
    int32_t status;      /* as from wait */
    int32_t leaves_processes;
} StopwatchReport;
