/* The SQLite store of one AFID_HOME. The daemon is its only writer.
 *
 * Each query takes an `error`, which must not be NULL, and sets it if it fails. A query whose
 * `error` is set already does nothing, so several can be made in a row and checked once. Only if
 * `error` is unset afterwards do NULL, 0 and an empty array mean that there is no such row. Results
 * belong to the caller. */
#pragma once

#include "store/rows.h"

#include <stdatomic.h>

typedef struct Store Store;

typedef enum {
    STORE_READ, /* sees one state for as long as it is open; a missing store reads as empty */
    STORE_WRITE,
} StoreAccess;

/* For a folder that need not have a store. See also store_open_home. */
Store *store_open(const char *home_path, StoreAccess access, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* The error of callers that have none of their own. store_check and store_commit report it. */
GError **store_pending(Store *store);
bool store_check(Store *store, GError **error);
void store_begin(Store *store, GError **error);
/* Rolls back instead if anything failed since store_begin, or if *error is set. */
bool store_commit(Store *store, GError **error);
void store_roll_back(Store *store);

/* Whether a query has failed because the store's file is damaged. */
bool store_is_corrupt(const Store *store);

void store_note_ingested(Store *store, const char *name, GError **error);
bool store_was_ingested(Store *store, const char *name, GError **error);

/* store_changes.c: the number of transactions that have changed it. */
int64_t store_changes(Store *store, GError **error);
bool store_changes_file_is_damaged(const char *home_path);

/* store_copy.c: like store_open, but fails with AFID_ERROR_DAMAGED if the other files of AFID_HOME
 * show that the store is lost, or has lost changes. */
Store *store_open_home(const char *home_path, StoreAccess access, GError **error);

/* Replaces HOME_STORE_COPY, unless the store is damaged. Any one thread may do this while another
 * writes. `cancelled` may be NULL. */
bool store_save_copy(int home, const char *home_path, atomic_bool *cancelled, GError **error);
bool store_remove_copy(int home, GError **error);
/* The copy's store_changes, or -1 if there is no copy that opens. */
int64_t store_copy_changes(const char *home_path);
bool store_copy_is_damaged(int home, const char *home_path);

/* The best that can be made of a damaged store. */
typedef struct {
    enum {
        RECOVER_IN_PLACE, /* it lacks changes or values, and the copy is no better */
        RECOVER_FROM_COPY,
        RECOVER_FROM_NOTHING,
    } source;
    int64_t known;    /* the count of changes that it should have, or -1 */
    bool is_complete; /* no change will be lost */
    int64_t copy_time;
} StoreRecovery;

bool store_plan_recovery(int home, const char *home_path, StoreRecovery *plan, GError **error);
/* For the holder of the daemon's lock, with the store closed. Damaged files are moved into the
 * folder `refuge`. Uploads are held if changes may be lost. */
bool store_recover(int home, const char *home_path, const StoreRecovery *plan, const char *refuge,
                   GError **error);

/* store_builds.c */
void store_save_project(Store *store, Project *project, GError **error);
Project *store_project(Store *store, int64_t id, GError **error);
GPtrArray *store_projects(Store *store, GError **error);
Project *store_project_at(Store *store, const char *root, GError **error);
Project *store_project_known_as(Store *store, const char *identity, GError **error);
/* The project that was last built from that folder. */
Project *store_project_built_in(Store *store, const char *folder, GError **error);

void store_save_build(Store *store, BuildRow *build, GError **error);
BuildRow *store_build(Store *store, int64_t id, GError **error);
BuildRow *store_last_build(Store *store, int64_t project, GError **error);
BuildRow *store_last_wrapped_build(Store *store, int64_t project, GError **error);
GPtrArray *store_builds(Store *store, int64_t project, GError **error);
/* The first build of the project that has this revision, or 0. */
int64_t store_first_build_of(Store *store, int64_t project, const char *revision, GError **error);

void store_save_call(Store *store, CallRow *call, GError **error);
CallRow *store_call(Store *store, int64_t id, GError **error);
CallRow *store_call_with_tool(Store *store, const char *tool_stamp, GError **error);

void store_save_artifact(Store *store, Artifact *artifact, GError **error);
Artifact *store_artifact(Store *store, int64_t id, GError **error);
/* The newest that is that very file or, if `content` is given, has those bytes. */
Artifact *store_find_artifact(Store *store, const char *place, const char *version,
                              const char *content, GError **error);
Artifact *store_artifact_at(Store *store, const char *place, GError **error);
/* The last one at that place, up to artifact `id`, that afid saw made; else the first after it. */
Artifact *store_recorded_artifact(Store *store, const char *place, int64_t id, GError **error);
GPtrArray *store_outputs(Store *store, int64_t call, GError **error);
/* The newest runnable artifact of each place, as of a build. */
GPtrArray *store_code_as_of(Store *store, int64_t project, int64_t build, GError **error);

void store_save_edge(Store *store, const Edge *edge, GError **error);
GPtrArray *store_edges(Store *store, int64_t artifact, GError **error);
/* The sources and prebuilt files that an artifact was made from, through any objects. */
GPtrArray *store_leaves(Store *store, int64_t artifact, GError **error);

void store_note_generated(Store *store, const char *path, const char *version, GError **error);
bool store_is_generated(Store *store, const char *path, const char *version, GError **error);

/* store_faults.c */
void store_save_fault(Store *store, Fault *fault, GError **error);
void store_delete_fault(Store *store, int64_t id, GError **error);
Fault *store_fault(Store *store, int64_t id, GError **error);
/* With number 0: the newest. */
Fault *store_fault_numbered(Store *store, int64_t project, int64_t number, GError **error);
Fault *store_fault_signed(Store *store, int64_t project, const char *signature, GError **error);
/* In order, and with only what `afid list` shows in its table. They cannot be saved. */
GPtrArray *store_faults(Store *store, int64_t project, GError **error);
/* The newest of those that are fixed, in full. */
GPtrArray *store_fixed_faults(Store *store, int64_t project, int64_t most, GError **error);
/* But for those that a tentative case, of their own or of their run, may yet do away with. */
GPtrArray *store_unnumbered_faults(Store *store, GError **error);

/* These go over all projects, and leave out dismissed ones. */
Fault *store_unproven_fault(Store *store, GError **error);
int64_t store_count_unproven(Store *store, GError **error);
bool store_may_have_obsolete_fault(Store *store, GError **error);
GPtrArray *store_faults_that_may_be_obsolete(Store *store, GError **error);

void store_save_case(Store *store, CaseRow *row, GError **error);
/* With its verdicts and proofs. */
void store_delete_case(Store *store, int64_t id, GError **error);
CaseRow *store_case(Store *store, int64_t id, GError **error);
CaseRow *store_case_of_run_key(Store *store, int64_t project, const char *run_key, GError **error);
/* Minimized ones, and then the smallest first. */
GPtrArray *store_cases(Store *store, int64_t fault, GError **error);
/* Those that the developer ran, which alone decide the fault's state: a right fix may well fail on
 * an input that minimizing has mangled, and an edit that is none may pass on it. */
GPtrArray *store_own_cases(Store *store, int64_t fault, GError **error);
GPtrArray *store_cases_of_run(Store *store, const char *run, GError **error);
void store_note_command(Store *store, const char *run, int64_t command, GError **error);

void store_save_verdict(Store *store, const Verdict *verdict, GError **error);
Verdict *store_verdict_on(Store *store, int64_t case_id, int64_t build, GError **error);
/* Both in the order of their builds. */
GPtrArray *store_case_verdicts(Store *store, int64_t case_id, GError **error);
/* Of its own cases. */
GPtrArray *store_fault_verdicts(Store *store, int64_t fault, GError **error);
Verdict *store_verdict_before(Store *store, int64_t case_id, int64_t build, GError **error);

void store_save_proof(Store *store, const Proof *proof, GError **error);
Proof *store_proof(Store *store, const Triple *triple, GError **error);

/* store_queue.c: the first and the last build after its last verdict that remade the case's code,
 * or 0. */
int64_t store_next_build(Store *store, int64_t case_id, GError **error);
int64_t store_newest_build(Store *store, int64_t case_id, GError **error);
/* Makes the fault's cases due, as if they were new. */
void store_hasten(Store *store, int64_t fault, GError **error);

/* Has this connection pass over a fault's replays and proofs, until store_resume_all. */
void store_postpone(Store *store, int64_t fault);
void store_resume_all(Store *store);

/* The rest leave out dismissed and postponed faults. The `id`, `status` and `repeats` of cases to
 * confirm, and then of those that are due at `time` to be tried on a build. */
GPtrArray *store_waiting_cases(Store *store, int64_t time, int64_t most, GError **error);
int64_t store_count_waiting(Store *store, GError **error);
/* The earliest `due` among those that wait, or 0. */
int64_t store_next_due(Store *store, GError **error);
/* The verdicts that are to be tried again with a longer time bound. */
GPtrArray *store_retries(Store *store, GError **error);
/* An Artifact with only `project` and `place`, for each place of a confirmed case. */
GPtrArray *store_wanted_places(Store *store, GError **error);

/* store_fixes.c: the `id` and `number` of those of which that build is a fix, in order. */
GPtrArray *store_faults_fixed_by(Store *store, int64_t build, int64_t most, GError **error);

/* store_uploads.c */
void store_save_upload(Store *store, Upload *upload, GError **error);
void store_delete_upload(Store *store, int64_t id, GError **error);
Upload *store_upload(Store *store, int64_t id, GError **error);
GPtrArray *store_uploads(Store *store, int64_t fault, GError **error);
GPtrArray *store_uploads_in(Store *store, UploadState state, GError **error);
int64_t store_count_uploads(Store *store, int64_t project, UploadState state, GError **error);
/* The one that has waited longest, of each project. */
GPtrArray *store_next_uploads(Store *store, GError **error);
/* When one that waits may leave: `delay` after its fix, and once no other is put off. */
int64_t store_upload_time(Store *store, const Upload *upload, int64_t delay, GError **error);
/* Makes all due, but for those that the server has put off. */
void store_hasten_uploads(Store *store, GError **error);

/* store_moves.c: has `visit` rewrite each text of the project's builds and their recipe, in which
 * paths below `from` are to be below `to`. */
void store_move_builds(Store *store, int64_t project, const char *from, const char *to,
                       TextVisit visit, void *context, GError **error);
GPtrArray *store_project_cases(Store *store, int64_t project, GError **error);

/* store_space.c: the set of the blobs that any row names. */
GHashTable *store_named_blobs(Store *store, GError **error);
/* Unreproduced faults that were last seen before that time, and have no note or triple. */
GPtrArray *store_expired_faults(Store *store, int64_t time, GError **error);
void store_forget_ingested_before(Store *store, int64_t time, GError **error);

typedef enum {
    PINS_OLD,       /* programs that have been built anew since */
    PINS_OF_NO_CASE /* and those at a place that no case runs */
} Pins;
/* Lets go of their bytes, unless a case has yet to run them or a verdict rests on them. */
void store_drop_pins(Store *store, Pins which, GError **error);

/* Erases the case's words from the build that its run stood for, and the reserve of that run. */
void store_erase_run(Store *store, const CaseRow *row, GError **error);
void store_delete_project(Store *store, const Project *project, GError **error);

/* Outside a transaction: leaves no trace of deleted rows in the store's files, and gives back their
 * space. False if a reader prevents that for now. */
bool store_purge(Store *store, GError **error);

/* store_check.c: reads the whole file. Fails with AFID_ERROR_DAMAGED if that is at fault. */
bool store_is_intact(Store *store, GError **error);
/* Returns whether the store is intact afterwards. */
bool store_rebuild_indexes(Store *store);

/* Tells `visit` of each kind of row that does not fit the others. With STORE_WRITE, repairs them.
 */
typedef void (*StoreDamage)(void *context, const char *what, bool is_repaired);
void store_examine(Store *store, StoreAccess access, StoreDamage visit, void *context,
                   GError **error);

/* The Edge of each source that the build read. */
GPtrArray *store_sources_of_build(Store *store, int64_t build, GError **error);
/* The highest id that a project has ever had. */
int64_t store_highest_project(Store *store, GError **error);

/* The paths at which a blob's bytes were built or read by a compiler. */
GPtrArray *store_places_of_blob(Store *store, const char *hash, GError **error);
/* Makes all rows but cases do without it. */
void store_unname_blob(Store *store, const char *hash, GError **error);
