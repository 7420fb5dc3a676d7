/* Works out which file was made from which, by the build tools of one command.
 *
 * A file depends on what its writer read, and on what the tools above the writer read. So a call
 * that compiles two sources makes each object from one of them alone. If a tool read files and
 * wrote none, its result went through a pipe, and what it read counts for all outputs of the call.
 */
#pragma once

#include "capture/recording.h"

typedef struct {
    char *path;          /* where it is now, without symlinks */
    char *written_as;    /* where it was written, before any rename */
    GPtrArray *aliases;  /* other paths by which tools read it */
    Process *writer;     /* the build tool that made it, or NULL */
    bool generated;      /* the command wrote it, but not with a build tool */
    bool removed;        /* it was removed or replaced by the end of the command */
    const Event *read;   /* the first read of this version, unless a build tool made it */
    bool changed_in_use; /* it changed while it was read */
    GPtrArray *runs;     /* of a tool's output: the processes that executed it */
    GPtrArray *inputs;   /* of a tool's output: FlowFile, none of them made by the same call */
} FlowFile;

typedef struct {
    GPtrArray *files;   /* FlowFile, in the order of their first mention */
    GHashTable *reads;  /* by Process of a build tool: the FlowFiles that it read */
    GPtrArray *scripts; /* the FlowFiles that other programs read before the last tool ended */
} Dataflow;

Dataflow *dataflow_new(const Capture *capture);
void dataflow_free(Dataflow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataflow, dataflow_free)

/* The call that a file's writer belongs to. A copy is a call of its own. */
Process *flow_file_call(const FlowFile *file);
