/* The two ways to give a program its scratch root. docs/security.md says what each keeps in.
 *
 * `namespace` mounts it as the root, by bubblewrap. `redirect` needs no namespaces: it answers each
 * call on a path from the scratch root, and fences the rest off with Landlock and seccomp. */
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

/* The one that AFID_ENGINE names, or else the first that works. */
bool engine_choose(EngineKind *kind, GError **error);
