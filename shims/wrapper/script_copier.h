/* Copies the scripts of a command that is still running after a moment. The developer may edit a
 * script while it runs, as is common with a hang, and the version that failed would then be lost. A
 * short run pays nothing. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    int64_t due;     /* CLOCK_MONOTONIC */
    uint64_t offset; /* of the first event that has not been looked at */
    int64_t bytes;
} ScriptCopier;

ScriptCopier script_copier_make(int64_t started);

/* If it is due, looks through the new events and copies the scripts that they name. */
void script_copier_run(ScriptCopier *script_copier, EventLog *log);
