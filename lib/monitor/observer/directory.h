/* A process's current directory, which is asked for at each relative path. In a loop of opens that
 * would be a third of afid's cost, so the answer is kept once it has been the same for long.
 *
 * Only a move that no wrapper sees can make it wrong: a raw chdir, or a rename from outside the
 * command. The case then does not reproduce. A build tool's is never kept. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    _Atomic uint32_t asked_at; /* these two hold 1 + LogHeader.moves */
    _Atomic uint32_t known_at;
    _Atomic uint32_t asks;
    _Atomic bool is_written;
    bool is_uncacheable; /* libc changes it by itself, so it is never kept */
    size_t length;
    char path[PATH_MAX / 4];
} Directory;

/* Returns the length of the path, which is 0 if there is none. */
size_t directory_get(Directory *directory, const EventLog *log, char path[PATH_MAX]);

/* After a process of the command has changed its directory, or renamed one. */
void directory_note_change(EventLog *log);
