/* A bundle: one fault and its fix as a tar.zst file, with all that it takes to rebuild and run it
 * elsewhere. docs/bundle-format.md is the specification.
 *
 * An open Bundle is its three JSON members (manifest.h) and a folder, which the caller makes and
 * removes. The folder has the blobs and the history laid out as in an AFID_HOME, as project
 * BUNDLE_PROJECT, and the other members at its top.
 *
 * Nothing here runs what a bundle holds. All functions may be used in any thread. */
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
    BUNDLE_MAX_CASES = 64,
    BUNDLE_MAX_NAME = 255, /* of the project and the language */
};

typedef struct {
    /* The SHA-256 of manifest.json, which lists the hashes of all other members; NULL until
     * packed. */
    char *uid;
    char *path;
    int folder;
    Manifest *manifest;
    Suite *suite;
    RecipeList *recipes;
} Bundle;

/* Makes an empty bundle in the empty folder at `path`. */
Bundle *bundle_new(const char *path, GError **error);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Unpacks `fd` into the empty folder at `path`, and checks all of it: hashes, paths, git objects
 * and version. It takes little memory, however large the file. `most` limits the unpacked bytes,
 * and separately those of the git objects.
 *
 * If the file is at fault, the error's code is AFID_ERROR_DAMAGED, AFID_ERROR_NEWER or
 * AFID_ERROR_TOO_LARGE, and its message may hold any bytes of the file. */
Bundle *bundle_unpack(int fd, const char *path, int64_t most, GError **error);

/* Writes the JSON members and the git bundle into the folder, sets the uid, and writes the file.
 * The patches and the licence must be in the folder. The same content gives the same bytes. */
bool bundle_pack(Bundle *bundle, int fd, GError **error);

/* Writes an unpacked bundle again with that origin, which may be NULL, and sets the new uid. All
 * members but the manifest keep their bytes. */
bool bundle_repack(Bundle *bundle, const Origin *origin, int fd, GError **error);

/* These two map the file into memory. They return NULL if it is not there. */
GBytes *bundle_member(const Bundle *bundle, const char *name);
GBytes *bundle_blob(const Bundle *bundle, const char *content);

History *bundle_history(const Bundle *bundle, HistoryAccess access, GError **error);

/* Whether the text is a SHA-256 in hexadecimal, as a uid and the name of a blob are. */
bool bundle_is_uid(const char *text);
