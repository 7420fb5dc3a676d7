/* Copies the scripts of a command that is still running after a moment. The developer may save one
 * meanwhile, as when hunting a hang, and the version that failed would be lost. A short run pays
 * nothing. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    int64_t due;     /* CLOCK_MONOTONIC */
    uint64_t offset; /* of the first event that has not been looked at */
    int64_t bytes;
} ScriptCopier;

ScriptCopier script_copier_make(int64_t started);

/* Looks at the new events, if that is due. */
void script_copier_run(ScriptCopier *script_copier, EventLog *log);
