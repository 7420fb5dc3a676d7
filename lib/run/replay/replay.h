/* Replays: runs one case in a sandbox, on the code that the caller chooses.
 *
 * Fill in a ReplayRequest, call replay_run, and free the ReplayOutcome. The outcome says what
 * happened; whether that is a pass is for the caller to judge. The request and all that it points
 * to stay the caller's. replay_run blocks, uses no database, and may run in any thread. SIGPIPE
 * must be ignored.
 *
 * A replay changes nothing outside its sandbox and reaches no network. It goes like this:
 * 1. A new folder, the scratch root, gets the case's inputs (scratch.h). The program sees it as
 *    "/", apart from the environment: the system's folders and the case's toolchains, which it
 *    reads live.
 * 2. An engine (engine.h) starts afid-init in a sandbox. That installs a seccomp filter, starts the
 *    command, and enforces the limits (sandbox_job.h).
 * 3. The calling thread serves the calls that the filter stops (sandbox_run.h). A path that the
 *    program names is put into the scratch root at that moment (path_calls.h). What was typed
 *    (console.h), network peers (virtual_network.h), clock readings and random bytes (playback.h)
 *    and the time zone (time_zone.h) are played back from the case.
 * 4. When the sandbox is gone, afid-init's report and the output make the outcome.
 *
 * A "live" file is one of this machine as it is now, as opposed to one that the case holds. A
 * replay gets a live file only if the case lacks it and privacy.c allows it. docs/security.md says
 * what each engine protects against. */
#pragma once

#include "model/test_report.h"
#include "project/settings/settings.h"
#include "run/replay/engine.h"
#include "run/replay/sandbox_job.h"

typedef struct ReplayCache ReplayCache; /* replay_cache.h */

typedef struct {
    int home;
    const char *home_path;
    const char *root; /* of the project */
    const Case *test_case;
    const Settings *settings;
    GHashTable *code;   /* by path: the Code that the program finds there */
    int64_t time_bound; /* nanoseconds */
    /* Paths in `code` that the case does not know of, and that listings are to show; or NULL. */
    const GPtrArray *added_files;
    /* Typed answers are given in their recorded order, whatever the prompts say. */
    bool keeps_order;
    /* The code is newer than the case, so it may have scripts that did not exist then. */
    bool is_later;
    bool keeps_alignment; /* a pass of such code is not tried with the recorded values shifted */
    bool keeps_additions; /* live files that the program reads are stored as blobs */
    int cancel_fd;        /* becomes readable if the replay is to end now; or -1 */
    int64_t schedule;     /* the seed for delays that reorder threads, or 0 for none */
    /* A folder whose files are used in place of the blobs of the same names, or NULL. */
    const char *extra_blobs;
    GHashTable *contents; /* by hash: GBytes that are used likewise; or NULL */
    /* A scratch root that the caller has filled and will remove, or NULL. No live file is added to
     * it. Builds use this. */
    const char *stage;
    int terminal;   /* if positive, it is the program's stdin, stdout, stderr and terminal */
    bool is_sealed; /* it gets no live file at all, as for a stranger's bundle */
    bool observes;  /* the outcome is to have an Observation */
    /* The case names no framework, and the replay is to find out whether it is a run of tests. */
    bool finds_tests;

    /* For a case of tests whose replay other faults of its suite are to share; else NULL. It is the
     * suite's failure, with the tests of all those faults. The case is run with that in place of
     * its own, and the outcome is focused on its own tests as usual. */
    const Failure *shared;
    ReplayCache *cache;    /* must be set if `shared` is */
    const char *build_key; /* for the cache: it stands for what is in `extra_blobs` */
} ReplayRequest;

/* How much of a file a call needs. */
typedef enum {
    NEED_NOTHING, /* the call makes or overwrites it */
    NEED_ENTRY,   /* only that it exists, with its type, size and time */
    NEED_CONTENT,
} Need;

enum {
    OBSERVATION_MAX_OUTPUT = 1 << 20,
    OBSERVATION_MAX_FILES = 64,
    OBSERVATION_MAX_FILE = 64 << 20,
};

