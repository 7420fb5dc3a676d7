/* Finds the project that a folder belongs to, also after the project has been moved. */
#pragma once

#include "store/store.h"

/* Returns the root of the project that holds the folder, or NULL: the nearest folder above it with
 * .afid.conf, else the root of its checkout, else the nearest root that the store knows. */
char *projects_root_of(Store *store, const char *folder, GError **error);

/* Returns the project that commands act on in this folder, or NULL. The folder may also be a build
 * folder outside the project. */
Project *projects_find(Store *store, const char *folder, GError **error);

/* project_moves.c: a project, and the new path of its root. */
typedef struct {
    int64_t project;
    char *root;
} Move;
DECLARE_RECORD(Move, move)

/* Returns a move that the daemon must store before projects_find can be asked about the folder, or
 * NULL. */
Move *projects_find_move(Store *store, const char *folder, GError **error);

/* Sets the members by which a moved project is recognized. `paths` are some of its files. */
void projects_note_identity(Project *project, const GPtrArray *paths);
/* The same for a project that has moved already: adds one file, by the stamp_version it had. */
void projects_note_file(Project *project, const char *path, const char *version);
