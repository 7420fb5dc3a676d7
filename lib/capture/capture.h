/* Turns a finished command's trace into a spool entry. The developer is waiting meanwhile, so
 * this copies what could be lost and leaves hashing and all lookups to the daemon. */
#pragma once

#include "capture/spool/spool.h"
#include "model/trace.h"
#include "project/settings/settings.h"
#include "lang/lang.h"

typedef struct {
    const Trace *trace;
    const Settings *settings;
    const char *home;
    SpoolWriter *writer;
    int stdin_fd;          /* the command's stdin, if that is a file */
    GPtrArray *toolchains; /* folders outside the system that count as environment */
    GHashTable *saved;     /* by inode: its EVENT_SAVED events */
    GPtrArray *renames;    /* the EVENT_RENAME events */
    Mask *mask;
    GHashTable *secret_files; /* a set of their stamp_version */
    GHashTable *loads;        /* the events in which an interpreter takes a file for code */
    GHashTable *building;     /* the calls that made something of the project's sources */
    GHashTable *probes; /* the processes of programs that were only made to try something out */
} Capture;

/* NULL if the command neither built nor generated anything, and was no fault. */
Entry *capture_entry(const Trace *trace, const Settings *settings, SpoolWriter *writer,
                     int stdin_fd);

/* The rest is shared by the files of this folder. */

/* environment.c */
GPtrArray *capture_find_toolchains(const Trace *trace);
/* Whether the path is the system's or a toolchain's; or that, afid's own or a cache's. */
bool capture_is_installed(const Capture *capture, const char *path);
bool capture_is_environment(const Capture *capture, const char *path);

/* content.c: keeps the version of a file that was seen at event `since`, wherever it is now. */
typedef struct {
    const char *path;
    Stamp stamp;
    guint since;
    uint32_t saved_file;
    bool appended; /* the file may have grown since */
} Sighting;
void capture_index_content(Capture *capture);
char *capture_keep(const Capture *capture, const Sighting *sighting);
void capture_uncache_excluded(const Capture *capture);
/* The same as capture_keep for a linker's output, which no pattern excludes, and which is linked
 * and not copied if it is large. */
char *capture_pin(const Capture *capture, const Sighting *sighting);
/* Where the path that was seen at event `since` has been moved to. */
char *capture_final_path(const Capture *capture, const char *path, guint since);

/* build_record.c: NULL if no build tool ran. Fills in `building` and `probes`. */
Build *capture_build(const Capture *capture);

/* build_system.c: the one that the wrapper works for, or NULL. */
BuildSystem *capture_build_system(void);
bool capture_is_below_test_runner(void);

/* faults.c: fills in the entry's cases. */
void capture_faults(const Capture *capture, Entry *entry);

/* ending.c: NULL if the process passed, was stopped from outside, or did not compile. */
Failure *capture_failure(const Capture *capture, Process *process);
/* NULL unless the command passed with other output than --expect asked for. */
Failure *capture_wrong_output(const Capture *capture);
int64_t capture_end_time(const Capture *capture, const Process *process);
/* The data of all events of one type. */
GBytes *capture_joined(const Capture *capture, EventType type);
char *capture_expected_name(const Capture *capture);

/* The moment that a case's inputs are taken from. */
typedef enum {
    SINCE_START,
    SINCE_BUILD, /* the end of its last build call, so that a replay finds nothing to build */
} Since;

/* case_record.c: takes `failure`. NULL if the process and its children ran no project code. */
Case *capture_case(const Capture *capture, Process *process, Failure *failure, Since since);

/* code_files.c: fills in `loads`. */
void capture_find_scripts(Capture *capture);
/* Whether the event makes its file code, and of which kind. */
bool capture_loads_code(const Capture *capture, const Event *event, CodeKind *kind);
/* The argument that names the program which valgrind or the loader runs inside itself, or NULL. */
const char *capture_guest(const Capture *capture, const Process *process);


/* stdin_record.c, dialogue_record.c and network_record.c: each returns LogHeader.uses as of the
 * last read, or 0. */
uint32_t capture_stdin(const Capture *capture, const Process *process, Case *test_case);
uint32_t capture_dialogue(const Capture *capture, const Process *process, Case *test_case);
uint32_t capture_network(const Capture *capture, const Process *process, Case *test_case);

/* lookup_record.c */
void capture_lookups(const Capture *capture, const Process *process, Network *network);

/* ambient_record.c */
void capture_ambient(const Capture *capture, const Process *process, Case *test_case);

/* dialogue_record.c: adds those that were typed to the mask. */
void capture_learn_passwords(const Capture *capture);

/* secrets.c: fills in `mask` and `secret_files`. */
void capture_find_secrets(const Capture *capture);
bool capture_is_secret_file(const Capture *capture, const Stamp *stamp);
/* Masks a file of the entry, as an input. Whether that has changed it. */
bool capture_mask_kept(const Capture *capture, char **content, int64_t *size);
GPtrArray *capture_masked_arguments(const Capture *capture, const Process *process);