/* What a program was seen to read and write. */
typedef struct {
    GBytes *output;      /* the start of stdout */
    char *errors;        /* the end of stderr */
    GHashTable *touched; /* by each path that it named or went through: the greatest Need */
    GHashTable *read;    /* the set of inputs that it took bytes from, CASE_STDIN among them */
    GHashTable *written; /* by path: the GBytes of the files that it made or changed */
} Observation;

/* Adds the paths of one Observation.touched to another. */
void observation_merge_paths(GHashTable *into, GHashTable *from);
/* Looks a path up in an Observation.touched. Returns NEED_NOTHING if it is not there. */
Need observation_need(GHashTable *touched, const char *path);

typedef struct {
    SandboxReport *report;
    Failure *failure;     /* NULL if it passed, or hit a limit other than by the case's hang */
    GPtrArray *code_used; /* those of ReplayRequest.code that it read or ran; not owned */
    GPtrArray *added;     /* Input: the live files that it got, for the caller to add to the case */
    GPtrArray *scripts; /* the project's paths at which it looked for a script that `code` lacks */
    char *unrecorded;   /* one of `scripts` that it ran from the live tree, or NULL */

    /* Each test's result, for a case with a framework or with ReplayRequest.finds_tests. */
    TestReport *tests; /* NULL if the run has reported none */
    const char *asked; /* the framework for whose sake the command was changed, or NULL */

    /* For a case of tests, `failure` and the report's `ending` are those of its own tests. */
    bool is_focused;
    TestStatus test_status; /* as from test_report_sum_up */
    Failure *process_failure;
    Ending process_ending;

    /* Reasons to distrust the result. Each may be NULL. */
    char *unsupported; /* the engine could not serve a call, so the replay shows nothing */
    char *unavailable; /* a file that it asked for could not be provided */
    char *refused;     /* the last thing that it was denied, and may or may not have needed */

    bool reordered_answers; /* typed answers were given in another order than recorded */
    bool used_threads;
    bool made_up_time;   /* it asked for a time of day that the case does not hold */
    bool remade_code;    /* it overwrote or removed code of its case */
    bool output_differs; /* from Case.expected, however it ended */

    /* How far it got. Case.last_input is the input that the failing run read last. */
    char *last_opened; /* the input file that this replay opened last, or NULL */
    bool opened_last_input;
    bool consumed_last_input;

    char *build_errors;       /* with ReplayRequest.stage: the end of stderr */
    GArray *drift;            /* see playback_drift */
    Observation *observation; /* NULL unless ReplayRequest.observes */
} ReplayOutcome;

/* Makes a temporary folder in HOME_SCRATCH, for the caller to remove. If this process dies first,
 * the daemon does that. The path is returned even if the folder cannot be made. */
char *replay_new_folder(const char *home_path);

/* Removes a folder of AFID_HOME by first moving it away, so that nobody finds half of it. */
void replay_discard(const char *home_path, const char *path);

/* Opens a content of the case: from `contents` or `extra_blobs` if it is there, and else from the
 * blobs. */
int replay_open_content(const ReplayRequest *request, const char *content, GError **error);

/* The same as bytes, which are none if `content` is NULL. */
GBytes *replay_read_content(const ReplayRequest *request, const char *content, GError **error);

/* Replays a small case of afid's own under the engine, in AFID_HOME. False if that goes wrong. */
bool replay_test_engine(EngineKind engine, const char *home_path, GError **error);

/* Returns NULL only if afid or the machine is at fault. Whatever the program does gives an
 * outcome. */
ReplayOutcome *replay_run(const ReplayRequest *request, GError **error);
void replay_outcome_free(ReplayOutcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReplayOutcome, replay_outcome_free)

/* Makes the outcome that of the case's own tests, if it has any. replay_run has done that for its
 * own case. The outcome of a suite can be focused on one case of its tests after another. */
void outcome_focus(ReplayOutcome *outcome, const Case *test_case);

/* Whether the case's own tests were skipped, removed or cut short. It then has no failure, and yet
 * has not passed. */
static inline bool outcome_lacks_result(const ReplayOutcome *outcome) {
    return outcome->is_focused && outcome->test_status != TEST_PASSED && !outcome->failure;
}

/* Whether the replay failed as the case did in the foreground. Stacks are not compared, since the
 * foreground run has none. `outcome` may be NULL. */
bool outcome_repeats(const ReplayOutcome *outcome, const Case *test_case);
