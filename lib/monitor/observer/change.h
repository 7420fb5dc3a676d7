/* Notes calls that change files, and first saves the content that they would destroy.
 *
 * Call a change_begin function before the real call, and the matching change_end after it. A
 * negative result means that errno holds the cause. The observer may be NULL. */
#pragma once

#include "monitor/observer/path_event.h"

typedef struct {
    Observer *observer; /* NULL if the call is of no interest */
    PathEvent facts;
} Change;

/* For any open. One that only reads is passed on to access.h. `flags` are those of open. */
Change change_begin_open(Observer *observer, PathAt at, int flags);
void change_end_open(Observer *observer, const Change *change, int flags, int fd);

/* The seccomp monitor never gets the descriptor, so it uses these in place of change_end_open. If
 * change_note_opened returns true, call change_take_ownership once the file exists, to mark this
 * process as its last writer. */
bool change_only_reads(int flags);
bool change_note_opened(const Change *change, int flags, long result);
void change_take_ownership(Observer *observer, const Stamp *stamp);

/* For truncate and utimes, which change a file by its path. */
Change change_begin_edit(Observer *observer, PathAt at);
Change change_begin_remove(Observer *observer, PathAt at);
void change_end(const Change *change, long result);

typedef struct {
    Change from;
    Change to;
} Move;

/* For rename, or for link if `flags` has EVENT_HARD_LINK. */
Move change_begin_move(Observer *observer, PathAt from, PathAt to, unsigned flags);
void change_end_move(const Move *move, long result);

/* Notes a file that cannot have existed before, such as one from mkstemp. */
void change_note_new_file(Observer *observer, const char *path, int fd);

/* Call it after mkdir, symlink or mkfifo. */
void change_note_made(Observer *observer, PathAt at, long result);

/* Call it before ftruncate, which could destroy content that an open for appending has left
 * unsaved. */
void change_save_open_file(Observer *observer, int fd);
