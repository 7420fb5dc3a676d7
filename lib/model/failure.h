/* How a run failed: its kind, its stack, and the signature that says which runs failed alike. */
#pragma once

#include "model/trace.h"
#include "util/record.h"

/* In order of precedence. */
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
    bool own;     /* of the project's code */
} Frame;
DECLARE_RECORD(Frame, frame)

typedef struct {
    FailureKind kind;
    int64_t status; /* as from wait */
    /* What stays the same between runs that fail alike: a sanitizer's finding, an assertion's
     * expression, an exception's type, or a plain exit's last line of stderr. May be NULL. */
    char *title;
    char *detail;      /* what may vary: a message, an address */
    GPtrArray *frames; /* innermost first */
    bool overflow;     /* the stack ran out */
    char *errors;      /* the end of stderr */
    char *output;      /* the end of stdout */
    char *expected;    /* of KIND_OUTPUT: the SHA-256 of what stdout was to be */
    bool from_output;  /* a test framework told of it on stdout, which only a replay reads */
} Failure;
DECLARE_RECORD(Failure, failure)

/* NULL if the process passed. `errors` is the end of its stderr, as text. The process's own
 * reports count even if it exits 0; those of its children never count. */
Failure *failure_classify(const Trace *trace, Process *process, int status, const char *errors);

/* Fills in a plain exit without a message from what a test framework printed on stdout. */
void failure_read_output(Failure *failure, const char *output);

/* output.c: NULL if `actual` is `expected`, which came from the file `name`. `actual` may be cut
 * off anywhere behind the end of `expected`. */
Failure *failure_compare_output(const char *name, GBytes *expected, GBytes *actual);

bool failure_is_crash(const Failure *failure);
bool failure_ran_out_of_stack(const Failure *failure);

/* Whether this may be a Rust panic, of which a test harness shows no more than the status. */
bool failure_may_be_panic(const Failure *failure);

/* Whether a crash or a hang has become a plain exit. */
bool failure_may_be_handled(const Failure *before, const Failure *now);

/* Whether an interpreter refused the source, which is no more a fault than any compile error. */
bool failure_is_compile_error(const Failure *failure);

/* Marks the project's own frames. `files` has the revision's paths as its keys, and nothing in
 * `toolchains` is the project's. */
void failure_locate(Failure *failure, const char *root, GHashTable *files,
                    const GPtrArray *toolchains);

/* The innermost of the project's own frames, or NULL. */
const Frame *failure_site(const Failure *failure);

/* The name of a fault. It holds no line number, address or path. `program` names a plain exit,
 * and `arguments` are masked in its message. */
char *failure_signature(const Failure *failure, const char *program, const GPtrArray *arguments);

/* Whether a replay failed as the foreground run did, of which less is known. */
bool failure_repeats(const Failure *foreground, const Failure *replay, const GPtrArray *arguments);

/* One line, such as "SIGSEGV in parse_row (table.c:41)". Not yet made printable. */
char *failure_summary(const Failure *failure, const char *program);

/* If not, failure_locate does not look at its `files`. */
bool failure_has_partial_path(const Failure *failure);
