/* The debug log, which tells why afid decided as it did.
 *
 * Code calls g_debug with a sentence that names the thing, the decision and the reason, such as
 * "./prog is no case: its parent expected it to fail". Users attach this log to reports, so it must
 * not hold the contents of inputs, nor the values of arguments or variables. */
#pragma once

#include <stdbool.h>

/* Each program calls this first. With AFID_LOG=debug, the messages go to stderr. */
void log_start(void);

/* Switches the messages on or off, whatever the variable says. Any thread may be logging. */
void log_set_debug(bool is_on);
bool log_is_debug(void);
