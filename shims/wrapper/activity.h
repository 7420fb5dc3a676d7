/* Follows which of the command's processes keep a processor busy, so that a hang can be told from
 * a program that was merely waiting when it was interrupted.
 *
 * A process counts its children's time as its own. Waiting for a processor counts as being busy. */
#pragma once

#include "monitor/eventlog/eventlog.h"

enum {
    ACTIVITY_MAX_PROCESSES = 256
};

typedef struct {
    int pid;
    int64_t spent;      /* nanoseconds */
    int64_t busy_since; /* CLOCK_MONOTONIC; 0: it is idle */
    bool is_noted;
} ProcessActivity;

typedef struct {
    int64_t sampled;
    bool saw_busy; /* there is an EVENT_BUSY */
    size_t count;
    ProcessActivity processes[ACTIVITY_MAX_PROCESSES];
} Activity;

/* When the next sample is due. */
int64_t activity_due(const Activity *activity);

/* If a sample is due, measures `root` and its descendants, and notes in the log which have become
 * busy or idle. */
void activity_sample(Activity *activity, EventLog *log, int root);
