/* The inside of a Repository, and what its parts need of one another. */
#pragma once

#include "database/database.h"
#include "repository/repository.h"

#include <stdatomic.h>

enum {
    DELETION_BATCH = 16 /* faults that are deleted with one work directory */
};

typedef struct Uploaders Uploaders;

struct Repository {
    char *folder;
    char *incoming; /* the folder of the work directories */
    char *reserve;  /* the folder of the disk space that disk.c sets aside */
    Database *database;
    FileStore *files;
    Uploaders *uploaders;
    GMutex renewal_lock;            /* belongs to record.c */
    GMutex trial_lock;              /* these two belong to health.c */
    _Atomic int64_t writable_until; /* by g_get_monotonic_time */
};

/* helpers.c */

int64_t seconds_now(void);

/* Returns `size` random bytes, in hex. */
char *random_hex(size_t size);

/* Runs one statement that only reads, and returns its first row or NULL. */
json_t *repository_find(Repository *repository, const char *name, json_t *values, GError **error);

/* A fault's files are named by its uid and a random part, their stem. So two uploads of one bundle,
 * or an upload and a deletion, never use the same name. */
char *file_name(const char *stem, FaultFile which);

/* `how` is as for flock. Returns a descriptor that holds the lock, or -1. */
int folder_open_locked(const char *path, int how);

/* work_dir.c: a scratch folder for one upload or deletion, locked while that is under way. */
typedef struct {
    Repository *repository;
    char *path;
    int folder;
} WorkDir;

WorkDir *work_dir_new(Repository *repository, GError **error);
/* Marks the files of this stem, so that cleaning removes them unless a row names them. */
bool work_dir_mark(WorkDir *work_dir, const char *stem, GError **error);
/* Removes the marker, once a row is known to name the files. */
void work_dir_unmark(WorkDir *work_dir, const char *stem);
/* Copies a stored file into the directory, in place of the last such copy. Returns a descriptor at
 * its start, or -1. */
int work_dir_fetch(WorkDir *work_dir, FileStore *files, const char *name, GError **error);
/* Acts on the markers, and removes the directory. What fails is left to repository_sweep. */
bool work_dir_clean(WorkDir *work_dir, GError **error);
/* Also cleans it. */
void work_dir_free(WorkDir *work_dir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkDir, work_dir_free)

/* faults.c: whether the filter has more than an owner. */
bool filter_narrows(const Filter *filter);
/* Returns the parameters of the statements that search. Fails as repository_search does. */
json_t *filter_parameters(const Filter *filter, GError **error);

/* upload.c: writes a fault's rows, not its tallies, and sets its id. False if the uid is taken. */
bool fault_insert(Sql *sql, json_t *fault);

/* statistics.c: what a fault, with its `terms` and `record`, takes of its owner's quota. */
int64_t fault_bytes(const json_t *fault);
/* Counts such a fault: `step` is 1 or -1. Returns the bytes of all of its owner's faults
 * afterwards, which no other transaction can change until this one ends. */
int64_t tally_fault(Sql *sql, const json_t *fault, int step);

/* health.c: notes whether an upload could be written, which spares the next trial write. */
void health_note_write(Repository *repository, bool has_succeeded);

/* disk.c: the free bytes in the data folder, beside the reserve. */
int64_t disk_free(const Repository *repository);
/* Returns the bytes that a bundle of that size may unpack to. */
int64_t disk_room_to_unpack(const Repository *repository, int64_t size);
/* Whether the data folder has too little room even for a deletion. */
bool disk_is_exhausted(const Repository *repository);
/* Whether a bundle of that size can be taken. The error is REPOSITORY_ERROR_FULL. */
bool disk_has_room(const Repository *repository, int64_t bytes, GError **error);
/* Takes what the reserve lacks, if there is a reserve. Cheap if it is whole. */
void reserve_top_up(const Repository *repository);

/* Lets the writes of one scope use the reserve, if the disk is nearly full. Scopes may nest. */
typedef struct {
    Repository *repository;
    int lock;
    bool is_short;
} ReserveUse;

ReserveUse reserve_begin_use(Repository *repository);
void reserve_end_use(ReserveUse *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReserveUse, reserve_end_use)

/* uploaders.c: a participant who has uploads under way. Errors are REPOSITORY_ERROR_BUSY. */
typedef struct Uploader Uploader;

Uploaders *uploaders_new(void);
void uploaders_free(Uploaders *all);
/* Call this at the start of each upload, and uploader_leave at its end. */
Uploader *uploader_enter(Uploaders *all, const char *pseudonym, GError **error);
/* `claimed` is the sum of what that upload has claimed. */
void uploader_leave(Uploader *uploader, int64_t claimed);
/* Adds to the bytes that the participant has under way, unless they would pass `most`. */
bool uploader_claim(Uploader *uploader, int64_t bytes, int64_t most, GError **error);
/* Waits until a bundle of the participant's may be checked. */
void uploader_begin_check(Uploader *uploader);
void uploader_end_check(Uploader *uploader);
