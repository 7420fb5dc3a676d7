/* The process ids of a replay.
 *
 * The case's own process, and each child of fork, has the id of its counterpart in the failing run
 * if that asked for it. All programs of the replay share the table of these, and turn ids from one
 * kind into the other (library.h) wherever they pass to or from the kernel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Bytes that pids_real_path needs for this path; 0 if it stays as it is. */
size_t pids_path_size(const char *path);

/* /proc/PID/... or /proc/PID/task/TID/... with real ids, built in `memory`. */
const char *pids_real_path(const char *path, char *memory, size_t size);

#define REAL_PATH(path)                                                                            \
    (pids_path_size(path)                                                                          \
         ? pids_real_path(path, __builtin_alloca(pids_path_size(path)), pids_path_size(path))      \
         : (path))
