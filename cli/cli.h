/* What afid's commands share. Each command is one file, which defines its Command. */
#pragma once

#include "faults/listing.h"
#include "faults/prove/prove.h"
#include "monitor/home/home.h"
#include "output.h"
#include "run/replay/replay.h"
#include "store/history/history.h"
#include "util/shown.h"

typedef enum {
    EXIT_DONE,
    EXIT_NO,
    EXIT_TROUBLE, /* with the error set */
} Exit;

typedef struct {
    const char *name;
    const char *usage; /* completion goes by it */
    const char *summary;
    const char *example;
    Exit (*run)(char **arguments, GError **error); /* arguments[0] is the command's name */
} Command;

extern const Command blame_command, checkout_command, daemon_command, debug_command,
    dismiss_command, doctor_command, forget_command, gc_command, history_command, isolate_command,
    list_command, note_command, overhead_command, patch_command, reject_command, replay_command,
    show_command, status_command, verify_command, wait_command, deliver_command, export_command,
    login_command, pull_command, push_command, search_command, try_command, config_command,
    fsck_command, hooks_command, minimize_command, locate_command;

enum {
    CLI_MAX_TIMEOUT_S = 1000000
};

/* command.c: runs it, reports its error, and returns the exit status. */
int cli_run(Exit (*run)(char **arguments, GError **error), char **arguments);
/* `commands` ends with NULL. */
const Command *cli_find(const Command *const *commands, const char *name);
/* Sets the error to its usage. */
Exit cli_misuse(const Command *command, GError **error);
/* Whether it is one of the verbs, which end with NULL. */
bool cli_knows_verb(const Command *command, const char *typed, const char *const *verbs,
                    GError **error);

/* Takes the options out of `arguments`, and refuses more than `most` other words. */
bool cli_parse(const Command *command, char **arguments, const GOptionEntry *options, guint most,
               GError **error);
/* Shows `visit` the command's options, and runs nothing. Each command has to parse first. */
typedef void (*OptionVisit)(const GOptionEntry *option, void *context);
void cli_each_option(const Command *command, OptionVisit visit, void *context);

#define CLI_FLAG(name, variable, help)                                                             \
    { name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL }
#define CLI_TEXT(name, letter, variable, help, word)                                               \
    { name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, word }
#define CLI_JSON(variable) CLI_FLAG("json", variable, "Print one JSON value")

/* AFID_HOME, and the project of the current directory. */
typedef struct {
    char *home_path;
    int home; /* -1 if it does not exist yet */
    Store *store;
    Project *project;   /* NULL outside one */
    const char *bundle; /* the file that all this is of, in place of AFID_HOME; or NULL */
    /* If set before context_open: when to stop waiting for the daemon to follow a moved project. */
    int64_t deadline;
} Context;

typedef enum {
    OPEN_HOME, /* made if need be; without store or project */
    OPEN_PROJECT,
} Opening;

bool context_open(Context *context, Opening opening, GError **error);
void context_clear(Context *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Context, context_clear)

/* The current directory. */
char *context_folder(void);
/* The root that the project here has, or would have after a build. NULL in a folder like $HOME. */
char *context_likely_root(void);

/* The project's id, or 0. */
int64_t context_project(const Context *context);
History *context_history(const Context *context, GError **error);

/* What was typed in each turn of the case's dialogue. */
GPtrArray *context_answers(const Context *context, const Case *test_case);

/* `id` is what the user typed, or NULL for the newest. */
Fault *context_fault(const Context *context, const char *id, GError **error);

/* What a command calls it: its ID, or the file of its bundle. */
char *context_name(const Context *context, const Fault *fault);

/* The lines of a file of that revision, as output_lines gives them; or NULL. */
GStrv context_source(const Context *context, const char *revision, const char *path);

/* NULL for build 0. */
char *context_revision(const Context *context, int64_t build);

/* The newest triple's patch: the isolated one, if that is known and not `full`. */
GString *fault_patch(const Context *context, const Fault *fault, bool full, GError **error);

