/* A bundle: one triple as a tar.zst file, with all that it takes to rebuild and run it elsewhere.
 * docs/bundles.md is the specification.
 *
 * In memory it is its JSON members and a folder. That has the blobs and the history where an
 * AFID_HOME has them, as project BUNDLE_PROJECT, and the other members at its top. The caller owns
 * the folder. Nothing here runs what a bundle holds, and all of it may be used in any thread. */
#pragma once

#include "share/bundle/manifest.h"
#include "store/history/history.h"

#define BUNDLE_MANIFEST "manifest.json"
#define BUNDLE_CASES "cases.json"
#define BUNDLE_RECIPE "recipe.json"
#define BUNDLE_SOURCES "sources.bundle"
#define BUNDLE_FIX "fix.patch"
#define BUNDLE_FULL_PATCH "full.patch"
#define BUNDLE_LICENCE "LICENSE"
#define BUNDLE_EXTENSION ".tar.zst"

/* What stands for the developer's home folder, user name and host name. */
#define BUNDLE_HOME "/home/user"
#define BUNDLE_USER "user"
#define BUNDLE_HOST "host"

#define BUNDLE_MAX_UNPACKED (INT64_C(2) << 30)

enum {
    BUNDLE_PROJECT = 1,
    BUNDLE_UID_LENGTH = 64,
    BUNDLE_MAX_MEMBERS = 50000,
    BUNDLE_MAX_JSON = 16 << 20, /* bytes of one member */
    BUNDLE_MAX_JSON_VALUES = 400000,
    BUNDLE_MAX_PATCH = 32 << 20, /* also of the licence */
    BUNDLE_MAX_OUTPUT = 1 << 20, /* of Response.output */
    BUNDLE_MAX_CASES = 64,
    BUNDLE_MAX_NAME = 255, /* of the project and the language */
};

typedef struct {
    char *uid; /* the SHA-256 of manifest.json, which has that of all else; NULL until packed */
    char *path;
    int folder;
    Manifest *manifest;
    Suite *suite;
    RecipeList *recipes;
} Bundle;

/* An empty one, with an empty history, in an empty folder. */
Bundle *bundle_new(const char *path, GError **error);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Reads `fd` to its end into the empty folder, and checks all of it: hashes, paths, git objects and
 * version. It takes little memory, however large the file. `most` bounds the unpacked bytes, and
 * again those of the git objects. The error's code is AFID_ERROR_DAMAGED, AFID_ERROR_NEWER or
 * AFID_ERROR_TOO_LARGE if the file is at fault, and its message may hold any bytes of the file. */
Bundle *bundle_unpack(int fd, const char *path, int64_t most, GError **error);

/* Writes the JSON members and the git bundle into the folder, sets the uid, and writes the file.
 * The patches and the licence must be in the folder. The same content gives the same bytes. */
bool bundle_pack(Bundle *bundle, int fd, GError **error);

/* Mapped, not read. NULL if there is none. */
GBytes *bundle_member(const Bundle *bundle, const char *name);
GBytes *bundle_blob(const Bundle *bundle, const char *content);

History *bundle_history(const Bundle *bundle, HistoryAccess access, GError **error);

/* Whether the text has the form of a uid, which is also that of a content. */
bool bundle_is_uid(const char *text);
