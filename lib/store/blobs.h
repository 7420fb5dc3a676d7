/* File contents by their SHA-256, in $AFID_HOME/blobs. Any thread may add one. */
#pragma once

#include "util/util.h"

/* Returns the hash, once the bytes are on disk. A damaged copy of them is replaced. */
char *blobs_put(int home, GBytes *bytes, GError **error);

/* Puts the names of all blobs on disk too. Call it before the store commits a row that has one. */
bool blobs_sync(int home, GError **error);

void blobs_remove(int home, const char *hash);

/* Neither hands out a blob whose bytes do not have its hash. See error_take_damage. */
int blobs_open(int home, const char *hash, GError **error);
GBytes *blobs_read(int home, const char *hash, GError **error);
GBytes *blobs_get(int home, const char *hash);

/* Until the descriptor is closed, no sweep takes a blob that is put from now on. For work that puts
 * blobs some time before the store names them. */
int blobs_hold(int home);

/* Removes those that are not in the set, and were last put at the time `since` or later. */
void blobs_sweep(int home, GHashTable *wanted, int64_t since);
