/* The state of one call of capture_entry, and the steps that fill it in. capture.h has their order.
 *
 * A function that keeps content returns the name of a file of the spool entry, or NULL if the bytes
 * are no longer to be had. */
#pragma once

#include "capture/capture.h"
#include "lang/lang.h"

typedef struct {
    const Trace *trace;
    const Settings *settings;
    const char *home; /* AFID_HOME, without symlinks */
    SpoolWriter *writer;
    int stdin_fd;          /* the command's stdin, if that is a file */
    GPtrArray *toolchains; /* folders outside the system that count as environment */
    GHashTable *saved;     /* by inode: its EVENT_SAVED events */
    GPtrArray *renames;    /* the EVENT_RENAME events */
    Mask *mask;
    GHashTable *secret_files; /* the stamp_version of each secret file */
    GHashTable *loads;        /* the events in which an interpreter loads a file as code */
    GHashTable *building;     /* the build calls that read the project's sources */
    GHashTable *probes;       /* the processes of programs that a configure step built as a probe */
    GHashTable *runners;      /* by Process: the CompilingRunner that it is */
    GPtrArray *remade_folders; /* those that such runners build into; a replay starts without */
} Capture;

/* environment.c */
GPtrArray *capture_find_toolchains(const Trace *trace);
/* Whether the path belongs to the system or a toolchain. */
bool capture_is_installed(const Capture *capture, const char *path);
/* The same, but also true in AFID_HOME and in the caches of runtimes. */
bool capture_is_environment(const Capture *capture, const char *path);

/* content.c */
/* A file as the command saw it at one event. It may have been changed or moved since. */
typedef struct {
    const char *path;
    Stamp stamp;
    guint since;         /* the index of that event */
    uint32_t saved_file; /* the monitor's copy in the run's folder, or 0 */
    bool appended;       /* the file may have grown since */
} SeenFile;
/* Fills in `saved` and `renames`. */
void capture_index_content(Capture *capture);
/* Keeps the bytes that were seen, unless the file is excluded or secret. */
char *capture_keep(const Capture *capture, const SeenFile *seen);
/* Keeps a program or library. No pattern excludes it, and a large one is linked, not copied. */
char *capture_pin(const Capture *capture, const SeenFile *seen);
/* Removes the monitor's cached copies of sources that are excluded or secret. */
void capture_uncache_excluded(const Capture *capture);
/* Writes a line about a file to the debug log, with any secret value in its path masked. */
void capture_log_path(const Capture *capture, const char *path, const char *decision);
/* Where the path that was seen at event `since` has been moved to. */
char *capture_final_path(const Capture *capture, const char *path, guint since);

/* compiling_runners.c */
/* Fills in `runners` and `remade_folders`. */
void capture_find_compiling_runners(const Capture *capture);
/* The runner at or above the process, or NULL. */
const CompilingRunner *capture_compiling_runner(const Capture *capture, const Process *process);
/* Whether the event is a runner's look at one of its scripts. */
bool capture_runner_loads(const Capture *capture, const Event *event);
/* Whether the process is a runner that has failed, but not because of a test. */
bool capture_runner_failed_to_build(const Capture *capture, const Process *process);

/* code_files.c */
/* Fills in `loads`. */
void capture_find_scripts(Capture *capture);
/* Whether the event loads its file as code. If so, sets *kind. */
bool capture_loads_code(const Capture *capture, const Event *event, CodeKind *kind);
/* The argument that names the program which valgrind or the loader runs inside itself, or NULL. */
const char *capture_hosted_program(const Capture *capture, const Process *process);

/* secret_files.c */
/* Fills in `secret_files`, and teaches the mask the values in them. */
void capture_find_secret_files(const Capture *capture);
/* Does the same for the process's stdin and for the files that its arguments name. */
void capture_find_secret_inputs(const Capture *capture, const Process *process);
bool capture_is_secret_file(const Capture *capture, const Stamp *stamp);

/* secret_values.c: fills in `mask` and `secret_files`. */
void capture_find_secrets(const Capture *capture);

/* build_record.c: returns NULL if no build tool ran. Fills in `building` and `probes`. */
Build *capture_build(const Capture *capture);

/* build_system.c */
/* The unwrapped build system that started the command, or NULL. */
BuildSystem *capture_build_system(void);
/* Whether that build system is running tests. */
bool capture_is_below_test_runner(void);

/* process_failure.c */
/* Returns NULL if the process passed, was stopped from outside, or did not compile. */
Failure *capture_failure(const Capture *capture, Process *process);
/* Returns NULL unless the command passed with other output than --expect asked for. */
Failure *capture_wrong_output(const Capture *capture);
/* Nanoseconds from `since` to the end of the process, or of the command if nobody waited for it. */
int64_t capture_time_to_end(const Capture *capture, const Process *process, int64_t since);
/* The data of all events of one type, in order. */
GBytes *capture_joined(const Capture *capture, EventType type);
/* The name of the file given to --expect. */
char *capture_expected_name(const Capture *capture);

/* printed_tests.c */
/* Whether the process is a test runner, or runs below one. */
bool capture_is_in_test_run(const Process *process);
typedef struct {
    char *title; /* names the first test that failed, for the caller to free; NULL if none did */
    /* The output itself shows that the program is a test, by a plan of TAP or a count of tests. */
    bool is_clear;
} PrintedFailure;
/* What a process that may be a test has printed, or written as JUnit XML, about failing tests. */
PrintedFailure capture_printed_failure(const Capture *capture, Process *started);
/* How many tests have failed, by the TAP, XML or lines of FAIL that the process has printed. */
guint capture_count_printed_failures(const Capture *capture, Process *started);
/* The same by the JUnit XML that it has written. Only a replay parses that, so this is an estimate.
 */
guint capture_count_written_failures(const Capture *capture, const Process *process);
/* Whether the process has failed, and has printed a framework's summary of failed tests. */
bool capture_printed_failure_summary(Process *started);
/* Fills in the case's `role`, patterns, `seed` and `printed`. */
void capture_test_facts(const Capture *capture, Process *process, Case *test_case);

/* select_cases.c: fills in the entry's `cases` and `fallback`. */
void capture_select_cases(const Capture *capture, Entry *entry);

/* The moment as of which a case's inputs are stored. */
typedef enum {
    SINCE_START,
    SINCE_BUILD, /* the end of its last build call, so that a replay finds nothing to build */
} Since;

/* case_record.c: takes `failure`. NULL if the process and its children ran no project code. */
Case *capture_case(const Capture *capture, Process *process, Failure *failure, Since since);

/* Each of these is in NAME_record.c, and adds one kind of input to a case. The first three return
 * LogHeader.uses as of the last read, or 0, which tells which input was read last. */
uint32_t capture_stdin(const Capture *capture, const Process *process, Case *test_case);
uint32_t capture_dialogue(const Capture *capture, const Process *process, Case *test_case);
uint32_t capture_network(const Capture *capture, const Process *process, Case *test_case);
void capture_ambient(const Capture *capture, const Process *process, Case *test_case);

/* dialogue_record.c: teaches the mask the passwords that were typed. */
void capture_learn_passwords(const Capture *capture);
