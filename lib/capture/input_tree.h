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

typedef struct InputTree InputTree;

InputTree *input_tree_new(const Capture *capture, Process *process, Since since);
void input_tree_free(InputTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputTree, input_tree_free)

/* All nodes, in the order in which they were met. */
const GPtrArray *input_tree_nodes(const InputTree *tree);

/* The nodes of code, in the order in which they were loaded. */
const GPtrArray *input_tree_code(const InputTree *tree);
