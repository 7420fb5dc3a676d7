/* Writes a fault's case as a test that needs no afid: its inputs, and a shell script. */
#pragma once

#include "faults/prove/prove.h"

/* `folder` is new or empty. Adds what the test cannot do as a replay does to `warnings`. */
bool standalone_write_test(FaultJob *job, const char *folder, GPtrArray *warnings, GError **error);
