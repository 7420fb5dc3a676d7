/* Whether afid may store more: its quota, and what is free on the disk.
 *
 * Measuring AFID_HOME takes too long for a wrapper, so a small file holds a tally. Each recorder
 * adds its entry to that, and the daemon corrects it by measuring. */
#pragma once

#include "project/settings/settings.h"

typedef struct {
    int64_t used;    /* bytes */
    int64_t refused; /* the size of the last entry, if there was no room for it; else 0 */
} DiskUsage;

DiskUsage quota_usage(int home);

/* The bytes of all but the files of running commands and replays. */
int64_t quota_measure(int home);
/* Measures, and corrects the tally. */
DiskUsage quota_recount(int home);

/* Why capture is paused, or NULL. */
char *quota_shortage(int home, const Settings *settings, DiskUsage tally);

/* Adds `size` to the tally, unless there is no room for it. The error is left unset if the last to
 * be refused had the same `claimant`, and that is not 0. */
bool quota_claim(int home, const Settings *settings, int64_t size, int64_t claimant,
                 GError **error);

/* Whether a write that failed, or went wrong unseen, may well have lacked space. */
bool quota_is_exhausted(int home);

/* Removes the copies of sources that wrappers share. */
void quota_drop_sources(int home);
