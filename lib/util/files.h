/* Operations on files, folders and paths that GLib lacks. `dir` and `path` are as for openat. */
#pragma once

#include "base/stamp.h"

#include <glib.h>

/* Opens a regular file for reading, without blocking on a FIFO. -1 with errno set otherwise. */
int file_open_regular(int dir, const char *path, Stamp *stamp);

/* Copies all of `from` to a new file. */
bool file_copy(int from, int dir, const char *path, unsigned mode, GError **error);

/* Reads a regular file that somebody may be writing to, and gives its stamp. Returns NULL if it
 * cannot be read, or has changed meanwhile. */
GBytes *file_read_steady(int dir, const char *path, Stamp *stamp);

/* Maps a file that nobody will truncate. Returns NULL if that fails, or `fd` is -1. */
GBytes *file_map(int fd);

/* Writes a file that the user has named. It is replaced by one rename, unless it is a device or
 * pipe. */
bool file_save(const char *path, GBytes *bytes, int mode, GError **error);
bool file_save_text(const char *path, const char *text, int mode, GError **error);

/* Like file_save, but an existing file keeps its mode, and is left alone if it has those bytes. */
bool file_rewrite(const char *path, GBytes *bytes, int mode, GError **error);

bool file_write_all(int fd, const void *bytes, size_t size);

/* Returns a descriptor from which those bytes can be read, or -1 with errno set. */
int file_in_memory(const void *bytes, size_t size);

/* Makes a folder that the user has named, unless it is there and empty. */
bool folder_make_empty(const char *path, GError **error);

/* Returns the names in a folder, in readdir's order. Empty if it cannot be read. */
GPtrArray *folder_names(int dir, const char *path);

/* Opens the folder that holds `path` below `root`, making it if need be. No symlink is followed. */
int folder_open_parent(int root, const char *path);

/* Removes a file or a whole folder, whatever the permissions within, following no symlink. */
void tree_remove(int dir, const char *path);

/* Removes all that is in a folder. */
void folder_empty(int dir, const char *path);

/* Returns the bytes on disk of a folder and all below it. A file with hard links counts for its
 * share. */
int64_t tree_size(int dir, const char *path);

/* Quick checksums that detect damage, but not forgery. The first is positive, and is part of stored
 * formats. The second covers the names and the files' bytes in a folder and all below it. */
int64_t bytes_checksum(GBytes *bytes);
uint64_t tree_checksum(int dir, const char *path);

/* Returns the path with its symlinks resolved, as far as it exists. */
char *path_resolve(const char *path);

/* The same, but a symlink at the end stays. */
char *path_resolve_parent(const char *path);

/* Whether an absolute path is known to exist and to pass through no symlink. It takes one look-up,
 * where resolving the path takes one for each of its names. */
bool path_has_no_symlink(const char *path);

/* Whether the path is one of the folders, or lies in one. Only the spelling counts. */
bool path_is_in_any(const char *path, const GPtrArray *folders);

/* Returns "DEVICE-INODE-SIZE-MTIME", which names one version of one file. */
char *stamp_version(const Stamp *stamp);
