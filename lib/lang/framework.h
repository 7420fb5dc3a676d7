/* What afid knows about one test framework or test runner. docs/architecture.md tells how to add
 * one.
 *
 * Every member is optional. Those described in the plural are word lists (base/str.h). */
#pragma once

#include "lang/intent.h"
#include "lang/report.h"
#include "lang/test_results.h"
#include "model/trace.h"

/* A failed child of what may be a test runner. */
typedef struct RunnerChild RunnerChild;
struct RunnerChild {
    const Process *process;
    /* Returns the text of the last file that the parent wrote under a name with this prefix, or
     * NULL. The caller frees it. */
    char *(*read_log)(const RunnerChild *child, const char *prefix);
    const void *context; /* for read_log */
};

/* A test runner that compiles the project inside its own process, so that there is no compiler call
 * for a recipe to repeat. The runner is then the case, and the sources are its scripts: saving one
 * counts as a build, and each replay compiles them anew. The case gets the real time and process
 * ids, since the runner and the runtimes that it forks watch each other by those. */
typedef struct {
    const char *command; /* as users type it */
    bool (*is_runner)(const Process *process);
    const char *source_extensions;
    const char *output_mark;    /* follows the path of a folder that it builds into */
    const char *generated_mark; /* is in the paths of the sources that it generates */
    /* Whether a file that it wrote shows a failed test. If none does, its build has failed. */
    bool (*tells_of_failed_test)(const char *path);
} CompilingRunner;

typedef struct {
    const char *name; /* of one that has read_results. Cases store it, so it must never change */
    const KnownNames *names; /* only `commands`, if the shell hook is to wrap the runner */

    /* Which commands are test runs. A program is known by its script's name, if it has one. */
    const char *runners;      /* programs that always run tests */
    const char *task_runners; /* programs that do so if an argument is any framework's task name */
    const char *task_names;
    /* Whether the process is this runner, and reports for all that it starts. It is then the case,
     * and none of its children is. */
    bool (*is_whole_suite)(const Process *process);
    /* That process reads each script of the project that has changed since its last run. A replay
     * has no cache, and so needs all those whose status it looked up. */
    bool reads_all_scripts;
    /* For a runner that is a script, and has the tests in its own process: what it prints at its
     * end if tests have failed. It is then a case, besides the programs that crashed below it. */
    Pattern *failure_summary;
    Pattern *printed_seed; /* its first group is the Case.seed, in what the runner prints */
    /* The paths of its cached files that are named by a hash of all that they were made from. A
     * replay may use the developer's, whatever code it runs. */
    Pattern *content_caches;

    /* How a replay gets each test's result (test_results.h). ask_for_results returns false, having
     * changed nothing, unless the command is a run of this framework. Without that member,
     * read_results is tried on any failing run, so such a row goes at the end of the table. It
     * returns false if the run has reported nothing in this form. */
    bool (*ask_for_results)(TestCommand *command);
    bool (*read_results)(const TestOutput *output, TestReport *report);
    const char *report_extensions; /* of files with results that a run writes without being asked */
    bool has_unique_names;         /* a test's name has its file or package in it */
    /* Which frames are not the code under test, besides those in TestResult.file. */
    Pattern *test_files;
    Pattern *test_functions;

    const CompilingRunner *compiling_runner;

    /* Whether the child's parent is this runner, and counts the child's failure as one. */
    Intent (*intent_of_runner)(const RunnerChild *child);

    /* What is test code (faults/judge/test_code.h), besides the test_files. */
    const char *config_files;   /* fnmatch patterns of the names of files that its runners read */
    const char *shared_configs; /* names of such files that configure the code under test too */
    /* Returns the version `code` of one of those, with the test settings of the version `tests` in
     * place of its own, or with none if that is NULL. Returns NULL if either is malformed. */
    GBytes *(*mix_config)(GBytes *code, GBytes *tests);
    const char *test_extensions; /* of the sources to which the next four apply (test_parts.h) */
    /* The start of a test or of a group of them. It is matched without comments and strings. */
    Pattern *test_definition;
    const char *test_end;     /* the word that closes one, in a language without braces */
    const char *example_mark; /* a string that holds this is a test */
    bool has_marked_tests;    /* test_definition matches nothing else, in any source */
} TestFramework;

#define ROW(name) extern const TestFramework name##_framework;
#include "lang/frameworks/table.h"
#undef ROW

/* The table, which ends with NULL. */
extern const TestFramework *const frameworks[];

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define FOR_EACH_FRAMEWORK(framework)                                                              \
    for (const TestFramework *const *framework##_row = frameworks, *framework;                     \
         (framework = *framework##_row); framework##_row++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The framework whose is_whole_suite says so, or NULL. */
const TestFramework *framework_of_whole_suite(const Process *process);

/* Whether the text has any framework's failure_summary. */
bool framework_has_failure_summary(const char *printed);

/* Returns what any framework's printed_seed finds in the text, or NULL. */
char *framework_find_seed(const char *printed);

/* Whether the path matches any framework's content_caches. */
bool framework_is_content_cache(const char *path);

/* Whether the process is a test runner, or a build tool that was told to run the tests. */
bool framework_is_test_run(const Process *process);

/* Whether the word is among any framework's task_names. */
bool framework_is_task_name(const char *word);

/* Whether that run only starts what is built already, so that it can be replayed on other code. */
bool framework_builds_nothing(const Process *process);

/* Asks each framework's intent_of_runner until one knows. */
Intent framework_intent(const RunnerChild *child);

/* Whether the path is one of the test_files of the framework with that name. If that has none, or
 * `name` is NULL, those of any framework count. */
bool framework_is_test_file(const char *name, const char *path);

/* Returns the config_files of the framework that the process runs, or NULL. */
const char *framework_config_files(const Process *process);
/* Whether the path is among the case's config_files. With a NULL case, any framework's count. */
bool framework_is_config(const Case *test_case, const char *path);
/* Whether a file of the project at that path would be one of the case's scripts. */
bool framework_case_loads(const Case *test_case, const char *path);

/* runner_log.c, for an intent_of_runner: adds one entry of a runner's log to `intent`, which starts
 * as INTENT_UNKNOWN. The entry counts only if `words` are the child's command. If two tests share
 * that command, one failure is enough. */
Intent runner_log_add(Intent intent, const Process *child, char *const *words, bool has_failed);
