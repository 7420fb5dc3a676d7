/* Programs that one command compiles, runs and deletes.
 *
 * One that is made from the project's sources, as by a driver or a test script, is an output like
 * any other. One that a configure script wrote or asked for is a probe, and its failure is not a
 * fault. */
#pragma once

#include "capture/dataflow.h"

/* The first process that ran the output, if the output is gone and is no probe. Otherwise NULL. */
const Process *temporary_run(const FlowFile *file);

/* A path for that output which stays the same between builds, although each may put it in another
 * temporary folder. */
char *temporary_place(const Capture *capture, const FlowFile *file);

/* Adds the processes of probes to a set. */
void temporary_find_probes(const Dataflow *flow, GHashTable *probes);
