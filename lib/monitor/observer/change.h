/* Surrounds calls that change files: saves what could be lost, then notes what happened.
 *
 * A `_begin` function goes before the real call and the matching `_end` after it. The latter
 * takes a negative result to mean that errno holds the cause. The observer may be NULL. */
#pragma once

#include "monitor/observer/path_event.h"

typedef struct {
    Observer *observer; /* NULL if the call is of no interest */
    PathEvent facts;
} Change;

/* Any open; one that only reads is passed on to access.h. `flags` as for open. */
Change change_begin_open(Observer *observer, PathAt at, int flags);
void change_end_open(Observer *observer, const Change *change, int flags, int fd);

/* For a monitor that never has the descriptor: the two halves of change_end_open, for an open
 * that may write. The first tells whether the second is due, once the file exists. */
bool change_only_reads(int flags);
bool change_note_opened(const Change *change, int flags, long result);
void change_take_ownership(Observer *observer, const Stamp *stamp);

/* truncate or utimes: part of what a reader saw changes, by path. */
Change change_begin_edit(Observer *observer, PathAt at);
Change change_begin_remove(Observer *observer, PathAt at);
void change_end(const Change *change, long result);

typedef struct {
    Change from;
    Change to;
} Move;

/* rename, or link if `flags` has EVENT_HARD_LINK. */
Move change_begin_move(Observer *observer, PathAt from, PathAt to, unsigned flags);
void change_end_move(const Move *move, long result);

/* A file that cannot have been there before, such as mkstemp's. */
void change_note_new_file(Observer *observer, const char *path, int fd);

/* After mkdir, symlink or mkfifo. */
void change_note_made(Observer *observer, PathAt at, long result);

/* Before ftruncate, which could cut what an appending open left in place. */
void change_save_open_file(Observer *observer, int fd);
