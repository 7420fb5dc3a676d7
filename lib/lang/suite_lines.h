/* Tells what one line of a home-made suite's output means. frameworks/home_made.c puts the lines
 * together. */
#pragma once

#include "model/test_report.h"

typedef enum {
    LINE_OTHER,
    LINE_RESULT,  /* `status` and `name`, and for a failure perhaps a place and a message */
    LINE_CHECK,   /* a failed check with a place, which does not say what test it is in */
    LINE_VERDICT, /* `status` alone, as in "FAIL" or "All tests passed" */
    LINE_COUNTS,
} LineKind;

/* Each is -1 if it is not given. */
typedef struct {
    int64_t total;
    int64_t passed;
    int64_t failed;
    int64_t skipped;
    bool names_tests; /* it says that it counts tests or assertions */
} SuiteCounts;

#define SUITE_NO_COUNTS ((SuiteCounts){-1, -1, -1, -1, false})

typedef struct {
    LineKind kind;
    TestStatus status;
    char *name;
    char *message;
    char *file;
    int64_t line;
    /* The name has a colon, and what follows that may be a message or a part of the name. */
    bool may_have_message;
    SuiteCounts counts;
} SuiteLine;

void suite_line_clear(SuiteLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SuiteLine, suite_line_clear)

/* Reads a line in any of the forms that afid knows. */
SuiteLine suite_line_read(const char *text);

/* Makes a result of a match of a project's own pattern. Its groups may be called `name`, `file`,
 * `line` and `message`. Without those, the name is the first group, or else the whole line. */
SuiteLine suite_line_from_match(const GMatchInfo *match, TestStatus status);

/* suite_counts.c: returns whether the line is a summary. `counts` starts as SUITE_NO_COUNTS. */
bool suite_counts_read(const char *text, SuiteCounts *counts);

/* Finds the first place in the text, such as "t.c:12" or "at t/a.t line 5". Returns its file, or
 * NULL. */
char *suite_text_place(const char *text, int64_t *line);
