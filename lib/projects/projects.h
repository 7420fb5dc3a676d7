/* Which project a folder belongs to. */
#pragma once

#include "store.h"

/* The root of the project that holds the folder: the nearest with .afid.conf, else that of version
 * control, else the nearest that afid knows. NULL if there is none. */
char *projects_root_of(Store *store, const char *folder);

/* The project that commands act on in this folder, which may also be a build folder outside it. */
Project *projects_find(Store *store, const char *folder);
