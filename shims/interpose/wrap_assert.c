/* Wraps the function that a failing assert() calls. */
#include "interpose.h"
#include "monitor.h"
#include "reports.h"

#include <stdlib.h>

WRAP(void, __assert_fail,
     (const char *expression, const char *file, unsigned line, const char *function)) {
    monitor_ensure_started();
    reports_note_assertion(expression);
    REAL(__assert_fail)(expression, file, line, function);
    abort();
}
