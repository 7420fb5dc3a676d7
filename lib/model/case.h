/* A case: one failing run, with all that it takes to run it again. docs/formats.md has the JSON.
 *
 * In a spool entry, each `content` names a file of that entry. In the store it is the SHA-256 of
 * a blob. */
#pragma once

#include "model/ambient.h"
#include "model/failure.h"
#include "model/mask/mask.h"
#include "model/network.h"
#include "util/record.h"

/* A case gets the lowest version that has all it needs, so that an older afid can read most. */
#define CASE_VERSION_OF_PROCESS 1
#define CASE_VERSION 2 /* of a case that is judged by its tests, or has a sparse input */

/* The present version of the rules that give a failure its kind, title, frames and signature. See
 * lang/signature.h before changing those. */
#define CASE_NAMING 2

/* A program that one command built, ran and deleted is known by a path in a folder of this name. */
#define TEMPORARY_FOLDER ".temporary"

/* Case.last_input, if that was stdin, the terminal or a socket. */
#define CASE_STDIN "-"
#define CASE_TYPED "typed"
#define CASE_NETWORK "network input"
/* One of Case.stand_ins. */
#define CASE_PROGRAM "its program"

typedef enum {
    INPUT_ABSENT,
    INPUT_FILE,
    INPUT_FOLDER,
    INPUT_SYMLINK,
    INPUT_SPECIAL, /* a FIFO, socket or device, which is not replayed */
} InputType;

/* How far the run went with a path. Each includes those before it. */
typedef enum {
    USE_NEARBY, /* only listed, named in an argument, on the way to a file, or overwritten unread */
    USE_PROBED,
    USE_CHANGED, /* appended to, renamed or removed */
    USE_READ,    /* read or listed, or the run tried to */
} InputUse;

typedef struct {
    char *path; /* without symlinks */
    InputType type;
    InputUse use;
    int64_t mode;
    int64_t size;
    int64_t mtime;
    char *content;      /* of a file; NULL if only its size is kept */
    GArray *holes;      /* of a sparse file, as in util/holes.h; `size` and `content` lack them */
    char *target;       /* of a symlink */
    bool listed;        /* of a folder: it held nothing but `entries` */
    GPtrArray *entries; /* names, in the order that the run got them */
    bool added;         /* taken from the live tree when a replay asked for it */
    bool secret;        /* by its own name, or by that of a symlink which led to it */
} Input;
DECLARE_RECORD(Input, input)

typedef enum {
    CODE_BINARY,   /* an executable or a shared library */
    CODE_BYTECODE, /* a class, a jar, or a script that a compiler has made */
    CODE_SCRIPT,   /* is its own source */
} CodeKind;

extern const char *const code_kind_names[];

typedef struct {
    char *path;
    CodeKind kind;
    int64_t mode;
    char *content;
    char *version;    /* stamp_version of the file that ran */
    int64_t modified; /* its mtime */
    int64_t artifact; /* in the store: which recorded output it is */
    char *place;      /* in the store: where builds make it, if that is not `path` */
    bool was_input;   /* it is code only by `afid accept`, so no edit of it is a fix without that */
} Code;
DECLARE_RECORD(Code, code)

/* The code as an input that was read, without its size and time. */
Input *code_as_input(const Code *code);

/* Deleting a script makes a new build, which has the script without content or mode. */
static inline bool code_is_deleted(const Code *code) {
    return code->kind == CODE_SCRIPT && !code->content && code->mode == 0;
}

typedef enum {
    STDIN_EMPTY,
    STDIN_CLOSED,
    STDIN_FILE,
    STDIN_PIPE,
    STDIN_TERMINAL,
} StdinKind;

extern const char *const stdin_kind_names[];

/* What is known about whether a program is a test. */
typedef enum {
    ROLE_TAKES_INPUT,   /* it has arguments or stdin, as the product does */
    ROLE_TAKES_NOTHING, /* it has at most options */
    ROLE_TEST,          /* by its name, its sources, or the test runner that started it */
} ProgramRole;

