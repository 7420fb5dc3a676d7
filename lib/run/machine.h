/* Finds out by trying which monitors and engines this machine allows, and how to get the rest. */
#pragma once

#include "run/replay/engine.h"

typedef struct {
    char *obstacle;     /* why it does not work, or NULL if it does. The caller frees it */
    const char *remedy; /* what the user can do about the obstacle */
} Feature;

/* The two monitors. */
Feature machine_try_preload(void);
Feature machine_try_seccomp(void);

/* Makes a trial replay with each engine, in the AFID_HOME at `home`, and fills in all of `engines`.
 * Returns the name of the engine that replays would use. Fails if that one does not work. */
const char *machine_try_engines(const char *home, Feature engines[ENGINES], GError **error);

/* Returns why the folder is a poor AFID_HOME, or NULL. It need not exist yet. */
char *machine_home_warning(const char *home);

bool machine_is_container(void);
