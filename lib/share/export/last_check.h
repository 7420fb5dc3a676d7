/* The last check of a finished bundle: searches each of its files for what should not leave. */
#pragma once

#include "share/export/export_parts.h"

typedef struct LastCheck LastCheck;

/* Its findings go into the inventory. All arguments must outlive it. */
LastCheck *last_check_new(const Draft *draft, const Bundle *bundle, const Disguise *disguise,
                          const ExportOptions *order, Inventory *inventory);
void last_check_free(LastCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LastCheck, last_check_free)

void last_check_file(LastCheck *check, const char *name, GBytes *bytes);

/* For one that was made of the others, such as a patch. Only what is new is reported. */
void last_check_derived_file(LastCheck *check, const char *name, GBytes *bytes);

/* After the last file. */
void last_check_finish(LastCheck *check);

/* Relative to the project, if it lies there. */
const char *bundle_shown_path(const Bundle *bundle, const char *path);
