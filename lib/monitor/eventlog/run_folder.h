/* The stash: a folder per run for file contents that could be lost before the daemon sees them.
 *
 * It is $AFID_HOME/runs/RUN, made on first use, and its files are numbered from 1. Each has the
 * mtime of the version that it holds, so a hard link that was written to afterwards is told by
 * its size and mtime. If the run is spooled, the folder becomes the spool entry.
 *
 * Each function returns the new file's number, or 0 after noting the cause in the log's header.
 * All are as safe as those of eventlog.h. */
#pragma once

#include "monitor/eventlog/eventlog.h"

#define RUNS_FOLDER "runs"
/* Copies of sources, named by their stamps, which later runs link to. Any may be deleted. */
#define SOURCES_FOLDER "sources"
/* Present in the stash of a run in which a build tool has started. */
#define RUN_BUILD_MARK "building"

/* Copies the version that `stamp` describes from `fd`. */
uint32_t run_folder_copy(EventLog *log, int fd, const Stamp *stamp);

/* Links to the file. A failure is not noted: the caller may copy instead. */
uint32_t run_folder_link(EventLog *log, int dir, const char *path);

/* Like run_folder_copy, but reuses an earlier run's copy of the same version. */
uint32_t run_folder_copy_source(EventLog *log, int fd, const Stamp *stamp);
void source_copy_remove(const char *home, const Stamp *stamp);

/* Adds the EVENT_SAVED which says that file `number` holds that version. Does nothing for 0. */
void run_folder_note_saved(EventLog *log, const Stamp *stamp, uint32_t number);

void run_folder_mark_build(EventLog *log);
