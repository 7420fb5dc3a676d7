/* The steps of unpacking a bundle, and the names that packing and unpacking agree on. */
#pragma once

#include "share/bundle/bundle.h"

#include <archive.h>
#include <archive_entry.h>

#define BLOB_PREFIX "blobs/"
#define BUNDLE_BRANCHES ((const char *const[]){"fixed", "isolated", "buggy", NULL})

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

/* The commits of BUNDLE_BRANCHES. */
#define BUNDLE_COMMITS(manifest)                                                                   \
    ((const char *const[]){(manifest)->fixed, (manifest)->isolated, (manifest)->buggy, NULL})

/* extract.c: writes the archive's members into the folder, and returns the Member of each name.
 * *manifest is set if the archive has one. */
GHashTable *extract_members(int fd, int folder, int64_t most, Manifest **manifest, GError **error);

/* read_json.c: parses a JSON member in the folder as a record. */
void *bundle_read_record(int folder, const Schema *schema, const char *name, GError **error);
/* The same for the manifest. Fails with AFID_ERROR_NEWER if its format is newer than ours. */
Manifest *bundle_read_manifest(int folder, GError **error);

/* check.c: whether the JSON members make sense, and name only blobs that are among `members`. */
bool check_bundle(const Bundle *bundle, GHashTable *members, GError **error);
bool check_origin(const Origin *origin, GError **error);
