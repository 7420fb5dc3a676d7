/* Notes failed assertions and sanitizer reports. An exit status does not tell them from other
 * aborts and errors, and sanitizers write to stderr by raw system calls, which no wrapper sees. */
#pragma once

/* What the loader has bound the names of these hooks to: the executable's own function, if it has
 * one. */
typedef struct {
    void *on_ubsan_report;
    void *on_asan_error;
    void *on_print;
} SanitizerHooks;

/* Asks the sanitizers in this process, if any, to call back. */
void reports_listen(const SanitizerHooks *hooks);

/* Notes that a sanitizer has found something, without saying what. */
void reports_note_finding(void);
void reports_note_printed(const char *text);
void reports_note_ubsan(void);
void reports_note_assertion(const char *expression);
