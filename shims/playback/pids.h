/* Gives the processes of a replay the ids that they had in the failing run.
 *
 * The case's own process, and each child of fork, gets the id of its counterpart if that one asked
 * for its id. All programs of the replay share one table of these ids. They translate by it
 * (library.h) wherever an id passes to or from the kernel. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns how many bytes pids_real_path needs for this path, or 0 if the path stays as it is. */
size_t pids_path_size(const char *path);

/* Returns /proc/PID/... or /proc/PID/task/TID/... with the real ids, built in `memory`. */
const char *pids_real_path(const char *path, char *memory, size_t size);

#define REAL_PATH(path)                                                                            \
    (pids_path_size(path)                                                                          \
         ? pids_real_path(path, __builtin_alloca(pids_path_size(path)), pids_path_size(path))      \
         : (path))
