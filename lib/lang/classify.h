/* Works out how a run failed, from its exit status and what it printed. */
#pragma once

#include "model/failure.h"
#include "model/trace.h"

/* Returns NULL if the process passed. `errors` is the end of its stderr, as text. A report of a
 * sanitizer or of valgrind from the process counts even if it exits 0; those of its children do not
 * count then. */
Failure *failure_classify(const Trace *trace, Process *process, int status, const char *errors);

/* Returns what the present rules make of a foreground failure that an earlier release has stored.
 */
Failure *failure_classify_again(const Failure *old);

/* Call it when the failure has been given the stack at its fatal signal. */
void failure_read_with_stack(Failure *failure);

/* Cuts the failure's texts down to what is kept. */
void failure_shorten(Failure *failure);

/* Marks the frames that are the project's own, and makes their paths relative to `root`. The keys
 * of `files` are the revision's paths; they are needed only if failure_has_partial_path. Nothing in
 * `toolchains` is the project's. */
void failure_locate(Failure *failure, const char *root, GHashTable *files,
                    const GPtrArray *toolchains);

/* Whether an interpreter refused the source. Like any compile error, that is not a fault. */
bool failure_is_compile_error(const Failure *failure);

/* Whether the program never ran: its source was refused, or the loader or runtime gave up. */
bool failure_did_not_start(const Failure *failure);

/* Returns the variables with those added that make a runtime print the stack of such a failure.
 * Takes `variables`, as g_environ_setenv does. */
GStrv failure_ask_for_stack(const Failure *failure, GStrv variables);

/* Appends the gdb commands that stop a program where a runtime starts to report such a failure. */
void failure_add_breakpoints(const Failure *failure, GString *gdb_script);
