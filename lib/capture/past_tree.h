/* The files that a process and its children came across, as they were before it started.
 *
 * Events are followed in order. The first one to touch a path tells what was there. From then on
 * the path may stand for something that the run made, which is no input, or for what the run
 * moved there, which is an input under its first name. */
#pragma once

#include "capture/capture.h"

typedef struct {
    Input *input; /* NULL once it has been taken */
    Sighting sighting;
    uint32_t used; /* LogHeader.uses at the last read */
    bool denied;
    bool named; /* by one of the arguments, or made for it by an earlier step */
    bool is_code;
    CodeKind kind;
} PastNode;

typedef struct PastTree PastTree;

PastTree *past_tree_new(const Capture *capture, Process *process, Since since);
void past_tree_free(PastTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PastTree, past_tree_free)

/* All nodes, in the order in which they were met. */
const GPtrArray *past_tree_nodes(const PastTree *tree);

/* The nodes of code, in the order in which they were loaded. */
const GPtrArray *past_tree_code(const PastTree *tree);
