#pragma once

#include "capture/dataflow.h"

/* javac reads all sources before it writes a class. This cuts a class's inputs down to the source
 * that it came from, so that recompiling another one alone does not make it stale. */
void class_keep_own_source(FlowFile *class_file);
