/* Where afid's state and its own programs are. Uses libc alone, as the wrapper needs it.
 *
 * docs/formats.md describes each entry of AFID_HOME. */
#pragma once

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define HOME_SPOOL "spool"
#define HOME_DAMAGED "damaged"
#define HOME_SCRATCH "scratch"
#define HOME_BLOBS "blobs"
#define HOME_HISTORIES "histories"
#define HOME_STORE "store.db"
#define HOME_STORE_COPY "store.copy"
#define HOME_STORE_CHANGES "store.changes"
#define HOME_BUILT "built"
#define HOME_OUTBOX "outbox"
#define HOME_MINING "mining"
/* Left by a daemon that exited because it was idle. While it exists, even a passing run starts a
 * daemon. */
#define HOME_ASLEEP "daemon.asleep"
/* Renewed by each command with AFID_LOG=debug. The daemon logs its reasons while this is recent. */
#define HOME_DEBUG "daemon.debug"
/* The helper program that has all of afid's commands. */
#define SETTINGS_PROJECT_FILE ".afid.conf"
#define HOME_FULL_PROGRAM "afid-full"

enum {
    HOME_PATH_MAX = PATH_MAX / 4
};

/* Writes the absolute path of AFID_HOME. Returns 0 or an errno. */
int home_find(char path[HOME_PATH_MAX]);

/* Opens AFID_HOME. If it is missing, first makes it and the folders that a wrapper writes to.
 * Returns a descriptor or a negative errno. */
int home_open(const char *path);

/* Writes the path of the user's settings file; false if no variable says where it is. */
bool home_settings_file(char path[PATH_MAX]);

/* These write a path below XDG_CONFIG_HOME and XDG_DATA_HOME, or their defaults. */
bool home_config_path(const char *name, char path[PATH_MAX]);
bool home_data_path(const char *name, char path[PATH_MAX]);

/* Writes the path of one of afid's helpers, which is found relative to the running program. */
bool home_helper(const char *name, char path[PATH_MAX]);

/* Opens a folder below `dir` for listing. Returns NULL on failure. */
DIR *home_open_folder(int dir, const char *name);

/* Replaces a small file below `dir` by one rename. Returns 0 or an errno. */
int home_write_file(int dir, const char *name, const void *bytes, size_t length);

/* Reads up to size - 1 bytes of a file below `dir`, terminates them and returns their number. */
size_t home_read_file(int dir, const char *name, char *bytes, size_t size);
