/* Programs that one command compiles, runs and deletes.
 *
 * One that is made from the project's sources, as by `go run` or a test script, is an output like
 * any other. One that a configure script wrote or asked for is a probe, and its failure no fault.
 */
#pragma once

#include "capture/dataflow.h"

/* The first run of an output that is gone and is no probe, or NULL. */
const Process *temporary_run(const FlowFile *file);

/* The name by which later builds of that output are known, wherever they put it. */
char *temporary_place(const Capture *capture, const FlowFile *file);

/* Adds the processes of probes to a set. */
void temporary_find_probes(const Dataflow *flow, GHashTable *probes);
