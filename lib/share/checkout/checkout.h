/* Writes one side of a bundle as a folder in which a repair tool can work without afid: the
 * sources, the generated files and test data, and shell scripts that build and test them.
 * docs/bundles.md describes the folder for users, and functions.sh how the scripts work.
 *
 * Nothing that the bundle holds is run, and no symlink in the folder is followed. The buggy side
 * gets nothing that only the fixed side has: no source, no copy of one, and no compiler call. */
#pragma once

#include "share/check/checker.h"

/* `folder` is empty, and `side` is SIDE_BUGGY or SIDE_FIXED. Adds what the scripts cannot do as a
 * replay does to `warnings`. */
bool checkout_write(Bundle *bundle, Side side, const char *folder, GPtrArray *warnings,
                    GError **error);
