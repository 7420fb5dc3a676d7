/* Finds out whether a parent meant its child to fail (lang/intent.h).
 *
 * In each function, `child` has failed and is the first program of its exec chain. */
#pragma once

#include "capture/recording.h"
#include "lang/intent.h"

/* By the arguments or the log of a test runner. */
Intent intent_by_runner(const Capture *capture, const Process *child);

/* By how the parent's script makes the call. */
Intent intent_by_script(const Process *child);

/* By what the parent printed next: words such as FAIL, XFAIL and ok. */
Intent intent_by_remark(const Capture *capture, const Process *child);
