/* Notes failed assertions and sanitizer reports. An exit status does not tell them from other
 * aborts and errors, and sanitizers write to stderr by raw system calls, which no wrapper sees. */
#pragma once

/* Asks the sanitizers in this process, if any, to call back. `on_ubsan_report` is what the loader
 * has bound the name __ubsan_on_report to: the executable's own function, if it has one. */
void reports_listen(void *on_ubsan_report);

void reports_note_ubsan(void);
void reports_note_assertion(const char *expression);
