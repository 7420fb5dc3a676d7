/* Notes calls that look at files and change nothing. Each is made after the real call, and takes
 * a negative result to mean that errno holds the cause. The observer may be NULL. */
#pragma once

#include "monitor/observer/path_event.h"

/* An open for reading. `flags` as for open. */
void access_note_read(Observer *observer, PathAt at, int flags, int fd);

/* `found` may be NULL if the call gave no stat. `at_flags` as for fstatat. */
void access_note_probe(Observer *observer, PathAt at, int at_flags, long result,
                       const struct stat *found);

void access_note_listing(Observer *observer, PathAt at, int fd);
void access_note_entry(Observer *observer, int fd, const char *name, unsigned type);

/* `file` is or will be loaded as code. It is noted under `name`, unless that is NULL. */
void access_note_code(Observer *observer, const char *file, const char *name);

/* From now on, this version of the file is saved before the command changes it. */
void access_expect_read(EventLog *log, const Stamp *stamp);

/* To be called just before a descriptor is closed. */
void access_note_close(Observer *observer, int fd);

/* A build tool is done with the source that it opened, whose stamp is now `now`. */
void access_check_source(EventLog *log, const LogEvent *opening, const Stamp *now);
