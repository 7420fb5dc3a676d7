/* Puts files on the disk, so that they outlast a power cut.
 *
 * The order is always the same: sync the content, give it its name, and sync the folder that holds
 * the name. Only then may anything else refer to it. Each function sets errno if it fails. */
#pragma once

#include "util/util.h"

/* Syncs one file or folder. */
bool sync_path(int dir, const char *path);

/* Syncs many of them on one file system, in much less time than one after the other would take. */
bool sync_paths(int dir, const GPtrArray *paths);

/* Syncs all that anybody has written to the file system that holds `dir`. */
bool sync_file_system(int dir);

/* Renames a finished file below `dir`, with both syncs. */
bool sync_rename(int dir, const char *from, const char *to);

/* Replaces a file that has only one writer. After a power cut it has the old bytes or the new. */
bool sync_replace(int dir, const char *path, const void *bytes, size_t size);
