/* The two ways to build a sandbox around the scratch root. docs/security.md says what each protects
 * against.
 *
 * `namespace` has bubblewrap mount the scratch root as "/". `redirect` works where user namespaces
 * are denied: it answers each call on a path from the scratch root, and blocks all else with
 * Landlock and seccomp. */
#pragma once

#include "util/util.h"

typedef enum {
    ENGINE_NAMESPACE,
    ENGINE_REDIRECT,
    ENGINES,
} EngineKind;

extern const char *const engine_names[];

/* Why the engine cannot work here, or NULL. It is tried once in the life of the process. */
const char *engine_obstacle(EngineKind kind);

/* Chooses the engine that AFID_ENGINE names, or else the first that works. */
bool engine_choose(EngineKind *kind, GError **error);

/* engine_namespace.c: starts the command line of a sandbox that has no network, and sees only the
 * system's folders, read-only. The folder `root`, unless that is NULL, becomes its "/". */
void namespace_add_basics(GStrvBuilder *command, const char *root);
