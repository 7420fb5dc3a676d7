/* What the files of this folder share. */
#pragma once

#include "database.h"
#include "repository.h"

#include <semaphore.h>

struct Repository {
    char *incoming; /* the folder of the desks */
    Database *database;
    Shelf *shelf;
    sem_t checks; /* how many more bundles may be checked at this moment */
};

int64_t seconds_now(void);

/* So many random bytes, in hex. */
char *random_hex(size_t size);

/* The first row of one statement that only reads. */
json_t *repository_find(Repository *repository, const char *name, json_t *values, GError **error);

/* A fault's files are named by its uid and a random part, their stem. So two uploads of one bundle,
 * or an upload and a deletion, never meet on the shelf. */
char *file_name(const char *stem, FaultFile which);

/* desk.c: a scratch folder for one upload or deletion, locked for as long as that is under way. */
typedef struct {
    Repository *repository;
    char *path;
    int folder;
} Desk;

Desk *desk_new(Repository *repository, GError **error);
/* Notes that the files of this stem are to go unless, in the end, a row names them. */
bool desk_doubt(Desk *desk, const char *stem, GError **error);
/* Takes that back, since a row does. */
void desk_confirm(Desk *desk, const char *stem);
/* Acts on the notes, and removes the folder. What fails is left to repository_sweep. */
bool desk_clear(Desk *desk, GError **error);
/* Also clears it. */
void desk_free(Desk *desk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Desk, desk_free)

/* upload.c: writes a fault's rows, not its tallies, and sets its id. False if the uid is taken. */
bool fault_insert(Sql *sql, json_t *fault);

/* statistics.c: `step` is 1 or -1. */
void tally_fault(Sql *sql, const json_t *fault, int step);
