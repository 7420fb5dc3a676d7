/* The spool: the only way from a wrapper to the daemon.
 *
 * An entry is a folder with entry.json and the files that it names. It is put together in the run's
 * folder and published by one rename, so it is there whole or not at all. Names sort by the time of
 * publication, and end with "+PID-START" if the entry has a build system.
 *
 * afid-record writes: spool_writer_new, spool_keep_..., spool_publish. The daemon reads:
 * spool_list, spool_open, spool_content, and then spool_remove or spool_set_aside. */
#pragma once

#include "capture/spool/entry.h"

typedef struct SpoolWriter SpoolWriter;

SpoolWriter *spool_writer_new(int home, const char *run, GError **error);
void spool_writer_free(SpoolWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpoolWriter, spool_writer_free)

/* Each of these adds a file to the entry and returns its name, or NULL. If the disk is at fault,
 * spool_publish fails. */
char *spool_keep_range(SpoolWriter *writer, int fd, int64_t offset, int64_t size);
char *spool_keep_bytes(SpoolWriter *writer, const void *bytes, size_t size);
char *spool_keep_link(SpoolWriter *writer, const char *path, const Stamp *stamp);
/* Keeps the first `size` bytes of a file that the monitor saved, if that still is the version
 * `stamp`. */
char *spool_keep_saved(SpoolWriter *writer, uint32_t number, const Stamp *stamp, int64_t size);
/* Keeps the part of a kept file from `offset` on, as a new file. */
char *spool_keep_rest(SpoolWriter *writer, const char *name, int64_t offset);
/* Replaces a kept file by the bytes that it holds, as util/holes.h describes. Returns their number.
 * On failure, the name becomes NULL. */
int64_t spool_remove_holes(SpoolWriter *writer, char **name, GArray *holes);

/* The bytes of a kept file, or NULL. */
GBytes *spool_kept_bytes(const SpoolWriter *writer, const char *name);

/* Takes a file out of the entry again, and frees its name. */
void spool_drop(SpoolWriter *writer, char **name);

/* The bytes that storing the kept files could take. */
int64_t spool_kept_size(const SpoolWriter *writer);

typedef enum {
    SPOOL_SYNC_LATER, /* it is safe from a power cut once the daemon has taken it in */
    SPOOL_SYNC_NOW,
} SpoolSync;

/* Fills in the entry's `files`. */
bool spool_publish(SpoolWriter *writer, Entry *entry, SpoolSync sync, GError **error);

/* Syncs an entry that has to stay in the spool for a while. */
bool spool_sync(int home, const char *name);

typedef struct {
    Entry *entry;
    int folder;
    GHashTable *files;
} SpoolReader;

/* The names of the waiting entries, oldest first. */
GPtrArray *spool_list(int home);

/* The "PID-START" at the end of an entry's name, or NULL. */
const char *spool_system_of(const char *name);
bool spool_system_runs(const char *system);

/* Fails with AFID_ERROR_DAMAGED or AFID_ERROR_NEWER if the entry is at fault. */
SpoolReader *spool_open(int home, const char *name, GError **error);
void spool_close(SpoolReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpoolReader, spool_close)

/* The bytes of one of the entry's files, or NULL if they are missing or have changed. `name` may be
 * NULL. */
GBytes *spool_content(const SpoolReader *reader, const char *name);

/* Whether those are the bytes that were kept. `stamp` is that of their file in the entry. */
bool spool_file_is_intact(const KeptFile *file, GBytes *bytes, const Stamp *stamp);

void spool_remove(int home, const char *name);

/* Moves a damaged entry out of the way, where a person can still look at it. */
bool spool_set_aside(int home, const char *name);

/* spool_check.c: counts the files of an entry that do not hold what they should. */
typedef struct {
    int restorable; /* the developer's own file still has the right bytes */
    int lost;
} SpoolDamage;

SpoolDamage spool_examine(const SpoolReader *reader);
/* Restores the restorable files, and drops the lost ones from the entry. The caller must hold the
 * daemon's lock. */
bool spool_repair(SpoolReader *reader, GError **error);

/* spool_join.c: if only the compiler is wrapped, each call of it makes an entry. A join reads these
 * parts as one build, as if the build system had been wrapped. */
typedef struct {
    SpoolReader *reader;
    GPtrArray *names;      /* of the parts */
    GHashTable *by_path;   /* 1 + the index of the build's newest file with that path */
    GHashTable *outputs;   /* the stamp_version of each output */
    GHashTable *variables; /* by their JSON: 1 + their index */
} SpoolJoin;

SpoolJoin *spool_join_new(int home, const BuildSystem *system);
void spool_join_free(SpoolJoin *join);

/* Whether the entry has another version of one of the join's files, and so belongs to a later
 * build. */
bool spool_join_is_outdated_by(const SpoolJoin *join, const Entry *entry);
/* Whether the entry reads or runs one of the join's outputs. */
bool spool_join_feeds(const SpoolJoin *join, const Entry *entry);
/* Adds a part, and moves its files out of it. `part` must have a build system. */
void spool_join_add(SpoolJoin *join, const char *name, Entry *part);
