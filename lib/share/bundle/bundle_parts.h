/* What the files of this folder share. */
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

/* extract.c: writes the archive's members into the folder. Returns a Member by each name.
 * `manifest` gets the archive's, if that has one. */
GHashTable *extract_members(int fd, int folder, int64_t most, Manifest **manifest, GError **error);

/* unpack.c: the manifest in the folder, unless that is of a newer version. */
Manifest *unpack_manifest(int folder, GError **error);

/* check.c: whether the JSON members make sense, and name only blobs that are among `members`. */
bool check_bundle(const Bundle *bundle, GHashTable *members, GError **error);
