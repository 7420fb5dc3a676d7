/* The paths that libc may open on behalf of a case: those of variables such as TZ and LOCPATH, and
 * those that an argument with wildcards matches. */
#pragma once

#include "model/case.h"

/* Returns patterns for libc_paths_include. None matches all files of the home folder. */
GPtrArray *libc_paths_of(const Case *test_case);

/* Whether the path matches a pattern, or is a folder on the way to what might. */
bool libc_paths_include(const GPtrArray *patterns, const char *path);
