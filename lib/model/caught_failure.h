/* An exception or a fatal signal that a native program has caught. A test framework reports those
 * without a stack, so afid-init takes it at the moment of the throw or the signal. */
#pragma once

#include "model/failure.h"

typedef struct {
    int64_t line;   /* the line of its results that the program had reached, from 1 */
    int64_t signal; /* 0 for a C++ exception */
    char *type;     /* of the exception; may be NULL */
    GPtrArray *frames;
    bool overflow;
} CaughtFailure;
DECLARE_RECORD(CaughtFailure, caught_failure)
