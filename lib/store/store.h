/* The store group: all that afid keeps in AFID_HOME once the daemon has taken it in.
 *
 *   store.h, rows.h   the SQLite database: projects, builds, faults, cases, verdicts and uploads
 *   blobs.h           the contents of files, which rows name by their SHA-256
 *   history/          the sources of each project, as a private git repository
 *   projects.h        which project a folder belongs to, also after it has moved
 *   migrations/       the tables, as numbered steps (see migrate.c for how to add one)
 *   fsck/             finds and repairs damage in all of these
 *
 * Readers and the writer. Only the holder of the daemon's lock writes to AFID_HOME. Any number of
 * readers may run beside it, and each sees the state of the moment at which it opened the store. A
 * Store is for one thread. An older store is upgraded on opening, and a newer one is refused with
 * AFID_ERROR_NEWER.
 *
 * Errors. Each query takes an `error`, which must not be NULL. A query whose `error` is set already
 * does nothing, so several can be made in a row and checked once. A failed query returns NULL, 0,
 * false or an empty array, just as if there were no such row: check `error` before you conclude
 * anything from that. A function that writes returns whether `error` is still unset.
 *
 *     store_begin(store, error);
 *     g_autoptr(Fault) fault = store_fault(store, id, error);
 *     if (fault) {
 *         fault->occurrences++;
 *         store_save_fault(store, fault, error);
 *     }
 *     return store_commit(store, error);
 *
 * Order of writes. What a row names must be on the disk before the row is: call history_commit and
 * blobs_sync before store_commit.
 *
 * Ownership. Results belong to the caller, and arrays own their rows. Saving copies the row, and
 * gives it an id if that is 0. To add a query, write it in the store_*.c file of its table, with
 * the functions of sql.h. */
#pragma once

#include "store/rows.h"

#include <stdatomic.h>

typedef struct Store Store;

/* Opening and transactions (store.c) */

typedef enum {
    STORE_READ, /* a store that does not exist yet reads as empty */
    STORE_WRITE,
} StoreAccess;

/* Opens the store of an AFID_HOME. Fails with AFID_ERROR_DAMAGED if the store is damaged, or if the
 * other files there show that it is lost or has lost changes. */
