/* Readers of the reports that runtimes print when a program fails. Each looks for its own kind
 * of report in `text`, and fills in the failure if it finds one. */
#pragma once

#include "model/failure.h"

enum {
    MAX_FRAMES = 256
};

/* Of an overflow whose stack is not in its report. */
#define STACK_OVERFLOW_TITLE "stack overflow"

bool parse_sanitizer_report(const char *text, Failure *failure);
bool parse_assertion_report(const char *text, Failure *failure);
bool parse_rust_report(const char *text, Failure *failure);
bool parse_cxx_report(const char *text, Failure *failure);
bool parse_go_report(const char *text, Failure *failure);
bool parse_java_report(const char *text, Failure *failure);
bool parse_python_report(const char *text, Failure *failure);
bool parse_test_report(const char *text, Failure *failure);

/* An uncaught exception of Java, Python, Node, Ruby or Perl. */
bool parse_interpreter_report(const char *text, Failure *failure);

/* report_match.c: what the readers share. */

/* The first match, or NULL. `needle` must be in any match, and spares compiling the pattern while
 * the developer waits. `slot` as for text_pattern. */
GMatchInfo *report_search(GRegex **slot, const char *needle, const char *pattern, const char *text);

/* NULL or 0 for an empty group. */
char *report_group(const GMatchInfo *match, int number);
int64_t report_number(const GMatchInfo *match, int number);

/* The text behind the match. */
const char *report_rest(const GMatchInfo *match);

/* A copy of the text before the first `end`, or of all of it. */
char *report_until(const char *text, const char *end);

/* Takes the strings. */
Frame *report_add_frame(Failure *failure, char *function, char *file, int64_t line);

/* One for this match and each further one, from the groups of these numbers. `match` may be NULL.
 */
void report_add_frames(Failure *failure, GMatchInfo *match, int function, int file, int line);
