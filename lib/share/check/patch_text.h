/* Undoes what editors, terminals, mail and web pages do to a patch.
 *
 * A hunk header such as "@@ -1,3 +1,4 @@" shows how the patch was changed: what stands before or
 * behind it was added to every line. Some changes cannot be told from the patch's own content, so
 * there can be several readings, which the caller tries in their order. A patch as git wrote it is
 * always its own first reading. */
#pragma once

#include "util/util.h"

/* Returns an array of GBytes: the patch without a byte order mark, colours, indentation or
 * quotation marks of mail, and without line endings or blanks that were added to all lines. There
 * may be none. */
GPtrArray *patch_exact_readings(GBytes *patch);

/* The same, for when none of those applies. These are also without any blanks at the ends of lines,
 * and with plain spaces for no-break ones. */
GPtrArray *patch_loose_readings(GBytes *patch);

/* For a patch that does not apply: fails with the cause if it is not a unified diff at all. */
bool patch_check_format(GBytes *patch, GError **error);
