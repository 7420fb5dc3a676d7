/* Turns a finished command's trace into a spool entry. The developer is waiting meanwhile, so
 * this copies what could be lost and leaves hashing and all lookups to the daemon. */
#pragma once

#include "settings.h"
#include "spool.h"
#include "trace.h"

typedef struct {
    const Trace *trace;
    const Settings *settings;
    const char *home;
    SpoolWriter *writer;
    int stdin_fd;          /* the command's stdin, if that is a file */
    GPtrArray *toolchains; /* folders outside the system that count as environment */
    GHashTable *saved;     /* by inode: its EVENT_SAVED events */
    GPtrArray *renames;    /* the EVENT_RENAME events */
} Capture;

/* NULL if the command neither built nor generated anything, and was no fault. */
Entry *capture_entry(const Trace *trace, const Settings *settings, SpoolWriter *writer,
                     int stdin_fd);

/* The rest is shared by the files of this folder. */

/* environment.c */
GPtrArray *capture_find_toolchains(const Trace *trace);
/* Whether the path is the system's, a toolchain's or afid's own. */
bool capture_is_environment(const Capture *capture, const char *path);

/* content.c: keeps the version of a file that was seen at event `since`, wherever it is now. */
typedef struct {
    const char *path;
    Stamp stamp;
    guint since;
    uint32_t stash;
    bool appended; /* the file may have grown since */
} Sighting;
void capture_index_content(Capture *capture);
char *capture_keep(const Capture *capture, const Sighting *sighting);
/* The same for code, which is linked and not copied if it is large and a linker's. */
char *capture_pin(const Capture *capture, const Sighting *sighting);
/* Where the path that was seen at event `since` has been moved to. */
char *capture_final_path(const Capture *capture, const char *path, guint since);

/* build_record.c: NULL if no build tool ran. */
Build *capture_build(const Capture *capture);

/* faults.c: fills in the entry's cases. */
void capture_faults(const Capture *capture, Entry *entry);

/* case_record.c: takes `failure`. NULL if the process and its children ran no project code. */
Case *capture_case(const Capture *capture, Process *process, Failure *failure);

/* stdin_record.c: returns LogHeader.uses as of the last read, or 0. */
uint32_t capture_stdin(const Capture *capture, const Process *process, Case *test);
