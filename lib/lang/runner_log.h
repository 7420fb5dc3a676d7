/* For test runners whose log lists each test's command and result. */
#pragma once

#include "lang/intent.h"
#include "model/trace.h"

/* Adds one entry of the log to `intent`, which starts as INTENT_UNKNOWN. The entry counts only if
 * `words` are the child's command. If two tests share that command, one failure is enough. */
Intent runner_log_add(Intent intent, const Process *child, char *const *words, bool has_failed);
