/* A bundle as one line of a data set, with SWE-bench's fields. `afid export --all` and the server
 * both make their lines here. docs/data-sets.md specifies the fields. */
#pragma once

#include "share/bundle/bundle.h"

#define INSTANCE_FORMAT (JSON_COMPACT | JSON_ENSURE_ASCII) /* the flags for json_dumps */

/* The bundle is packed or unpacked, and so has a uid. */
json_t *bundle_instance(const Bundle *bundle, GError **error);

/* The project, "__", and the start of the uid. */
char *bundle_instance_id(const Bundle *bundle);

/* statement.c: returns UTF-8 of a bounded length. */
char *bundle_problem_statement(const Bundle *bundle, GError **error);
