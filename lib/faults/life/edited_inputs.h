/* Finds the tracked inputs of a case that the developer edited before its command passed. Such an
 * edit may have corrected the input, or may be the fix; only the developer can tell. */
#pragma once

#include "model/case.h"

/* Reads the record of passing runs. */
GHashTable *latest_passes_read(int home);
/* Returns when the command with that passes_command_key last passed, or 0. */
int64_t latest_passes_time(GHashTable *passes, int64_t command);

typedef struct {
    const char *root;
    int64_t time; /* at which the case's command last passed */
} PassingRun;

/* Whether a tracked file had other bytes than the blob `content` when the command passed, and has
 * not changed since. */
bool edited_before_pass(const PassingRun *pass, const char *path, const char *content);

/* Returns the case's own Input of each file that it read, and for which that is so. */
GPtrArray *edited_inputs(const PassingRun *pass, const Case *test_case);
