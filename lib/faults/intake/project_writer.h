/* Adds one build or case to one project. A ProjectWriter holds what that takes: the project's row,
 * settings, history and mask. It is used within a transaction.
 *
 *     g_auto(ProjectWriter) writer = project_writer(intake, reader, error);
 *     if (writer_open(&writer, root)) ...
 *
 * If `error` is set when an open writer goes out of scope, its project is blocked. */
#pragma once

#include "capture/spool/spool.h"
#include "faults/intake/intake.h"
#include "store/history/stat_cache.h"

typedef struct {
    Intake *intake;
    int home;
    Store *store;
    const SpoolReader *reader; /* NULL for code that has changed without the wrapper */
    GError **error;

    /* These are set by writer_open. */
    Project *project;
    Settings *settings;
    History *history;
    Mask *mask;  /* of the secret values that the project's builds were given */
    Tree *exact; /* the files of the new revision whose bytes were recorded */

    StatCache *stat_cache; /* see writer_stat_cache */
    bool has_damaged_base; /* see writer_drop_base */
} ProjectWriter;

/* project_writer.c */
ProjectWriter project_writer(Intake *intake, const SpoolReader *reader, GError **error);
/* Makes the project if it is new. Fails if it is blocked. */
bool writer_open(ProjectWriter *writer, const char *root);
void writer_clear(ProjectWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProjectWriter, writer_clear)

/* Adds a file to the history and the tree, and returns its entry there. NULL if `bytes` is. */
const TreeFile *writer_add_file(ProjectWriter *writer, Tree *tree, const char *path, GBytes *bytes,
                                int64_t mode);

/* The base of the new revision: the project's newest one, or NULL if that is missing or damaged. */
char *writer_base(ProjectWriter *writer);
/* After an error in reading the base: clears the error, and has the new revision start from an
 * empty tree. Returns false, and leaves the error, if that would not help. */
bool writer_drop_base(ProjectWriter *writer);
/* The stat cache of the base. NULL after an error. */
StatCache *writer_stat_cache(ProjectWriter *writer);

/* The mask of the secret values that the project's last wrapped build was given. */
Mask *intake_load_mask(const Storage *storage, int64_t project, GError **error);
/* Nothing is added to the project until `retry_time`, since its builds must stay in order. */
void intake_block(Intake *intake, const char *root, const GError *why);

/* snapshot.c: commits the project's tree as it was at `build->time`, and saves the build with that
 * revision. `candidates` are paths to include besides those that are tracked or in the base. */
bool snapshot_commit(ProjectWriter *writer, BuildRow *build, GHashTable *candidates);

/* build_root.c: the root of the project that the entry's build belongs to. */
char *build_root_find(Store *store, const Entry *entry, GError **error);

/* cached_programs.c: adds to a build the temporary programs that it would have made, if earlier
 * builds have made them. `sources` has, by path, the blob of each source that it has compiled. */
void writer_add_cached_programs(ProjectWriter *writer, int64_t build, GHashTable *sources);

/* add_build.c: stores the entry's build. */
void intake_add_build(Intake *intake, const SpoolReader *reader, GError **error);

/* add_case.c: stores one case of the entry, whose name is `run`. */
void intake_add_case(Intake *intake, const SpoolReader *reader, const char *run, Case *test_case,
                     CaseStatus status, GError **error);

/* compiled_scripts.c: marks the case's scripts that a recorded compiler has made as CODE_BYTECODE,
 * and takes their source maps and sources out of its inputs. */
void writer_find_compiled_scripts(const ProjectWriter *writer, Case *test_case);

/* unseen_code.c: stores one build for an array of Code that no recorded call made, and sets the
 * `artifact` of each. `command` may be NULL. */
void writer_add_unseen_code(ProjectWriter *writer, const GPtrArray *code, const GPtrArray *command,
                            int64_t time);
