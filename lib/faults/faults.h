/* The faults group: what happens to a fault from its first failure to its verified fix, and the
 * interface through which front ends (the commands, an editor, an agent) read and change faults.
 *
 * Its parts:
 *
 *     intake/         in the daemon: stores the builds and failing runs of the spool
 *     life/           in the daemon: turns verdicts and updates into a fault's state
 *     judge/          runs one case on one build, and gives a verdict
 *     prove/          rebuilds both sides of a fix, to verify it
 *     control/        finds, starts and stops the daemon
 *     interface/      the functions of this header
 *     afid_home.h     opens AFID_HOME, and sends requests to its daemon
 *     task.h          slow work on one fault; see also analysis/tasks.h and share/tasks.h
 *     maintenance.h   `afid fsck` and `afid gc`
 *
 * A front end opens the faults of a folder, and then lists, gets, changes or subscribes:
 *
 *     g_autoptr(Faults) faults = faults_open(NULL, error);
 *     g_autoptr(FaultDetails) details = faults ? faults_get(faults, "3", error) : NULL;
 *     if (details && details->fault->state == STATE_OPEN)
 *         faults_note(faults, "3", "only with an empty last line", error);
 *
 * Reading needs no daemon. A Faults sees the store as it was when it was opened or last refreshed.
 * While it is open, the daemon cannot wipe forgotten data from the store's files, so a front end
 * that stays alive should free it between requests. Only the daemon writes: a change is sent to it,
 * and the call returns once the change is committed, with the Faults refreshed.
 *
 * An `id` is a fault's number as the user typed it, or NULL for the newest fault. Results belong to
 * the caller, and stay valid after the Faults is freed. Each `error` must not be NULL. As in
 * store.h, NULL and an empty array mean "none" only if `error` is unset afterwards. */
#pragma once

#include "faults/afid_home.h"
#include "store/history/history.h"

/* Open */

typedef struct {
    AfidHome home; /* its `fd` is -1 if afid has recorded nothing yet */
    Store *store;
    Project *project; /* NULL in a folder that belongs to no project, which has no faults */
    char *folder;
    char *bundle; /* the bundle file that is read in place of AFID_HOME, or NULL */
} Faults;

/* Opens the project that holds `folder`, an absolute path without symlinks, or NULL for the current
 * folder. If the project has been moved there, this first has the daemon update its paths. */
Faults *faults_open(const char *folder, GError **error);
/* The same, but waits for the daemon only until `deadline` (see afid_home_ask). */
Faults *faults_open_until(const char *folder, int64_t deadline, GError **error);
/* Opens the store that was made of a bundle file in the folder `path`. It cannot be changed. */
Faults *faults_open_unpacked(const char *path, int64_t project, const char *bundle, GError **error);
void faults_free(Faults *faults);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Faults, faults_free)

/* Reads the store as it is now. After a failure, `faults` can only be refreshed again or freed. */
bool faults_refresh(Faults *faults, GError **error);

/* Returns the project's id in the store, or 0. */
int64_t faults_project_id(const Faults *faults);

/* Returns the current folder, without symlinks. */
char *folder_current(void);

/* Returns the root that the current folder's project has, or would have after its first build.
 * Returns NULL in a folder such as $HOME, which cannot be a project. */
char *faults_likely_root(void);

typedef enum {
    WAIT_FOR_SPOOL,   /* recorded builds and failures are in the store */
    WAIT_FOR_BUILDS,  /* also saved scripts, and builds that were made without afid */
    WAIT_FOR_REPLAYS, /* also each case has its verdict on the newest build */
    WAIT_FOR_ALL,     /* also verifying, isolating and uploading are done */
} WaitFor;

/* Waits for the daemon. Call it before faults_open to see the effects of the last command. */
bool faults_wait(WaitFor what, int64_t deadline, GError **error);

/* List */

typedef struct {
    bool with_dismissed;
} FaultFilter;

/* Returns the faults, oldest first, with only the members that store_faults reads. */
GPtrArray *faults_list(const Faults *faults, FaultFilter filter, GError **error);
/* Writes the array that `afid list --json` prints. Writes nothing if it fails. */
bool faults_list_json(const Faults *faults, FaultFilter filter, FILE *to, GError **error);
/* Returns one fault's element of that array. */
json_t *faults_list_json_element(const Faults *faults, const Fault *fault, GError **error);

