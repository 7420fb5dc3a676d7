/* Tells apart the errors that one panic passes on, as Go's panic(err) and Rust's unwrap() do.
 *
 * Such an error has no stack, so only the message tells of it. That message also quotes the input,
 * which must not split a fault. So only the words count that the program itself has as text. */
#pragma once

#include "model/failure.h"

/* Two arrays of GBytes. Without programs, only the names of error types count. */
typedef struct {
    const GPtrArray *programs; /* the code that ran */
    const GPtrArray *inputs;   /* its arguments, files and stdin */
} PanicSources;

/* Sets the `cause` of a panic that has one, and leaves other failures alone. */
void panic_find_cause(Failure *failure, const PanicSources *sources);

/* Whether panic_find_cause has any work to do. `failure` may be NULL. */
bool panic_may_have_cause(const Failure *failure);
