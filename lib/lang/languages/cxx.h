/* C++ exceptions that wrap their cause, as std::throw_with_nested makes them. */
#pragma once

#include "model/caught_failure.h"

/* If `type` is the class that the runtime derives in order to hold the cause, returns the type that
 * the program gave it; else NULL. `type` may be NULL. */
char *cxx_wrapper_type(const char *type);

/* Names a failure that wraps its cause for that cause. The wrapper stays in the detail. */
void cxx_name_for_cause(Failure *failure, const CaughtFailure *cause);
