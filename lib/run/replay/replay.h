/* Runs a case in a sandbox, on the code that the caller chooses. It blocks, uses no store, and may
 * run in any thread. SIGPIPE must be ignored. */
#pragma once

#include "project/settings/settings.h"
#include "run/replay/engine.h"
#include "run/replay/sandbox_job.h"

typedef struct {
    int home;
    const char *home_path;
    const char *root; /* of the project */
    const Case *test_case;
    const Settings *settings;
    GHashTable *code;   /* by path: the Code that the program finds there if it looks */
    int64_t time_bound; /* nanoseconds */
    bool keeps_order;   /* of typed answers, whatever the prompts say */
    bool is_later; /* the code is newer than the case, and may have scripts that were absent then */
    bool keeps_additions; /* live files that the program asks for go into the blobs */
    int cancel_fd;        /* becomes readable if the replay is to end now; or -1 */
    int64_t schedule;     /* the seed by which threads are disturbed, or 0 */
    /* A folder with files that stand in for blobs of the same name, and are not to be kept. */
    const char *extra_blobs;
    GHashTable *contents; /* by hash: the GBytes of others that do; or NULL */
    /* A scratch root that the caller has filled, and keeps. Nothing live is added to it. */
    const char *stage;
    int terminal;   /* if positive, it is the program's stdin, stdout, stderr and terminal */
    bool is_sealed; /* it is shown nothing of this machine but the environment */
    bool observes;  /* the outcome is to have an Observation */
} ReplayRequest;

typedef enum {
    NEED_NOTHING, /* it is about to be made or overwritten */
    NEED_ENTRY,
    NEED_CONTENT,
} Need;

enum {
    OBSERVATION_MAX_OUTPUT = 1 << 20,
    OBSERVATION_MAX_FILES = 64,
    OBSERVATION_MAX_FILE = 64 << 20,
};

/* All that a program was seen to do. */
typedef struct {
    GBytes *output;      /* the start of stdout */
    char *errors;        /* the end of stderr */
    GHashTable *touched; /* by each path that it named, or went through: its greatest Need */
    GHashTable *read;    /* the set of inputs that it took bytes from, CASE_STDIN among them */
    GHashTable *written; /* by path: the GBytes of the first files that it made or changed */
} Observation;

/* Adds one `touched` to another. */
void observation_merge_paths(GHashTable *into, GHashTable *from);
/* NEED_NOTHING also for a path that is not there. */
Need observation_need(GHashTable *touched, const char *path);

typedef struct {
    SandboxReport *report;
    Failure *failure;     /* NULL if it passed, or met a bound other than as a hang */
    GPtrArray *code_used; /* of the request's */
    GPtrArray *added;     /* Inputs that the case lacked, or lacked the content of */
    GPtrArray *scripts; /* paths of the project at which it looked for a script that `code` lacks */
    char *unrecorded;   /* one of those, which it has run from the live tree */
    bool reordered_answers;
    bool used_threads;
    bool made_up_time;   /* playback.h */
    bool remade_code;    /* it wrote over or removed code of its case */
    bool output_differs; /* from the expected, however it ended */
    char *unsupported;   /* why the engine could not serve it, so that it shows nothing */
    char *refused;       /* what it did not get, and may or may not have done without */

    char *unavailable; /* why a file that it asked for could not be had */
    char *last_opened; /* of the inputs */
    bool opened_last_input;
    bool consumed_last_input;
    GArray *drift; /* playback.h */
    Observation *observation;
} ReplayOutcome;

/* Makes a folder among the scratch roots, which a daemon removes if this process has left it
 * behind. Its path is returned even if it cannot be made. */
char *replay_new_folder(const char *home_path);

/* Removes a folder of AFID_HOME so that nobody finds a part of it. */
void replay_discard(const char *home_path, const char *path);

/* Opens a blob, or what stands in for it. */
int replay_open_content(const ReplayRequest *request, const char *content, GError **error);

/* The same as bytes, which are none if `content` is NULL. */
GBytes *replay_read_content(const ReplayRequest *request, const char *content, GError **error);

/* Replays a small case of afid's own under the engine, in AFID_HOME. False if that goes wrong. */
bool replay_test_engine(EngineKind engine, const char *home_path, GError **error);

/* NULL if afid or the machine is at fault, not the program. */
ReplayOutcome *replay_run(const ReplayRequest *request, GError **error);
void replay_outcome_free(ReplayOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayOutcome, replay_outcome_free)
