/* The stat cache: the paths of a project's newest revision, each with a hash of the stamp that its
 * file had. A file that has the same stamp now need not be read again, as with git's index.
 *
 * It is kept in histories/N.ledger, so it costs an idle daemon no memory and is there for the next
 * one. If that file is missing, damaged or of another revision, no stamp is known. */
#pragma once

#include "store/history/history.h"

#define STAT_CACHE_EXTENSION ".ledger"

typedef struct {
    const char *path; /* relative to the project's root */
    uint64_t mark;    /* stat_cache_mark of its stamp, or 0 if that is not known */
    bool in_revision;
} StatCacheEntry;

typedef struct StatCache StatCache;

/* `revision` is the project's newest, or NULL if it has none yet. */
StatCache *stat_cache_open(int home, int64_t project, History *history, const char *revision,
                           GError **error);
void stat_cache_free(StatCache *cache);

bool stat_cache_is_damaged(int dir, const char *path);

uint64_t stat_cache_mark(const Stamp *stamp);
bool stat_cache_has(const StatCache *cache, const char *path);

/* Makes an entry for the path, if there is none. */
void stat_cache_add(StatCache *cache, const char *path);

/* Returns the array of StatCacheEntry, for the caller to bring up to date. Entries of one folder
 * tend to be together. */
GArray *stat_cache_entries(StatCache *cache);

/* Call this once the entries describe that revision. */
void stat_cache_save(const StatCache *cache, const char *revision);
