/* What `afid fsck` checks of the files that sharing keeps: builds of buggy sides, and the outbox.
 */
#pragma once

#include "store/fsck/fsck.h"

extern const FsckCache bundle_caches[];