/* Returns the project's BuildRows, oldest first. */
GPtrArray *faults_builds(const Faults *faults, GError **error);
/* Returns the project's first build of a revision, or NULL. */
BuildRow *faults_first_build_of(const Faults *faults, const char *revision, GError **error);
/* Returns the roots of all projects whose folders no longer exist. */
GPtrArray *faults_missing_projects(const AfidHome *home, GError **error);

typedef struct {
    int64_t faults[STATE_DISMISSED + 1]; /* by FaultState, which state_names spells */
    int64_t test_changed;                /* these two count the fixed ones that are no fixes */
    int64_t suppressed;
    int64_t uploads[UPLOAD_WITHDRAWN]; /* by UploadState */
    bool uploads_automatically;
    /* The rest are of all projects. */
    int daemon_pid; /* as from control_daemon_pid */
    int64_t spooled;
    int64_t damaged_entries; /* spool entries that were set aside */
    int64_t waiting_replays;
    int64_t waiting_proofs;
    int64_t disk_bytes;
    int64_t quota_bytes;
    char *pause_reason;  /* why capture is paused, or NULL */
    GPtrArray *problems; /* in the settings or the store, as sentences */
} FaultsStatus;

FaultsStatus *faults_status(const Faults *faults, GError **error);
void faults_status_free(FaultsStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultsStatus, faults_status_free)

/* Get */

/* Returns the fault alone. It is an error if there is no such fault. */
Fault *faults_find(const Faults *faults, const char *id, GError **error);

/* Fails for a mined fault, which has no cases or builds in the store to work on. */
bool fault_require_cases(const Fault *fault, GError **error);

/* Returns what the user calls the fault in a command: its number, or the file of its bundle. */
char *faults_name(const Faults *faults, const Fault *fault);

/* Returns the proof of the fault's newest fix, or NULL if verifying has not been tried. */
Proof *faults_proof(const Faults *faults, const Fault *fault, GError **error);

typedef struct {
    BuildRow *build;  /* NULL if a damaged store lacks it */
    Verdict *verdict; /* the gravest among the fault's cases */
} BuildVerdict;

enum {
    FAULTS_MAX_LINKED = 100
};

typedef struct {
    Fault *fault;
    char *name;             /* see faults_name */
    bool is_unreproduced;   /* even if it is dismissed now. The fault's `reason` says why */
    char *failure_revision; /* the one that the failure's line numbers refer to, or NULL */
    GPtrArray *cases;       /* CaseRow: minimized ones, and then the smallest first */
    GPtrArray *unfixed;     /* those of the minimized `cases` that still fail on the fix */
    GPtrArray *verdicts;    /* BuildVerdict: one for each build that was judged, oldest first */
    char *buggy_revision;   /* these two are of the newest triple, or NULL */
    char *fixed_revision;
    Proof *proof;         /* see faults_proof */
    GPtrArray *linked;    /* Fault, with only `id` and `number`: others that the same build fixed */
    GPtrArray *same_edit; /* those of `linked` whose isolated patches overlap with this one's */
    /* Upload: those that were sent, or that the settings allow to be sent. The `due` of a waiting
     * one is the time of its next attempt. */
    GPtrArray *uploads;
    GPtrArray *passing_tests; /* the names of those that pass on both sides of the fix */
} FaultDetails;

FaultDetails *faults_get(const Faults *faults, const char *id, GError **error);
void fault_details_free(FaultDetails *details);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FaultDetails, fault_details_free)

/* Returns the object that `afid show --json` prints. */
json_t *faults_get_json(const Faults *faults, const FaultDetails *details, GError **error);

typedef enum {
    PATCH_SMALLEST, /* the isolated hunks if they are known, else all but the test code */
    PATCH_FULL,
} PatchKind;

/* Returns the diff of the newest triple. Fails with AFID_ERROR_NO_RESULT if there is none. */
GString *faults_patch(const Faults *faults, const Fault *fault, PatchKind kind, GError **error);

