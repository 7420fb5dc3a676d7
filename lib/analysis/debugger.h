/* Prepares a replay in which gdb runs a case up to its failure.
 *
 * The case is copied, its command is replaced by gdb's, and the sources that the failing program
 * was built from are added to its inputs. The caller then runs `request` on a terminal. */
#pragma once

#include "faults/faults.h"
#include "faults/judge/trial.h"

typedef struct {
    char **gdb_arguments; /* the user's; ends with NULL */
    bool is_interactive;  /* if not, gdb neither pages nor asks */
} DebuggerOptions;

typedef struct {
    Case *test_case;
    ReplayRequest request;
    Steadiness steadiness;
    Storage storage;
    Trial *trial; /* for a fault of the project: holds what the request points to */
    char *folder; /* holds the added files. It is removed with the DebugReplay; may be NULL */
} DebugReplay;

/* For a fault of the project. The result borrows from `faults`. */
DebugReplay *debugger_prepare(const Faults *faults, const Fault *fault, DebuggerOptions options,
                              GError **error);
void debug_replay_free(DebugReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugReplay, debug_replay_free)

/* The steps of debugger_prepare, for a case from elsewhere. `name` is the fault's, for messages. */
bool debugger_can_show(const char *name, const Failure *failure, const Case *test_case,
                       GError **error);
/* Takes `test_case`, and makes the request by which the runner would run it. */
void debugger_use_case(DebugReplay *replay, const Runner *runner, Case *test_case,
                       const RunOptions *options);
/* Adds the file at a path below the project's root, unless the case runs that very file. */
bool debugger_add_source(const DebugReplay *replay, const char *relative, GBytes *bytes,
                         GError **error);
bool debugger_replace_command(DebugReplay *replay, const Failure *failure, DebuggerOptions options,
                              GError **error);
