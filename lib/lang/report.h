/* Helpers for reading what a runtime or a test framework has printed. All text is valid UTF-8. */
#pragma once

#include "model/failure.h"

enum {
    REPORT_MAX_FRAMES = 256
};

/* The title of a stack overflow whose report has no stack. */
#define STACK_OVERFLOW_TITLE "stack overflow"

/* How the title of a panic starts. */
#define PANIC_PREFIX "panic: "

/* Returns the first match of `regex` in the text, or NULL. The regex is compiled on first use and
 * kept in *slot. `needle` is a string that any matching text contains: if it is missing, nothing is
 * compiled, which saves time while the developer waits. ^ and $ match at each line. */
GMatchInfo *report_search(GRegex **slot, const char *needle, const char *regex, const char *text);

/* The arguments of report_search, as a member of a table's row. Use PATTERN at file scope only.
 * A needle of "" is in every text. */
typedef struct {
    const char *needle;
    const char *regex;
    GRegex *compiled;
} Pattern;
#define PATTERN(needle, regex) (&(Pattern){needle, regex, NULL})

/* A NULL pattern matches nothing. */
GMatchInfo *pattern_search(Pattern *pattern, const char *text);
bool pattern_matches(Pattern *pattern, const char *text);
/* Removes each match from *text. */
void pattern_remove(Pattern *pattern, char **text);

/* Replaces each match of `regex` in *text. `slot` is as for report_search. */
void report_rewrite(char **text, GRegex **slot, const char *regex, const char *replacement);

/* The text or the number in a group of the match. An empty group gives NULL or 0. */
char *report_group(const GMatchInfo *match, int number);
int64_t report_number(const GMatchInfo *match, int number);

/* The same for a named group, which the pattern need not have. Spaces around it are left out. */
char *report_named_group(const GMatchInfo *match, const char *name);
int64_t report_named_number(const GMatchInfo *match, const char *name);

/* The text that follows the match. */
const char *report_rest(const GMatchInfo *match);

/* A copy of the text before the first `end`, or of all of it. */
char *report_until(const char *text, const char *end);

/* The title for a panic's message. It leaves out what follows a colon, which is often a value. */
char *report_panic_title(const char *message);

/* Whether the process died of SIGABRT. */
bool report_has_aborted(const Failure *failure);

/* Appends an outer frame, which takes ownership of the strings. */
Frame *report_add_frame(Failure *failure, char *function, char *file, int64_t line);

/* Appends a frame for this match and for each later one. The numbers say which groups hold the
 * frame's parts. `match` may be NULL. */
void report_add_frames(Failure *failure, GMatchInfo *match, int function, int file, int line);