Store *store_open_home(const char *home_path, StoreAccess access, GError **error);
/* The same without looking at the other files, as for the folder of an unpacked bundle. */
Store *store_open(const char *home_path, StoreAccess access, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

bool store_begin(Store *store, GError **error);
/* Rolls back instead, and returns false, if `error` is set. */
bool store_commit(Store *store, GError **error);
void store_roll_back(Store *store);

/* A spool entry is noted in the transaction that stores it, so that it is never stored twice. */
bool store_note_ingested(Store *store, const char *name, GError **error);
bool store_was_ingested(Store *store, const char *name, GError **error);

/* Damage, and the copy to recover from (store_check.c, store_changes.c, store_copy.c) */

/* Whether a query has failed because the store's file is damaged. */
bool store_is_corrupt(const Store *store);
/* Reads the whole file. Fails with AFID_ERROR_DAMAGED if it is damaged. */
bool store_is_intact(Store *store, GError **error);

/* Returns the number of transactions that have changed the store. */
int64_t store_changes(Store *store, GError **error);
/* Returns the same number for the copy, or -1 if there is no copy that opens. */
int64_t store_copy_changes(const char *home_path);
/* Replaces HOME_STORE_COPY, unless the store is damaged. One thread may do this while another
 * writes. `cancelled` may be NULL. */
bool store_save_copy(int home, const char *home_path, atomic_bool *cancelled, GError **error);
bool store_remove_copy(int home, GError **error);

/* Projects and builds (store_builds.c) */

bool store_save_project(Store *store, Project *project, GError **error);
Project *store_project(Store *store, int64_t id, GError **error);
GPtrArray *store_projects(Store *store, GError **error);
Project *store_project_at(Store *store, const char *root, GError **error);
Project *store_project_with_identity(Store *store, const char *identity, GError **error);
/* Returns the project that was last built from that folder. */
Project *store_project_built_in(Store *store, const char *folder, GError **error);

bool store_save_build(Store *store, BuildRow *build, GError **error);
BuildRow *store_build(Store *store, int64_t id, GError **error);
BuildRow *store_last_build(Store *store, int64_t project, GError **error);
BuildRow *store_last_wrapped_build(Store *store, int64_t project, GError **error);
GPtrArray *store_builds(Store *store, int64_t project, GError **error);
/* Returns the project's first build that has this revision, or 0. */
int64_t store_first_build_of(Store *store, int64_t project, const char *revision, GError **error);

/* The recipe: compiler calls, their outputs, and what each was made from (store_builds.c) */

bool store_save_call(Store *store, CallRow *call, GError **error);
CallRow *store_call(Store *store, int64_t id, GError **error);
CallRow *store_call_with_tool(Store *store, const char *tool_stamp, GError **error);

bool store_save_artifact(Store *store, Artifact *artifact, GError **error);
Artifact *store_artifact(Store *store, int64_t id, GError **error);
/* Returns the artifact that is this version of a file or, if `content` is given, has those bytes.
 * Among several it prefers the same version, then the same place, then the newest. */
Artifact *store_find_artifact(Store *store, const char *place, const char *version,
                              const char *content, GError **error);
/* Returns the newest artifact at that place. */
Artifact *store_artifact_at(Store *store, const char *place, GError **error);
/* Returns an artifact at that place whose call is recorded: the last one up to artifact `id`, or
 * else the first one after it. */
Artifact *store_recorded_artifact(Store *store, const char *place, int64_t id, GError **error);
GPtrArray *store_outputs(Store *store, int64_t call, GError **error);
/* Returns the newest runnable artifact of each place, as of that build. */
GPtrArray *store_code_as_of(Store *store, int64_t project, int64_t build, GError **error);

bool store_save_edge(Store *store, const Edge *edge, GError **error);
GPtrArray *store_edges(Store *store, int64_t artifact, GError **error);
/* Returns an Edge for each source and prebuilt file that an artifact was made from, directly or
 * through object files and archives. */
GPtrArray *store_leaves(Store *store, int64_t artifact, GError **error);

/* Files that a build wrote, so that they are not taken for the developer's sources. */
bool store_note_generated(Store *store, const char *path, const char *version, GError **error);
bool store_is_generated(Store *store, const char *path, const char *version, GError **error);

/* Faults (store_faults.c) */

bool store_save_fault(Store *store, Fault *fault, GError **error);
/* Its cases stay: delete them first. */
bool store_delete_fault(Store *store, int64_t id, GError **error);
Fault *store_fault(Store *store, int64_t id, GError **error);
Fault *store_fault_of_case(Store *store, int64_t case_id, GError **error);
/* `number` is the ID that users see, or 0 for the project's newest fault. */
Fault *store_fault_numbered(Store *store, int64_t project, int64_t number, GError **error);
Fault *store_fault_with_signature(Store *store, int64_t project, const char *signature,
                                  GError **error);
/* Returns the project's faults in order, with only the members that the table of `afid list`
 * shows, and `mined`. Such a Fault must not be saved. */
GPtrArray *store_faults(Store *store, int64_t project, GError **error);
/* Returns the `id` and `number` of each. */
GPtrArray *store_faults_mined_from(Store *store, int64_t project, const char *commit,
                                   GError **error);
/* Returns the fixed faults that were seen last, in full, except mined ones. */
GPtrArray *store_fixed_faults(Store *store, int64_t project, int64_t most, GError **error);
/* Returns the `id` and `number` of the faults that this build fixed, in order. */
GPtrArray *store_faults_fixed_by(Store *store, int64_t build, int64_t most, GError **error);
/* Returns the faults that can be given their number now. A fault has to wait while a tentative case
 * of the same run is unconfirmed, because that case may yet replace it. So has one whose case
 * follows a suite, which most likely only repeats known faults. */
GPtrArray *store_unnumbered_faults(Store *store, GError **error);

/* These four look at all projects, and leave out dismissed faults. The first two are about faults
 * with `awaits_proof`, and also leave out postponed ones. */
Fault *store_unproven_fault(Store *store, GError **error);
/* Each has only its `number`. */
GPtrArray *store_faults_with_revoked_upload(Store *store, int64_t project, GError **error);
int64_t store_count_unproven(Store *store, GError **error);
bool store_has_open_fault(Store *store, GError **error);
/* Returns the `fault` and `command` of the cases of open and regressed faults, ordered by fault. */
GPtrArray *store_open_commands(Store *store, GError **error);

/* Cases, verdicts and proofs (store_faults.c) */

bool store_save_case(Store *store, CaseRow *row, GError **error);
/* Also deletes its verdicts and proofs. */
bool store_delete_case(Store *store, int64_t id, GError **error);
/* Deletes the suites that have no member left. */
bool store_delete_unused_suites(Store *store, GError **error);
CaseRow *store_case(Store *store, int64_t id, GError **error);
/* The faults that have a confirmed case with that key, other than as a member of a suite. */
GPtrArray *store_faults_with_key(Store *store, int64_t project, const char *key, GError **error);
CaseRow *store_case_of_run_key(Store *store, int64_t project, const char *run_key, GError **error);
/* Returns the fault's cases: minimized ones first, and then by size. */
GPtrArray *store_cases(Store *store, int64_t fault, GError **error);
/* Returns only the cases that the developer ran. They alone decide the fault's state, because a
 * right fix may fail on an input that minimizing has mangled, and a wrong one may pass on it. */
GPtrArray *store_own_cases(Store *store, int64_t fault, GError **error);
/* Returns the same cases as store_cases without their bodies, which must not be saved. */
GPtrArray *store_case_heads(Store *store, int64_t fault, GError **error);
/* Returns the first few confirmed cases that were found on that build's revision, other than those
 * of the fault and the suite of `row`. */
GPtrArray *store_other_cases_found_on(Store *store, const CaseRow *row, int64_t build,
                                      GError **error);
/* These two do not fill members in. */
GPtrArray *store_cases_of_run(Store *store, const char *run, GError **error);
GPtrArray *store_project_cases(Store *store, int64_t project, GError **error);
/* Sets the `command` of all cases of that run. */
bool store_note_command(Store *store, const char *run, int64_t command, GError **error);

bool store_save_verdict(Store *store, const Verdict *verdict, GError **error);
/* Returns the `case_id` and `build` of the oldest verdict with RESOLUTION_UNDECIDED, or NULL. It
 * leaves out stale ones, and those of dismissed and postponed faults. */
Verdict *store_undecided_verdict(Store *store, GError **error);
Verdict *store_verdict_on(Store *store, int64_t case_id, int64_t build, GError **error);
/* Returns the case's last verdict before that build. */
Verdict *store_verdict_before(Store *store, int64_t case_id, int64_t build, GError **error);
/* All are in the order of their builds. The last covers the fault's store_own_cases. The second is
 * quicker, as it leaves out `code`; its verdicts must not be saved. */
GPtrArray *store_case_verdicts(Store *store, int64_t case_id, GError **error);
GPtrArray *store_case_results(Store *store, int64_t case_id, GError **error);
GPtrArray *store_fault_verdicts(Store *store, int64_t fault, GError **error);

/* store_fault_verdicts, with only what store_case_results has. */
GPtrArray *store_fault_results(Store *store, int64_t fault, GError **error);

bool store_save_proof(Store *store, const Proof *proof, GError **error);
/* Returns the `id` of each fault with a verified fix by a build of that build's revision, unless
 * the fix's case is in `suite`. */
GPtrArray *store_faults_verified_on(Store *store, int64_t build, int64_t suite, GError **error);
bool store_delete_proof(Store *store, const Triple *triple, GError **error);
Proof *store_proof(Store *store, const Triple *triple, GError **error);

/* Suites (store_suites.c). These queries do not fill members in. */

/* Returns the id of the newest suite that has this case_command_key, or 0. */
int64_t store_newest_suite(Store *store, int64_t project, const char *command_key, GError **error);
/* These three leave out retired members. The second covers the suites of the same command. */
GPtrArray *store_suite_members(Store *store, int64_t suite, GError **error);
GPtrArray *store_members_of_older_suites(Store *store, const CaseRow *suite, GError **error);
CaseRow *store_member_with_key(Store *store, int64_t fault, const char *key, GError **error);

bool store_save_test_names(Store *store, int64_t suite, int64_t build, const TestNames *names,
                           GError **error);
/* Returns the results of the suite's last replay up to that build. They are empty if it has none.
 */
TestNames *store_test_names(Store *store, int64_t suite, int64_t build, GError **error);

/* The queue of replays (store_queue.c). Saving a case or an artifact keeps it up to date. */

/* Of the builds after the case's `judged_build` that remade a program which it runs, these return
 * the first and the last, or 0. */
int64_t store_next_build(Store *store, int64_t case_id, GError **error);
int64_t store_newest_build(Store *store, int64_t case_id, GError **error);
/* Ends the back-off of the fault's cases, so that they are due at once. */
bool store_end_backoff(Store *store, int64_t fault, GError **error);

/* Makes only this connection skip a fault's replays and proofs, until store_resume_all. */
void store_postpone(Store *store, int64_t fault);
void store_resume_all(Store *store);

/* The next four leave out postponed faults, and dismissed ones that await no renaming. */

/* Returns the `id`, `status`, `repeats` and `awaits_renaming` of the cases that are due at `time`:
 * first those to be confirmed or renamed, and then those to be tried on a build. */
GPtrArray *store_waiting_cases(Store *store, int64_t time, int64_t most, GError **error);
int64_t store_count_waiting(Store *store, GError **error);
/* Returns the earliest `due` among the cases that wait, or 0. */
int64_t store_next_due(Store *store, GError **error);
/* Returns the verdicts that are to be tried again with a longer time bound. */
GPtrArray *store_retries(Store *store, GError **error);

/* Returns where the programs are built that confirmed cases run, as Artifacts with only `project`
 * and `place`. Leaves out dismissed faults. */
GPtrArray *store_wanted_places(Store *store, GError **error);

/* Uploads (store_uploads.c) */

bool store_save_upload(Store *store, Upload *upload, GError **error);
bool store_delete_upload(Store *store, int64_t id, GError **error);
Upload *store_upload(Store *store, int64_t id, GError **error);
GPtrArray *store_uploads(Store *store, int64_t fault, GError **error);
GPtrArray *store_uploads_in(Store *store, UploadState state, GError **error);
int64_t store_count_uploads(Store *store, int64_t project, UploadState state, GError **error);
/* Returns, for each project, the upload that has waited longest. */
GPtrArray *store_next_uploads(Store *store, GError **error);
/* Returns when a waiting upload may be sent: `delay` after its fix, but not while any upload backs
 * off after a failed attempt. */
int64_t store_upload_time(Store *store, const Upload *upload, int64_t delay, GError **error);
/* Ends the back-off of all uploads, except where the server has asked for it. */
bool store_end_upload_backoff(Store *store, GError **error);

/* Moving a project (store_moves.c) */

/* Moves the paths of the project's builds and recipe from below `from` to below `to`. `visit` is
 * called to rewrite each text of a build, call or artifact. */
bool store_move_builds(Store *store, int64_t project, const char *from, const char *to,
                       TextVisit visit, void *context, GError **error);

/* Freeing space, and erasing (store_space.c) */

/* Returns the set of the blobs that any row names. After a failure it is incomplete. */
GHashTable *store_named_blobs(Store *store, GError **error);
/* Returns the unreproduced faults without a note or triple that were last seen before `time`. */
GPtrArray *store_expired_faults(Store *store, int64_t time, GError **error);
bool store_forget_ingested_before(Store *store, int64_t time, GError **error);

/* A program is pinned if its bytes are kept as a blob, so that replaying it needs no rebuild. */
typedef enum {
    PINS_OLD,       /* programs that have been built anew since */
    PINS_OF_NO_CASE /* those, and programs at a place that no case runs */
} Pins;
/* Unpins them, unless a case has yet to run them or a verdict rests on them. */
bool store_drop_pins(Store *store, Pins which, GError **error);

/* Erases the other traces of a case's run: its arguments, from a build that afid only noticed
 * through this run, and the run's CASE_RESERVE. Call it before the case is deleted. */
bool store_erase_run(Store *store, const CaseRow *row, GError **error);
bool store_delete_project(Store *store, const Project *project, GError **error);

/* Removes all traces of deleted rows from the store's files, and gives back their space. It also
 * deletes the copy that was made before a migration. Call it outside a transaction. Returns false
 * if it has to be called again later: after an error, or without one if a reader is in the way. */
bool store_purge(Store *store, GError **error);