/* One answer in a dialogue on the terminal: a line, or the keys of one read outside line mode. */
typedef struct {
    char *prompt; /* the end of what was shown since the last turn, as text */
    int64_t size; /* its share of Case.typed; 0 for a password, and for Ctrl-D */
    bool raw;
    bool hidden; /* a password */
} Turn;
DECLARE_RECORD(Turn, turn)

typedef struct {
    int64_t version;
    char *program; /* the path to execute */
    char *name; /* of a command such as make, which is not itself the project's code; else NULL */
    GPtrArray *argv;
    GPtrArray *variables;
    GPtrArray *withheld;     /* names of variables that looked secret */
    GPtrArray *fingerprints; /* of the values that are masked in it (mask.h) */
    char *cwd;
    int64_t umask;
    GArray *limits; /* soft and hard for each resource, by Linux's numbers; -1: none */
    StdinKind stdin_kind;
    char *stdin_content;
    int64_t stdin_size;
    char *stdin_path;  /* of a file, as far as that is known */
    int64_t terminals; /* bit n: descriptor n was a terminal */
    int64_t rows;
    int64_t columns;
    GPtrArray *dialogue; /* of Turn */
    int64_t time_to_end; /* nanoseconds from the last answer to the end */
    char *typed;         /* a content: the answers, one after the other */
    char *expected;      /* a content: what stdout is to be */
    char *expected_name;
    Ambient *ambient;         /* NULL: a replay gets the real time, randomness and identity */
    Network *network;         /* NULL if it used no network */
    GPtrArray *inputs;        /* a folder comes before what is in it */
    GPtrArray *code;          /* the main program first */
    GPtrArray *toolchains;    /* folders outside the system that count as environment */
    char *script_extensions;  /* a word list of those that its interpreters load as code */
    char *config_files;       /* its test runner's TestFramework.config_files, which are scripts */
    char *last_input;         /* the one read last: a path, CASE_STDIN or the like, or NULL */
    bool last_input_consumed; /* the confirming replay took bytes from it, beyond opening it */
    bool by_test_runner;
    ProgramRole role;
    char *fail_pattern; /* the settings tests.fail-pattern and tests.pass-pattern, or NULL */
    char *pass_pattern;
    char *seed; /* by which its test runner has shuffled the tests, or NULL */
    /* It exited 0, or nothing above it failed. So it is a fault only if a test fails in its replay.
     */
    bool needs_failed_test;
    char *printed; /* until the first replay: all that it printed, if that tells of a failure */
    /* If set, a replay gets a result for each test from this framework. The case is then judged by
     * the tests that its failure names, whatever the others do. */
    char *framework;
    bool runs_only_its_tests; /* they fail without the others too, so a replay leaves those out */
    bool follows_build;       /* the command built first, and its inputs are as that left them */
    bool tentative;           /* a replay decides whether it is a fault */
    int64_t duration;         /* nanoseconds: of the failing run, or of a longer replay */
    Failure *failure;         /* as seen in the foreground */
    int64_t naming;           /* the CASE_NAMING of that failure; 0 in the first release */
    GPtrArray *gaps;          /* what could not be recorded, in words */
    GPtrArray *stand_ins;     /* where a credential was replaced: "its stdin" and the like */
    char *refusal;            /* why it cannot be replayed at all */
} Case;
DECLARE_RECORD(Case, case)

/* Refuses a newer version, and a case that lacks what every case has. */
bool case_check(const Case *test_case, GError **error);

/* Whether a replay may have another name for the very failure that the case has recorded. */
static inline bool case_has_old_name(const Case *test_case) {
    return test_case->naming < CASE_NAMING;
}

static inline bool case_is_of_tests(const Case *test_case) {
    return test_case->failure->tests->len > 0;
}

