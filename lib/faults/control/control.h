/* Finding, starting, stopping and talking to the daemon of one AFID_HOME.
 *
 * A request is one line on a socket in AFID_HOME. So is its answer: "ok", or "error" and a message.
 * If the connection ends without an answer, the daemon has left, and the client asks the next one.
 * Before it serves a request that needs the store, the daemon takes in the spool. */
#pragma once

#include "util/util.h"

#define CONTROL_DAEMON "afidd"
/* With this argument, the daemon does not leave when it is idle. */
#define CONTROL_STAY "stay"

/* Answered once the spool and saved scripts have been taken in. */
#define CONTROL_CATCH_UP "catch up"
/* The same, and once all replays are done. */
#define CONTROL_WAIT "wait"
/* The same, and once proofs, uploads, packing and the copy of the store are done. */
#define CONTROL_WAIT_ALL "wait all"
/* Has the daemon take in the spool and measure the space that AFID_HOME takes. */
#define CONTROL_INGEST "ingest"
#define CONTROL_GC "gc"
/* Gets no answer. The connection ends when the daemon does. */
#define CONTROL_STOP "stop"
/* Followed by a StoreUpdate as JSON. */
#define CONTROL_UPDATE "update "
/* Answered by "ok" at once, and from then on by a line "changed PROJECT_ID FAULT_ID" for each fault
 * that a committed transaction saved or deleted. The daemon does not leave for being idle while it
 * has a subscriber. A subscriber whose socket is full is disconnected, even within a line. */
#define CONTROL_SUBSCRIBE "subscribe"
#define CONTROL_CHANGED "changed "
#define CONTROL_MAX_REQUEST (16 << 20)
#define CONTROL_LOG_FILE "daemon.log"

/* For the daemon: returns a descriptor that holds the lock, or -1 if another daemon has it. */
int control_lock(int home);
int control_listen(int home, GError **error);

/* Opens CONTROL_LOG_FILE for appending, or returns -1. Of a log of over 1 MB, only the newer half
 * is kept. */
int control_open_log(int home);

/* The daemon's process id, 0 if none runs, or -1 if it runs in another container. */
int control_daemon_pid(int home);

/* Starts the daemon unless one runs, without waiting for it. It inherits only a few variables. A
 * running daemon is replaced if it is of an older release. One of the same release is replaced if
 * its program is older than ours, or if it has lower limits than this process. */
bool control_start_daemon(int home, const char *home_path, GError **error);

/* Sends CONTROL_INGEST, or starts the daemon, without waiting for it. */
void control_nudge_daemon(int home, const char *home_path);

/* A connection to the daemon, which is started if need be; -1 on failure. `deadline` is a time of
 * CLOCK_MONOTONIC, or 0 for a minute from now. Past it, the error is AFID_ERROR_TIMED_OUT. */
int control_connect(int home, const char *home_path, int64_t deadline, GError **error);

/* The same for a daemon that is running or starting. If there is none, -1 without an error. */
int control_connect_running(int home, int64_t deadline, GError **error);

/* Waits for the answer to a request, and sets `problem` to its message, or to NULL for "ok".
 * Returns false if the daemon has closed the connection without an answer. */
bool control_read_answer(int fd, char **problem);

/* stop.c: returns within seconds, either once no daemon runs any more or with the reason why one
 * does. AFID_HOME need not be writable, or be there. */
bool control_stop_daemon(const char *home_path, GError **error);
