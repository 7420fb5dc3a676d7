/* Notes calls that look at files and change nothing. Call each function after the real call. A
 * negative result means that errno holds the cause. The observer may be NULL. */
#pragma once

#include "monitor/observer/path_event.h"

/* Notes an open for reading. `flags` are those of open. */
void access_note_read(Observer *observer, PathAt at, int flags, int fd);

/* Notes a stat, an access or the like. `found` is NULL if the call gave no stat. `at_flags` are
 * those of fstatat. */
void access_note_probe(Observer *observer, PathAt at, int at_flags, long result,
                       const struct stat *found);

void access_note_listing(Observer *observer, PathAt at, int fd);
void access_note_entry(Observer *observer, int fd, const char *name, unsigned type);

/* Notes that `file` is loaded as code. With a NULL `name` no event is written, but the file is
 * still saved before a change. */
void access_note_code(Observer *observer, const char *file, const char *name);

/* From now on, this version of the file is saved before the command changes it. */
void access_expect_read(EventLog *log, const Stamp *stamp);

/* To be called just before a descriptor is closed. */
void access_note_close(Observer *observer, int fd);

/* Call it when a build tool is done with a source. Notes EVENT_SOURCE_CHANGED if the source's stamp
 * `now` differs from that at its opening. */
void access_check_source(EventLog *log, const LogEvent *opening, const Stamp *now);
