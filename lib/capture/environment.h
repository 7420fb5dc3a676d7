/* The installed tools and packages that lie outside the system's folders. */
#pragma once

#include "util/util.h"

/* Returns the folders of those that a command in the project may need, going by this process's
 * variables. Outer folders come first. */
GPtrArray *environment_installed_folders(const char *root);
