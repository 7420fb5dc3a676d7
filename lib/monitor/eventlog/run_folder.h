/* Saves file contents that could be lost before the daemon sees them, in a folder for each run.
 *
 * The folder is $AFID_HOME/runs/RUN. It is made on first use, and its files are numbered from 1.
 * Each has the mtime of the version that it holds, so size and mtime show if a hard link was
 * written to afterwards. If the run is spooled, the folder becomes the spool entry.
 *
 * The functions that save return the new file's number, or 0 after noting the cause in the log's
 * header. All are safe wherever those of eventlog.h are. */
#pragma once

#include "monitor/eventlog/eventlog.h"

#define RUNS_FOLDER "runs"
/* Copies of sources, named by their stamps, which later runs link to. Any may be deleted. */
#define SOURCES_FOLDER "sources"
/* A file that is present in the folder of a run in which a build tool has started. */
#define RUN_BUILD_MARK "building"

/* Copies the version that `stamp` describes from `fd`. */
uint32_t run_folder_copy(EventLog *log, int fd, const Stamp *stamp);

/* Saves the file by a hard link. A failure is not noted, because the caller may copy instead. */
uint32_t run_folder_link(EventLog *log, int dir, const char *path);

/* Like run_folder_copy, but reuses an earlier run's copy of the same version. */
uint32_t run_folder_copy_source(EventLog *log, int fd, const Stamp *stamp);
/* Deletes the copy of that version from SOURCES_FOLDER. */
void source_copy_remove(const char *home, const Stamp *stamp);

/* Adds the EVENT_SAVED which says that file `number` holds that version. Does nothing for 0. */
void run_folder_note_saved(EventLog *log, const Stamp *stamp, uint32_t number);

/* Sets LOG_SAW_TOOL, and creates RUN_BUILD_MARK unless this is a replay. */
void run_folder_mark_build(EventLog *log);
