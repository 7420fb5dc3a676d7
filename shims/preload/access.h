/* Notes calls that look at files and change nothing. Each is made after the real call, and takes
 * a negative result to mean that errno holds the cause. */
#pragma once

#include "path_event.h"

/* An open for reading. `flags` as for open. */
void access_note_read(Place place, int flags, int fd);

/* `found` may be NULL if the call gave no stat. `at_flags` as for fstatat. */
void access_note_probe(Place place, int at_flags, long result, const struct stat *found);

void access_note_listing(Place place, int fd);
void access_note_entry(int fd, const char *name, unsigned type);

/* `file` is or will be loaded as code. It is noted under `name`, unless that is NULL. */
void access_note_code(const char *file, const char *name);

/* From now on, this version of the file is saved before the command changes it. */
void access_expect_read(const Stamp *stamp);
