/* The names of functions, without what compilers and runtimes add to them. */
#pragma once

#include "model/failure.h"

/* For people: no parameters, template arguments, return type, or number of a lambda or a clone.
 * NULL if the frame names no function. */
char *function_plain_name(const Frame *frame);

/* For signatures: also without what tells the function's file, which is its module in Rust, and its
 * package and outer classes in Java. */
char *function_steady_name(const Frame *frame);

/* Whether a function of which no source is known belongs to a language's library, by its name. */
bool function_is_runtime(const Frame *frame);
