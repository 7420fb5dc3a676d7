/* Notices a suite that prints its failures or writes them as JUnit XML, though the command exits 0.
 */
#pragma once

#include "monitor/eventlog/eventlog.h"

typedef enum {
    PRINTED_NO_FAILURE,
    PRINTED_FAILURE_WORDS, /* such as FAIL */
    PRINTED_UNKNOWN,       /* the settings have a pattern, which only the recorder can apply */
} Printed;

/* Looks at the ends of what the project's programs printed, and at the XML files that they wrote.
 * `directory` is the command's. */
Printed printed_look(EventLog *log, const char *directory);
