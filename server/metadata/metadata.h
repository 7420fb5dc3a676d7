/* What the server keeps of a bundle beside the file, so that no page or search has to unpack one.
 * All of it is valid UTF-8 of a bounded size, and none of it is trusted to be more than text. */
#pragma once

#include "share/bundle/bundle.h"
#include "util/fields.h"

enum {
    /* A record's `version`, which the first release's lack. Raise it when a record gets a new
     * member: the repository then makes each stored record anew from its bundle. */
    METADATA_VERSION = 2,
    METADATA_MAX_PATCH = 1 << 20,
    METADATA_MAX_QUERY_WORDS = 16,
};

/* The columns of the tables `faults` and `details` that come from the bundle. `patch` is null if
 * that is no UTF-8, or larger than METADATA_MAX_PATCH. */
json_t *metadata_of_bundle(const Bundle *bundle, const char *owner, GError **error);

/* A fault is found by its terms: its words, their parts, and a label for each filter. */
typedef GHashTable Terms;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Terms, g_hash_table_unref)

/* Adds the whole words of a query in UTF-8. */
void terms_add_query(Terms *terms, const char *text);
/* Adds a term that no word can be, unless `value` is NULL or empty. */
void terms_add_label(Terms *terms, const char *facet, const char *value);
/* With spaces between them. They hold only letters, digits, `_` and `:`. */
char *terms_join(Terms *terms);
