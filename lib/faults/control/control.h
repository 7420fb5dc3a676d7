/* Finding, starting and talking to the daemon of one AFID_HOME.
 *
 * The daemon holds a lock on a file for as long as it lives. A request is one line on a socket in
 * AFID_HOME, and so is its answer: "ok", or "error" and a message. */
#pragma once

#include "util/util.h"

#define CONTROL_DAEMON "afidd"
/* With this argument, it does not leave when idle. */
#define CONTROL_STAY "stay"

#define CONTROL_WAIT "wait"
#define CONTROL_WAIT_ALL "wait all"
#define CONTROL_GC "gc"
#define CONTROL_INGEST "ingest"     /* and look at the space that is taken */
#define CONTROL_CATCH_UP "catch up" /* with builds and saved scripts, but not with replays */
#define CONTROL_STOP "stop"
#define CONTROL_UPDATE "update " /* and a StoreUpdate, as JSON */
/* Answered by "ok", and from then on by a line "changed PROJECT_ID FAULT_ID" for each fault that a
 * committed transaction saved or deleted. A subscriber that does not read is disconnected. */
#define CONTROL_SUBSCRIBE "subscribe"
#define CONTROL_CHANGED "changed "
#define CONTROL_MAX_REQUEST (16 << 20)
#define CONTROL_LOG_FILE "daemon.log"

/* For the daemon: returns a descriptor that holds the lock, or -1 if another daemon has it. */
int control_lock(int home);
int control_listen(int home, GError **error);

/* The daemon's process id as this process sees it, or 0 if none runs. */
int control_daemon_pid(int home);

/* Starts the daemon unless one runs, without waiting for it. It inherits only a few variables. */
bool control_start_daemon(int home, const char *home_path, GError **error);

/* Has it look for work that no spool entry tells of. Does not wait either. */
void control_nudge_daemon(int home, const char *home_path);

/* A connection to the daemon, which is started if need be; -1 on failure. `deadline` is a time of
 * CLOCK_MONOTONIC, or 0 for a minute from now. Past it, the error is AFID_ERROR_TIMED_OUT. */
int control_connect(int home, const char *home_path, int64_t deadline, GError **error);

/* The same for a daemon that is running or starting. If there is none, -1 without an error. */
int control_connect_running(int home, int64_t deadline, GError **error);

/* stop.c: returns within seconds, either once no daemon runs any more or with the reason why one
 * does. AFID_HOME need not be writable, or be there. */
bool control_stop_daemon(const char *home_path, GError **error);
