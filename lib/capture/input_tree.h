/* The files that a process and its children used, as they were before it started.
 *
 * The events are followed in order, and the first one that touches a path tells what was there.
 * Later, the path may name something that the run made, which is no input. Or it may name a file
 * that the run moved there, which is an input under its original path. */
#pragma once

#include "capture/recording.h"

typedef struct {
    Input *input; /* NULL once the case has taken it */
    SeenFile seen;
    uint32_t used; /* LogHeader.uses at the last read */
    bool denied;
    bool named; /* an argument names it, or an earlier step of the command made it */
    bool is_code;
    CodeKind kind;
} InputNode;

typedef struct {
    GPtrArray *nodes; /* InputNode, in the order in which they were met */
    GPtrArray *code;  /* those that are code, in the order in which they were loaded */

    /* The rest is used only while the events are followed. */
    const Capture *capture;
    Process *process;
    guint since;          /* inputs are taken as they were before the event with this index */
    GHashTable *by_path;  /* by original path: its InputNode */
    GHashTable *origins;  /* by present path: its original path, or "" if the run made it */
    GHashTable *changes;  /* by path: the first event since the start that changed it */
    GHashTable *listings; /* by "PROCESS DESCRIPTOR": the InputNode that is being listed */
} InputTree;

InputTree *input_tree_new(const Capture *capture, Process *process, Since since);
void input_tree_free(InputTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputTree, input_tree_free)

/* program_files.c: moves the files that the program loads as a part of itself to `code`. */
void input_tree_take_program_files(InputTree *tree);
