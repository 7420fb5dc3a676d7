/* lib/capture: turns the event log of a finished command into a spool entry.
 *
 * It runs in afid-record while the developer waits. So it only copies what could be lost, and
 * leaves hashing and all look-ups to the daemon. The order of calls is:
 *
 *   trace_read (model/trace.h), spool_writer_new, capture_entry, spool_publish (spool/spool.h)
 *
 * capture_entry goes through these steps. recording.h declares what they share.
 *
 *   1. environment.c     which folders are toolchains, and so not the project's
 *   2. code_files.c      which files the interpreters loaded as code (compiling_runners.c)
 *   3. secret_files.c    which files are secret, and
 *      secret_values.c   which values must be masked, before anything is written down
 *   4. build_record.c    the compiler calls with their sources and outputs (dataflow.h)
 *   5. select_cases.c    which failed processes are cases (process_failure.c, intent.h)
 *   6. case_record.c     what each case needs: its files (input_tree.h, content.c), and its stdin,
 *                        terminal, network and clocks (the other *_record.c files)
 *
 * With AFID_LOG=debug, it says why each failed process is or is not a case. The daemon uses only
 * spool/spool.h. */
#pragma once

#include "capture/spool/spool.h"
#include "project/settings/settings.h"

/* Returns NULL if the command built nothing, generated nothing, and has no case. The files that the
 * entry names are put into `writer`. `stdin_fd` is the command's stdin. */
Entry *capture_entry(const Trace *trace, const Settings *settings, SpoolWriter *writer,
                     int stdin_fd);
