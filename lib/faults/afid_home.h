/* The user's AFID_HOME as a front end opens it, and requests to its daemon. */
#pragma once

#include "faults/store_update.h"

typedef struct {
    char *path; /* without symlinks; NULL until it is opened */
    int fd;
} AfidHome;

/* Creates the folder if need be. */
bool afid_home_open(AfidHome *home, GError **error);
/* Creates nothing: `fd` is -1 if the folder cannot be opened. */
bool afid_home_find(AfidHome *home, GError **error);
void afid_home_clear(AfidHome *home);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AfidHome, afid_home_clear)

/* Sends a request of control.h, without its newline, and waits for the answer. Starts the daemon
 * if need be. `deadline` is a time of CLOCK_MONOTONIC, or 0 for none; past it, the error is
 * AFID_ERROR_TIMED_OUT. */
bool afid_home_ask(const char *request, int64_t deadline, GError **error);
/* The same for a request that has more lines to follow. Returns the connection, or -1. */
int afid_home_ask_and_listen(const char *request, int64_t deadline, GError **error);

/* Has the daemon apply the update. */
bool afid_home_update(const StoreUpdate *update, int64_t deadline, GError **error);
