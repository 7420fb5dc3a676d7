/* How a run failed: its kind, its message and its stack. lang/classify.h makes a Failure of a run,
 * and lang/signature.h tells which failures are one fault. */
#pragma once

#include "model/tally.h"
#include "model/trace.h"
#include "util/record.h"

/* If a run shows signs of several kinds, the first of these counts. */
typedef enum {
    KIND_SANITIZER,
    KIND_ASSERTION,
    KIND_EXCEPTION,
    KIND_HANG,
    KIND_SIGNAL,
    KIND_EXIT,
    KIND_OUTPUT,
} FailureKind;

extern const char *const failure_kind_names[];

typedef struct {
    char *function; /* any of these may be unknown */
    char *file;     /* relative to the project's root, once the frame is known as its own */
    int64_t line;
    char *module; /* the executable or library */
    /* In stripped code: the offset of its instruction in its function's body, and the size of that,
     * as in "12/40". It stays the same when other functions are edited. */
    char *position;
    bool own;     /* of the project's code */
    bool in_test; /* of a test or its fixtures, as opposed to the code under test */
} Frame;
DECLARE_RECORD(Frame, frame)

typedef struct {
    FailureKind kind;
    int64_t status; /* as from wait */
    /* What stays the same between runs that fail alike: a sanitizer's finding, an assertion's
     * expression, an exception's type, or a plain exit's message. May be NULL. */
    char *title;
    char *detail;      /* what may vary: a message, an address */
    char *cause;       /* of a panic: the words of its message that are code (lang/panic_cause.h) */
    GPtrArray *frames; /* innermost first */
    bool overflow;     /* the stack ran out */
    /* It is a C++ exception that wraps another. Only a replay finds that cause, which then gives
     * the title and the frames (lang/languages/cxx.h). */
    bool wraps_cause;
    char *errors;     /* the end of stderr */
    char *output;     /* the end of stdout */
    char *expected;   /* of KIND_OUTPUT: the SHA-256 of what stdout was to be */
    GPtrArray *tests; /* the names of the tests that fail so; none if it is that of a process */
    char *statement;  /* of the test, if it is needed to tell failures apart (lang/test_site.h) */
    bool has_unique_names; /* no other program of the project has tests of those names */
    bool needs_each_test;  /* in a bundle: it is no pass if one of `tests` is skipped or removed */
    Tally *tally; /* of the run of its suite, if later runs have to be compared with that */
} Failure;
DECLARE_RECORD(Failure, failure)

/* What a title of KIND_OUTPUT says in place of the name of a file that has none. */
#define FAILURE_UNNAMED_FILE "what was expected"

/* wrong_output.c: returns NULL if `actual` equals `expected`, which came from the file `name`.
 * `actual` may have been cut off anywhere after the length of `expected`. */
Failure *failure_compare_output(const char *name, GBytes *expected, GBytes *actual);

/* Whether it is a check in a test, as opposed to an assertion in the code under test. */
bool failure_is_failed_check(const Failure *failure);

/* Whether it is anything but that, a plain exit, a hang or wrong output. */
bool failure_is_crash(const Failure *failure);

/* Whether the process was printing a sanitizer's report when the reader of its pipe went away. */
bool failure_is_cut_report(const Failure *failure);

/* Whether the crash or hang of a process has become a plain exit. */
bool failure_may_be_handled(const Failure *before, const Failure *now);

/* From 0 to 3: how many of the kind, the title and the innermost function agree, in that order. */
int failure_likeness(const Failure *a, const Failure *b);

/* The innermost of the project's own frames, or NULL. */
const Frame *failure_site(const Failure *failure);

/* Whether a frame has a relative path, which only the revision's list of files can resolve. */
bool failure_has_partial_path(const Failure *failure);
