/* The debug log, which tells why afid decided as it did.
 *
 * Code calls g_debug with a sentence that names the thing, the decision and the reason, such as
 * "./prog is no case: its parent expected it to fail". Users attach this log to reports, so it must
 * not hold the contents of inputs, nor the values of arguments or variables. */
#pragma once

#include <stdbool.h>

/* Each program calls this first. With AFID_LOG=debug, the messages go to stderr. The daemon
 * sends its own to daemon.log (afidd/daemon_log.h). */
void log_start(void);

/* Whether this process was started with AFID_LOG=debug. */
bool log_is_debug(void);
