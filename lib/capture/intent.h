/* Whether a test run meant one of its programs to fail.
 *
 * A death test and a broken test end alike, so the answer is with whoever started them: in what a
 * test runner wrote down, in how a script makes the call, or in what it printed afterwards. */
#pragma once

#include "capture/capture.h"

typedef enum {
    INTENT_UNKNOWN,
    INTENT_FAILS,     /* the parent takes it for a failure */
    INTENT_EXPECTED,  /* it had to fail, or may */
    INTENT_UNCHECKED, /* the parent does not look at how it ended */
    INTENT_PIPED,     /* nor can it, but it looks at the output */
} Intent;

/* In each, `child` is the first program of its exec chain, and has failed. */

/* runner_records.c: Automake, CTest and Meson. */
Intent intent_by_runner(const Capture *capture, const Process *child);

/* runner_records.c: words such as FAIL, XFAIL and ok. */
Intent intent_by_remark(const Capture *capture, const Process *child);

/* shell_idioms.c: `! prog`, `prog || failed=1` and their kin. */
Intent intent_by_script(const Process *child);
Intent intent_by_script_text(const char *script, const GPtrArray *command, int shell_status);
