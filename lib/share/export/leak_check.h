/* The last check of a finished bundle: searches each of its files for keys, tokens and the user's
 * names. */
#pragma once

#include "share/export/export_parts.h"

typedef struct LeakCheck LeakCheck;

/* Its findings go into the inventory. All arguments must outlive it. */
LeakCheck *leak_check_new(const Draft *draft, const Bundle *bundle, const Scrubber *scrubber,
                          const ExportOptions *options, Inventory *inventory);
void leak_check_free(LeakCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LeakCheck, leak_check_free)

void leak_check_file(LeakCheck *check, const char *name, GBytes *bytes);

/* For a file that was made of the others, such as a patch. Only what no other file has shown is
 * reported. */
void leak_check_derived_file(LeakCheck *check, const char *name, GBytes *bytes);

/* Call this after the last file. */
void leak_check_finish(LeakCheck *check);

/* The path as the inventory shows it: relative to the project, if it lies there. */
const char *bundle_shown_path(const Bundle *bundle, const char *path);
