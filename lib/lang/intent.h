/* Whether a program's failure was intended by the process that started it.
 *
 * A test that checks for a crash ends just like a test that is broken. Only the parent knows which
 * it is, so afid reads a test runner's log, the script that made the call, or what the parent
 * printed afterwards. */
#pragma once

typedef enum {
    INTENT_UNKNOWN,
    INTENT_FAILS,     /* the parent counts it as a failure */
    INTENT_EXPECTED,  /* the program had to fail, or was allowed to */
    INTENT_UNCHECKED, /* the parent ignores the exit status */
    INTENT_PIPED,     /* the parent sees only the output, because the program feeds a pipe */
    INTENT_SEARCHED,  /* its stderr too is piped into grep, as if an error was expected */
} Intent;
