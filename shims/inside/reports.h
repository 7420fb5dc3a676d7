/* Notes failed assertions and sanitizer reports, which an exit status does not tell apart from
 * other aborts and errors, and which sanitizers write past the tap on stderr. */
#pragma once

/* Asks the sanitizers in this process, if any, to call back. */
void reports_listen(void);
