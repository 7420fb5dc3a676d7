/* Caches the current directory of a process, which is needed for each relative path. In a loop of
 * opens, getcwd would be a third of afid's cost. The cache is filled once the directory has stayed
 * the same for many calls.
 *
 * Only a change that no wrapper sees makes it wrong: a raw chdir system call, or a rename from
 * outside the command. The case then does not reproduce. A build tool's directory is never
 * cached. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    _Atomic uint32_t asked_at; /* this and `known_at` hold 1 + LogHeader.directory_changes */
    _Atomic uint32_t known_at;
    _Atomic uint32_t asks;
    _Atomic bool is_written;
    bool is_uncacheable; /* libc changes it unseen, as in nftw */
    size_t length;
    char path[PATH_MAX / 4];
} Directory;

/* Returns the length of the path, which is 0 if there is none. */
size_t directory_get(Directory *directory, const EventLog *log, char path[PATH_MAX]);

/* Invalidates the caches of all processes. Call it after a chdir, or after a folder is renamed. */
void directory_note_change(EventLog *log);
