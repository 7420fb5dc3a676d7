#pragma once

#include <stddef.h>

/* For a fork of the wrapper: lets go of the command's directory and of all descriptors but `kept`,
 * and takes a name that `pkill` does not mistake for the wrapper's or the command's. */
void detach_helper(const char *name, const int *kept, size_t count);
