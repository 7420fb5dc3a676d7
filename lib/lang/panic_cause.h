/* Tells apart the errors that one panic passes on, as Go's panic(err) and Rust's unwrap() do.
 *
 * Such an error has no stack, so only the message tells of it. That message also quotes the input,
 * which must not split a fault. So only the words count that the program itself has as text. */
#pragma once

#include "model/failure.h"

/* Sets the `cause` of a panic that has one, and leaves other failures alone. `programs` has the
 * GBytes of the code that ran. If it is empty, only the names of error types count. */
void panic_find_cause(Failure *failure, const GPtrArray *programs);

/* Whether panic_find_cause has any work to do. `failure` may be NULL. */
bool panic_may_have_cause(const Failure *failure);
