/* For a case that runs scripts which a compiler has made, as tsc does from TypeScript.
 *
 * The compiler's outputs, with their source maps, are code of kind CODE_BYTECODE. A replay has the
 * interpreter use the maps, so that stacks name the sources. */
#pragma once

#include "model/case.h"

/* Takes `variables`, and returns them with that request if the case has such code. */
GStrv source_maps_enable(const Case *test_case, GStrv variables);

/* Whether the interpreter reads such a file only to quote it in a report. It is then no script of
 * the case, and saving it is no build. */
bool source_maps_only_quote(const Case *test_case, const char *path);
