#pragma once

#include "scratch.h"

/* Starts afid-init in new namespaces of every kind, with the scratch root as its root, the
 * environment read-only, and `fds` as its descriptors from 0 on. Returns a child to wait for;
 * killing it ends all in the sandbox. */
GPid engine_start_namespace(const Scratch *scratch, const int fds[SANDBOX_FDS], GError **error);
