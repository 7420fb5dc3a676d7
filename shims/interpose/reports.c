#include "reports.h"

#include "base/str.h"
#include "sanitizer_hook.h"
#include "state.h"

#include <string.h>

#define FROM_SANITIZER(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

void on_sanitizer_death(void (*callback)(void)) FROM_SANITIZER("__sanitizer_set_death_callback");
void on_asan_report(void (*callback)(const char *))
    FROM_SANITIZER("__asan_set_error_report_callback");
void get_ubsan_report(const char **kind, const char **message, const char **file, unsigned *line,
                      unsigned *column, char **address)
    FROM_SANITIZER("__ubsan_get_current_report_data");

enum {
    MAX_REPORTS = 16, /* per process; UndefinedBehaviorSanitizer goes on after each */
};

/* A report in a fork is not noted: the parent decides whether that is a failure, as in a death
 * test. */
static void add_report(ReportKind kind, const char *const *parts, char separator) {
    static int count;
    if (state_is_on() && !state_is_in_fork() && ++count <= MAX_REPORTS)
        observer_note_report(&monitor.observer, kind, parts, separator);
}

static void note_sanitizer_text(const char *text) {
    add_report(REPORT_SANITIZER, (const char *[]){text, NULL}, '\n');
}

void reports_note_finding(void) {
    note_sanitizer_text("");
}

/* TypeSanitizer goes on after a finding, and has no callback for it. The others call back only once
 * they have printed their report, which a closed pipe may not let them do. */
void reports_note_printed(const char *text) {
    const char *level = strstr(text, "ERROR: ") ?: strstr(text, "WARNING: ");
    const char *name = level ? strchr(level, ' ') + 1 : NULL;
    const char *end = name ? strstr(name, "Sanitizer: ") : NULL;
    if (end && end < strchr(name, ' '))
        note_sanitizer_text(str_after(name, "Type") ? text : "");
}

/* The text has the form of UndefinedBehaviorSanitizer's own. */
void reports_note_ubsan(void) {
    if (!get_ubsan_report)
        return;
    const char *kind = "";
    const char *message = "";
    const char *file = "";
    unsigned line = 0;
    unsigned column = 0;
    char *address = NULL;
    get_ubsan_report(&kind, &message, &file, &line, &column, &address);
    char place[PATH_MAX / 4];
    StrBuffer buffer = str_buffer(place, sizeof place);
    str_add(&buffer, file);
    str_add(&buffer, ":");
    str_add_number(&buffer, line, 10);
    str_add(&buffer, ":");
    add_report(REPORT_SANITIZER, (const char *[]){place, "runtime error:", message, NULL}, ' ');
}

void reports_listen(const SanitizerHooks *hooks) {
    if (on_sanitizer_death)
        on_sanitizer_death(reports_note_finding);
    if (on_asan_report)
        on_asan_report(note_sanitizer_text);

    if (get_ubsan_report)
        hook_empty_function(hooks->on_ubsan_report, reports_note_ubsan);
    if (on_asan_report)
        hook_empty_function(hooks->on_asan_error, reports_note_finding);
    hook_empty_function(hooks->on_print, reports_note_printed);
}

void reports_note_assertion(const char *expression) {
    add_report(REPORT_ASSERTION, (const char *[]){expression, NULL}, '\0');
}
