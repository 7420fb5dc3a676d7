/* Picks out the flags of a build call that can change what the code does. */
#pragma once

#include "util/util.h"

/* Adds those among `arguments` that `flags` does not have yet. `tool` is the call's executable. */
void build_flags_add(GPtrArray *flags, const char *tool, const GPtrArray *arguments);
