/* Handles afid inside afid, as in `afid make CC="afid gcc"`.
 *
 * The inner wrapper lets its command write to the outer one's log, so that builds and runs are
 * recorded once and in order. It keeps a log of its own if it has another AFID_HOME, was given
 * --expect, or was typed at the prompt of a wrapped shell, which may run all day. */
#pragma once

#include "monitor/eventlog/eventlog.h"
#include "options.h"

/* Returns the log of the outer wrapper, or NULL. Removes the variable that names it. */
EventLog *nested_find_outer(void);

/* Notes this wrapper in the outer log, and tells whether its command belongs there too. */
bool nested_join(EventLog *outer, const Options *options);
