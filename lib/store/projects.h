/* Which project a folder belongs to. */
#pragma once

#include "store/store.h"

/* The root of the project that holds the folder: the nearest with .afid.conf, else that of version
 * control, else the nearest that afid knows. NULL if there is none. */
char *projects_root_of(Store *store, const char *folder, GError **error);

/* The project that commands act on in this folder, which may also be a build folder outside it. */
Project *projects_find(Store *store, const char *folder, GError **error);

/* moves.c: a project whose folder has another path now. */
typedef struct {
    int64_t project;
    char *root;
} Move;
DECLARE_RECORD(Move, move)

/* One that the store has to follow before it is asked about the folder, or NULL. */
Move *projects_find_move(Store *store, const char *folder, GError **error);

/* Notes what the project would be known by elsewhere. `paths` are some of its files. */
void projects_note_features(Project *project, const GPtrArray *paths);
/* For a folder that had moved before afid could look: a file as it was seen, by its stamp_version.
 */
void projects_note_sighting(Project *project, const char *path, const char *version);
