/* Whether afid may store more, going by storage.quota and by the free space on the disk.
 *
 * Measuring AFID_HOME takes too long for a wrapped command, so a small file holds a running total,
 * the tally. Each recorder adds the size of its spool entry to it, and the daemon corrects it by
 * measuring. */
#pragma once

#include "project/settings/settings.h"

typedef struct {
    int64_t used;    /* bytes */
    int64_t refused; /* the size of the last entry if it did not fit; else 0 */
} DiskUsage;

/* Reads the tally. */
DiskUsage quota_usage(int home);

/* Measures AFID_HOME, without the temporary files of running commands and replays. */
int64_t quota_measure(int home);
/* Measures, and corrects the tally. */
DiskUsage quota_recount(int home);

/* Returns why capture is paused, or NULL if it is not. */
char *quota_shortage(int home, const Settings *settings, DiskUsage tally);

/* Adds `size` to the tally, or returns false if it does not fit. `claimant` stands for the build
 * that asks, or is 0. If the last refusal had the same claimant, the error is left unset, so that a
 * build with many compiler calls complains once. */
bool quota_claim(int home, const Settings *settings, int64_t size, int64_t claimant,
                 GError **error);

/* Whether the disk is so full that a recent failure may have been for lack of space. */
bool quota_is_exhausted(int home);

/* Frees space by removing the cached copies of sources, which wrapped compiler calls share. */
void quota_drop_sources(int home);
