/* Keeps the files that builders have made, so that another builder need not make them again.
 * If one edit fixes 50 tests, the jobs that verify and isolate them all ask for the same few
 * builds.
 *
 * An entry is known by its recipe, mode and tree, and by whether it was built from clean. It knows
 * nothing of the system's compilers and headers, so a cache should live only for one batch of jobs.
 * Builders use the cache of their RunContext. Only one thread may use a cache at a time. */
#pragma once

typedef struct BuildCache BuildCache;

BuildCache *build_cache_new(const char *home_path);
/* Also deletes its files. */
void build_cache_free(BuildCache *cache);