/* Returns a file of a revision, or NULL if the revision has no such file. */
GBytes *faults_source(const Faults *faults, const char *revision, const char *path, GError **error);

/* Returns the build whose sources show the fault, or if `wants_fixed`, those that have its fix.
 * Fails with AFID_ERROR_NO_RESULT if there is no fix. */
BuildRow *faults_build_of_side(const Faults *faults, const Fault *fault, bool wants_fixed,
                               GError **error);

/* Opens the project's revisions for reading. */
History *faults_history(const Faults *faults, GError **error);

/* Returns what was typed in each turn of the case's dialogue. */
GPtrArray *faults_typed_answers(const Faults *faults, const Case *test_case);

/* Returns the id of the project's newest build, or of the newest one whose revision starts with
 * `prefix` if that is given. Returns 0 if the project has no builds. */
int64_t faults_find_build(const Faults *faults, const char *prefix, GError **error);

typedef enum {
    REPLAY_LAST_BUILT,     /* run each program as it was last built, up to that build */
    REPLAY_EXACT_REVISION, /* rebuild unless all programs were built from that build's revision */
} ReplayCode;

/* Runs the fault's confirmed cases now, and stores nothing. Returns the gravest verdict. */
Verdict *faults_replay(const Faults *faults, const Fault *fault, int64_t build, ReplayCode code,
                       GError **error);

/* Change */

enum {
    FAULTS_MAX_NOTE = 64 << 10 /* bytes */
};

bool faults_note(Faults *faults, const char *id, const char *text, GError **error);
/* Says that the newest edit after which a case passes is the fix, or else the edit of a tracked
 * input after which its command has passed. Fails with AFID_ERROR_NO_RESULT if there is none. */
bool faults_accept(Faults *faults, const char *id, GError **error);
/* Says that the newest fix was none. Fails with AFID_ERROR_NO_RESULT if there is no fix. */
bool faults_reject(Faults *faults, const char *id, GError **error);
bool faults_dismiss(Faults *faults, const char *id, GError **error);
/* Erases the fault with its inputs. Adds to `remaining` the paths of those inputs that are also in
 * the project's revisions, where they stay because other faults need the revisions. */
bool faults_forget(Faults *faults, const char *id, GPtrArray *remaining, GError **error);

/* Makes `faults` refer to the project whose root is exactly `root`, even if that folder is gone.
 * With a NULL `root`, it keeps its project. It is an error if there is no such project. */
bool faults_choose_project(Faults *faults, const char *root, GError **error);
/* Erases all that afid has of the project, which must exist. */
bool faults_forget_project(Faults *faults, GError **error);

/* Makes any other change, such as storing the result of a FaultJob. */
bool faults_update(Faults *faults, const StoreUpdate *update, GError **error);

/* Tells the daemon that the folder's HEAD is a new commit, to which it may link fixes. Unlike the
 * other changes, this does not wait for the daemon. It creates files under the caller's umask. */
bool faults_announce_commit(const char *folder, GError **error);

/* Subscribe
 *
 * To follow a project: subscribe, refresh, and list. Then, whenever the descriptor is readable,
 * read the changes, refresh, and get those faults. In that order no change is missed. */

typedef struct Subscription Subscription;

/* Starts the daemon if need be. Reports the faults of the project that `faults` has now. If it has
 * none yet, reports those of all projects, so that the first build here is not missed. */
Subscription *faults_subscribe(const Faults *faults, GError **error);
void subscription_free(Subscription *subscription);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subscription, subscription_free)

/* Returns a descriptor to poll for reading. It stays the subscription's. */
int subscription_fd(const Subscription *subscription);

/* Returns the Fault.id (an int64_t) of each fault that was saved or deleted since the last call,
 * maybe none, without blocking. Fails once the daemon has stopped, or has dropped a subscriber that
 * did not read; the caller then starts over, by subscribing and listing. */
GArray *subscription_read(Subscription *subscription, GError **error);

/* Returns the fault with that Fault.id, or NULL if it is deleted, is of another project, or is not
 * listed yet. */
Fault *faults_find_changed(const Faults *faults, int64_t fault, GError **error);
