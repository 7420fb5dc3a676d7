/* Chooses how to start a program so that a monitor sees it, and prepares the arguments of exec.
 * Safe after vfork. */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef enum {
    ROUTE_UNCHANGED,  /* as it is, and nothing is noted */
    ROUTE_UNWATCHED,  /* as it is, and the parent notes its start */
    ROUTE_PRELOAD,    /* with the variables of inject.h */
    ROUTE_FILTER,     /* through afid-enter, which installs the seccomp filter */
    ROUTE_WRAPPER,    /* it is afid, and is told of this log */
    ROUTE_OWN_FILTER, /* without the variables of inject.h, as it inherits the program's own filter
                       */
} Route;

typedef struct {
    Route route;
    const char *path;
    char *const *arguments;
    char *const *variables;
} Launch;

/* Chooses the route for a program. `search` is the value of PATH.
 *
 * A filter is inherited, costs time, and keeps setuid programs from gaining their rights. So among
 * the programs that the preload library cannot enter, only the project's own and known compilers
 * and interpreters get one. */
Route launch_route(const EventLog *log, const char *path, const char *search);

/* Returns how many bytes of pointer-aligned memory launch_prepare needs. */
size_t launch_memory_size(const Launch *launch);

/* Returns what to pass to exec in place of `launch`, built in `memory`. */
Launch launch_prepare(const EventLog *log, const Launch *launch, void *memory);

/* Notes the start of a program that will not note it itself. `flags` and `context` are as in
 * StartFacts. */
EventId launch_note_unwatched(EventLog *log, const Launch *launch, int pid, unsigned flags,
                              const StartContext *context);
