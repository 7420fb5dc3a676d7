/* The names of a stack's functions, without what compilers and runtimes add to them. */
#pragma once

#include "model/failure.h"

/* The name for people: it has no parameters, template arguments, return type, or number of a lambda
 * or a clone. NULL if the frame names no function. */
char *function_plain_name(const Frame *frame);

/* The name for signatures. It also lacks the module or package, so that it stays the same when the
 * function is moved to another file. */
char *function_steady_name(const Frame *frame);

/* Whether a function with no known source belongs to a runtime library, to judge by its name. */
bool function_is_runtime(const Frame *frame);
