/* afid-record, from the wrapper's side. It has signals blocked, so a second Ctrl-C does not cut it
 * short. What goes wrong is said on stderr. */
#pragma once

#include <sys/types.h>

typedef struct {
    pid_t pid;      /* 0: not started */
    int start_pipe; /* a pipe that it waits on */
} Recorder;

/* Starts it ahead of need, so that its start-up falls into the command's time. */
void recorder_prepare(Recorder *recorder, int log_fd);

/* Returns when the log's build or failure is secured. */
void recorder_record(Recorder *recorder, int log_fd);

/* Ends one that has not been needed. */
void recorder_cancel(Recorder *recorder);

/* Has it pass on the settings (capture_limits.h). */
void recorder_save_limits(void);
void recorder_wake_daemon(void);
