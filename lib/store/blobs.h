/* Blobs: the contents of files, each kept once in $AFID_HOME/blobs under its SHA-256.
 *
 * `home` is a descriptor of AFID_HOME. Any thread may add or read a blob. Each error is a
 * STORAGE_ERROR. */
#pragma once

#include "util/util.h"

/* Returns the hash, once the bytes are on disk. A damaged copy of them is replaced. */
char *blobs_put(int home, GBytes *bytes, GError **error);

/* Syncs the folder of the blobs. Call it before committing a row that names a new blob. */
bool blobs_sync(int home, GError **error);

/* Returns the path of the file, for code that reads and checks it by itself. */
char *blobs_path(const char *home_path, const char *hash);

void blobs_remove(int home, const char *hash);

/* These fail with STORAGE_ERROR_DAMAGED if the bytes do not have the hash. */
int blobs_open(int home, const char *hash, GError **error);
GBytes *blobs_read(int home, const char *hash, GError **error);

/* Protects the blobs that are put from now on from blobs_sweep, until the returned descriptor is
 * closed. This is for work that puts blobs some time before a row names them. */
int blobs_hold(int home);

/* Removes each blob that is not in `wanted`, and was last put at the time `since` or later. */
void blobs_sweep(int home, GHashTable *wanted, int64_t since);
