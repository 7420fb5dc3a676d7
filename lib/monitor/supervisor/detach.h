/* Turns a fork of the wrapper into a helper process that holds nothing of the command's. */
#pragma once

#include <stddef.h>

/* Leaves the command's directory, closes all descriptors but `kept`, and renames the process so
 * that `pkill` does not mistake it for the wrapper or the command. */
void detach_helper(const char *name, const int *kept, size_t count);
