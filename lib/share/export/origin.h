/* Ties a bundle to the developer's repository. An Origin names real commits and has a commit's
 * message, so the caller must know that the user has called the project public. */
#pragma once

#include "share/bundle/bundle.h"

/* Asks the repository at `root` for all of an Origin but its test patch. `fixed_commit` may be
 * NULL. */
Origin *origin_of_commits(const char *root, const char *base_commit, const char *fixed_commit);

/* Sets the test patch, from the repository at `root` and the bundle's buggy side. Fails with
 * AFID_ERROR_NO_RESULT if the repository lacks the base commit or one of its files. */
bool origin_find_test_patch(Origin *origin, const char *root, const Bundle *bundle, GError **error);

/* Packs an unpacked bundle again with that origin, which may be NULL, and sets its new uid. */
GBytes *bundle_with_origin(Bundle *bundle, const Origin *origin, GError **error);
/* The same for a file, which is replaced. `home_path` is AFID_HOME. */
bool bundle_file_add_origin(const char *home_path, const char *file, const Origin *origin,
                            GError **error);
