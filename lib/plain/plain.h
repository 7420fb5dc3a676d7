/* Writes a fault's case as a test that needs no afid: its inputs, and a shell script. */
#pragma once

#include "prove.h"

/* `folder` is new or empty. Adds what the test cannot do as a replay does to `warnings`. */
bool plain_write_test(Inquiry *inquiry, const char *folder, GPtrArray *warnings, GError **error);
