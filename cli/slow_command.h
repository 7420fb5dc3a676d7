/* Starts the work of a command that can take long. It shows its progress on a terminal, and stops
 * at a signal or when the seconds of its --timeout are over. */
#pragma once

#include "command.h"
#include "faults/task.h"
#include "print/progress.h"

enum {
    CLI_MAX_TIMEOUT_S = 1000000
};

/* The functions below obey these two options. */
extern double cli_timeout;
extern gboolean cli_no_sandbox;
#define CLI_TIMEOUT                                                                                \
    {                                                                                              \
        "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &cli_timeout, "Stop after S seconds (default 1800)", \
            "S"                                                                                    \
    }
#define CLI_NO_SANDBOX                                                                             \
    CLI_FLAG("no-sandbox", &cli_no_sandbox, "Run a bundle's code even without namespaces")
/* For a command whose only options are CLI_JSON and CLI_TIMEOUT. */
extern const GOptionEntry slow_command_options[];

/* For work on a fault of the current project. `id` is as in faults.h. */
FaultTask *slow_command_begin(const char *id, GError **error);
/* The same, but the caller chooses the faults. */
FaultTask *slow_command_open(GError **error);
/* For work that needs neither the daemon nor a project. Sets `effort`, and opens `home`. */
bool slow_command_start(Effort *effort, AfidHome *home, GError **error);
/* The same, but fails unless the code of a bundle from anywhere may be run. */
bool slow_command_start_foreign(Effort *effort, AfidHome *home, GError **error);

/* Ends a search that has printed its result: EXIT_NO if it has a `shortfall`, else EXIT_DONE. */
Exit slow_command_end(const char *shortfall, GError **error);
