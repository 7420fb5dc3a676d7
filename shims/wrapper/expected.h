/* Loads the file of --expect. That is done before the command runs, because the command may
 * overwrite it. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    const char *name;
    char *bytes;
    size_t size;
} Expected;

/* Returns false, after a message on stderr, if the file cannot be read. */
bool expected_load(Expected *expected, const char *name);

/* Moves the bytes into the log, and tells the monitors to record stdout. */
void expected_move_to_log(Expected *expected, EventLog *log);
