/* File operations that GLib lacks. */
#pragma once

#include "base/stamp.h"
#include "util/util.h"

/* Opens a regular file for reading, without blocking on a FIFO. -1 with errno set otherwise. */
int file_open_regular(int dir, const char *path, Stamp *stamp);

/* Copies all of `from` to a new file. */
bool file_copy(int from, int dir, const char *path, unsigned mode, GError **error);

/* The bytes of a regular file that somebody may be writing to, and their stamp. NULL if it cannot
 * be read, or changed meanwhile. */
GBytes *file_read_steady(int dir, const char *path, Stamp *stamp);

/* For a file that nobody will truncate. NULL if it cannot be mapped. */
GBytes *file_map(int fd);

/* For a file that the user has named: by one rename, unless it is a device or a pipe. */
bool file_save(const char *path, GBytes *bytes, int mode, GError **error);
bool file_save_text(const char *path, const char *text, int mode, GError **error);

/* The same for a file that keeps its mode, if it is there. One that has those bytes is left alone.
 */
bool file_rewrite(const char *path, GBytes *bytes, int mode, GError **error);

bool file_write_all(int fd, const void *bytes, size_t size);

/* A descriptor from which those bytes can be read, or -1 with errno set. */
int file_in_memory(const void *bytes, size_t size);

/* Makes a folder that the user has named, unless it is there and empty. */
bool folder_make_empty(const char *path, GError **error);

/* The names in a folder, in the order that readdir gives them. Empty if it cannot be read. */
GPtrArray *folder_names(int dir, const char *path);

/* Opens the folder that holds `path` below `root`, making it if need be. No symlink is followed. */
int folder_open_parent(int root, const char *path);

/* Removes a file or a whole folder, whatever the permissions within, following no symlink. */
void tree_remove(int dir, const char *path);

/* Removes all that is in it. */
void folder_empty(int dir, const char *path);

/* The bytes on disk of a folder and all below it. A file with hard links counts for its share. */
int64_t tree_size(int dir, const char *path);

/* Quick checksums that tell damage, but not forgery. The first is positive, and is part of stored
 * formats. The second covers the names and the files' bytes in a folder and all below it. */
int64_t bytes_checksum(GBytes *bytes);
uint64_t tree_checksum(int dir, const char *path);

/* The path with its symlinks resolved, as far as it exists. */
char *path_resolve(const char *path);

/* The same, but a symlink at the end stays. */
char *path_resolve_parent(const char *path);

/* Whether an absolute path is known to exist and to pass through no symlink. It takes one look-up,
 * where resolving the path takes one for each of its names. */
bool path_has_no_symlink(const char *path);

/* "DEVICE-INODE-SIZE-MTIME": names one version of one file. */
char *stamp_version(const Stamp *stamp);
