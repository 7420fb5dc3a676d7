/* What `afid fsck` checks of the files that lib/share keeps in AFID_HOME: the builds of buggy
 * sides, and the bundles that wait for upload. */
#pragma once

#include "store/fsck/fsck.h"

extern const FsckCache bundle_caches[];
