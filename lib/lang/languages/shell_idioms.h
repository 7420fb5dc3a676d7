/* Finds the place in a shell script that started a program, and reads what the script does with the
 * exit status, as in `! prog` or `prog || failed=1`. This is no parser: it knows the common idioms,
 * and answers INTENT_UNKNOWN when in doubt. */
#pragma once

#include "lang/intent.h"
#include "model/trace.h"

/* `child` has failed, and its parent is a shell. */
Intent shell_intent(const Process *child);

/* The same, given the script's text, the child's words and the value that $? had. */
Intent shell_intent_in_text(const char *script, const GPtrArray *command, int shell_status);