/* Whether it is a run of a test or of a suite. What that prints and writes is only a log. */
static inline bool case_is_test_run(const Case *test_case) {
    bool is_binary = ((const Code *)test_case->code->pdata[0])->kind == CODE_BINARY;
    bool takes_nothing = test_case->argv->len <= (is_binary ? 1 : 2) && test_case->stdin_size == 0;
    return test_case->framework ||
           (test_case->role == ROLE_TEST && (test_case->by_test_runner || takes_nothing));
}

/* The same, or a test runner has started it, as CTest starts the product with some arguments. */
static inline bool case_is_among_tests(const Case *test_case) {
    return case_is_test_run(test_case) || test_case->by_test_runner;
}

/* Whether it is a run under valgrind that exited 0, and is replayed only to see the report. */
static inline bool case_awaits_report(const Case *test_case) {
    const Failure *failure = test_case->failure;
    return test_case->tentative && failure->kind == KIND_SANITIZER && failure->status == 0 &&
           !failure->title;
}

/* Whether it has only printed words of failure, which may not be the results of tests. */
static inline bool case_may_be_no_test(const Case *test_case) {
    return test_case->needs_failed_test && test_case->tentative;
}

/* Its name, or else the path of the main program's code. */
const char *case_program(const Case *test_case);

/* Whether one of its arguments has the same last part as the path. */
static inline bool case_names_file(const Case *test_case, const char *path) {
    FOR_EACH (const char, argument, test_case->argv)
        if (strcmp(path_name(argument), path_name(path)) == 0)
            return true;
    return false;
}

/* Returns the first of `paths`, which are relative to `root`, that is a Code.was_input, or NULL. */
const char *case_former_input(const Case *test_case, const char *root, const GPtrArray *paths);

/* A hash that is equal for two runs of one command on the same data, whatever the code and the
 * ambient values. The case's contents must already be hashes. */
char *case_key(const Case *test_case);

/* A hash that is equal for two runs of one command line in one folder. */
char *case_command_key(const Case *test_case);

/* Whether `later` has the variables and stdin of `earlier`, and read no file that `earlier` did not
 * read with the same bytes. Unlike case_key, it ignores what folders held. */
bool case_repeats_inputs(const Case *later, const Case *earlier);

/* A member of a case that names a content. */
typedef struct {
    char **slot;
    const char *what; /* a path, or words such as "its stdin" */
    int64_t *size;    /* the field that has its size, or NULL */
    bool is_rigid;    /* other members depend on its length or its layout */
    Input *input;     /* whose content it is, or NULL */
} Content;
typedef void (*ContentVisit)(const Content *content, void *context);

/* Visits each content that is set, except those of the case's code. */
void case_each_content(Case *test_case, ContentVisit visit, void *context);
/* The file that it was copied from, or NULL. */
const char *case_content_origin(const Case *test_case, const Content *content);

/* If a mistake in the settings forbids storing input, refuses a case that read stdin, the terminal
 * or the network: unlike files, a replay cannot get those later. `problem` is
 * Settings.blocking_problem. */
void case_refuse_streams(Case *test_case, const char *problem);

/* Copies `inputs` into the case. Each replaces an input with the same path. */
void case_add_inputs(Case *test_case, const GPtrArray *inputs);

/* Appends a line for each limit that a shell script can set: `prefix`, and then the letter and the
 * value that ulimit takes. */
void case_add_limit_lines(GString *script, const Case *test_case, const char *prefix);

/* The bytes of all answers in its dialogue. */
int64_t case_typed_size(const Case *test_case);

/* The bytes of its inputs, stdin, answers and network input. */
int64_t case_size(const Case *test_case);

/* case_mask.c: replaces secret values in all texts, except the paths of code. `failure` may be
 * NULL. */
void case_mask(Case *test_case, Mask *mask);
void case_mask_failure(Failure *failure, Mask *mask);

/* A sentence that names its `stand_ins`, or NULL if there are none. */
char *case_describe_stand_ins(const Case *test_case);
