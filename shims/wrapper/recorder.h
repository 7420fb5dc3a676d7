/* Starts afid-record, which turns the event log into a spool entry. It inherits the wrapper's
 * blocked signals, so a second Ctrl-C does not cut it short. Failures are reported on stderr. */
#pragma once

#include <sys/types.h>

typedef struct {
    pid_t pid;      /* 0: not started */
    int start_pipe; /* it waits for a byte on this pipe */
} Recorder;

/* Starts it early, so that its start-up overlaps with the command. */
void recorder_prepare(Recorder *recorder, int log_fd);

/* Has it record the log, and waits until the build or the failure is safely stored. */
void recorder_record(Recorder *recorder, int log_fd);

/* Ends a recorder that was started early and is not needed. */
void recorder_cancel(Recorder *recorder);

/* Has it read the settings, and save those that the wrapper needs (capture_limits.h). */
void recorder_save_limits(void);
void recorder_wake_daemon(void);
