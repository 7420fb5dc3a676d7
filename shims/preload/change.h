/* Surrounds calls that change files: saves what could be lost, then notes what happened.
 *
 * A `_begin` function goes before the real call and the matching `_end` after it. The latter
 * takes a negative result to mean that errno holds the cause. */
#pragma once

#include "path_event.h"

typedef struct {
    bool watched;
    PathEvent facts;
} Change;

/* Any open; one that only reads is passed on to access.h. `flags` as for open. */
Change change_begin_open(Place place, int flags);
void change_end_open(const Change *change, int flags, int fd);

/* truncate or utimes: part of what a reader saw changes, by path. */
Change change_begin_edit(Place place);
Change change_begin_remove(Place place);
void change_end(const Change *change, long result);

typedef struct {
    Change from;
    Change to;
} Move;

/* rename, or link if `flags` has EVENT_SECOND_NAME. */
Move change_begin_move(Place from, Place to, unsigned flags);
void change_end_move(const Move *move, long result);

/* A file that cannot have been there before, such as mkstemp's. */
void change_note_new_file(const char *path, int fd);

/* After mkdir, symlink or mkfifo. */
void change_note_made(Place place, long result);

/* Before ftruncate, which could cut what an appending open left in place. */
void change_save_open_file(int fd);