/* ask.c. `deadline` is 0 for none. */
Exit ask_daemon(const Context *context, const char *request, int64_t deadline, GError **error);
Exit ask_to_update_until(const StoreUpdate *update, int64_t deadline, GError **error);
bool ask_to_update(const StoreUpdate *update, GError **error);
bool ask_to_note(const Upload *upload, GError **error);
/* `id` is as for context_fault, and `text` may be NULL. */
Exit ask_about_fault(const char *id, UpdateKind kind, const char *text, GError **error);

/* labour.c: work on one fault that takes long. It shows its progress on a terminal, and stops at an
 * interruption or when its time is up. */
typedef struct {
    Context context;
    Fault *fault;
    int64_t budget;
    int64_t deadline;
} Labour;
#define LABOUR_TIMEOUT(variable)                                                                   \
    { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, variable, "Stop after S seconds (default 1800)", "S" }

/* Waits for the daemon to catch up first. */
bool labour_begin(Labour *labour, const char *id, double seconds, GError **error);
/* The same in two steps, of which the second may be repeated and gives it its time anew. */
bool labour_open(Labour *labour, double seconds, GError **error);
bool labour_choose(Labour *labour, const char *id, GError **error);
/* For work that needs neither daemon nor project. */
bool labour_start(Labour *labour, double seconds, GError **error);
Effort labour_effort(const Labour *labour);
/* For saving what can be saved, after a signal or the end of the budget. Another signal ends it. */
Effort labour_last_effort(int seconds);
bool progress_was_interrupted(void);
/* For work that has come to nothing: a no if its time is up or its case flaky, and else trouble. */
Exit labour_failure(const Labour *labour, const GError *error);
FaultJob *labour_inquire(const Labour *labour, GError **error);
/* The same for work on variants of its case. `what` ends "fault 3 cannot be". The result is EXIT_NO
 * if it is flaky or unreproduced. */
Exit labour_inquire_steady(const Labour *labour, const char *what, FaultJob **job, GError **error);
/* Starts the error's message so. */
void labour_blame(const Labour *labour, const char *what, GError **error);
/* Has the daemon store it, and reads the fault anew. */
bool labour_submit(Labour *labour, const StoreUpdate *update, GError **error);
/* For long work of any kind. Returns a descriptor that an interruption makes readable. */
int progress_catch_signals(void);
/* From now on an interruption ends the process at once again. */
void progress_release_signals(void);
void progress_show(const char *step);
/* Asks on the terminal. An interruption is a no. */
bool progress_confirm(const char *question);
/* Clears the line of progress. */
void progress_clear(void);
void labour_end(Labour *labour);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Labour, labour_end)
/* If a signal has interrupted the work, dies by it. */
void progress_yield_to_signal(void);
/* Becomes readable when the command is interrupted. */
int progress_cancel_fd(void);
/* Starts the seconds of the progress line anew, and returns the time. */
int64_t progress_restart(void);

/* relay.c: runs a replay on a terminal that is joined to this process's stdin and stdout. */
ReplayOutcome *relay_run(const ReplayRequest *request, GError **error);
bool relay_is_interactive(void);

/* verify.c: verifies the fault's fix, and the next one if that is refuted. NULL if one is verified;
 * else why not, unless the error is set. */
char *verify_fault(Labour *labour, GError **error);

/* case_json.c and case_report.c */
json_t *case_to_json(const Context *context, const CaseRow *row);
void case_print_report(const Context *context, const CaseRow *row, guint number, guint count);

/* fault_json.c */
json_t *fault_to_detailed_json(const Context *context, const Fault *fault);
/* One verdict for each build on which the fault was judged: the one that decides. */
GPtrArray *fault_timeline(const Context *context, const Fault *fault);

/* uploads.c: those that have left, or that the settings let leave. The `due` of one that waits is
 * the time of its next attempt. */
GPtrArray *fault_uploads(const Context *context, const Fault *fault);
/* "is at URL" and the like. */
char *upload_describe(const Upload *upload);
json_t *upload_to_json(const Upload *upload);

/* fault_report.c */
void fault_print_report(const Context *context, const Fault *fault);
