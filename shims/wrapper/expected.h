/* The file of --expect. It is read before the command runs, which may well write over it. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef struct {
    const char *name;
    char *bytes;
    size_t size;
} Expected;

/* False, after a line on stderr, if it cannot be had. */
bool expected_load(Expected *expected, const char *name);

/* Moves it into the log, and has the monitors tap stdout. */
void expected_move_to_log(Expected *expected, EventLog *log);
