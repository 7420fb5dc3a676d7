/* Gets each test's result out of a replay.
 *
 * The developer's command is never altered. Its replay is: a framework's ask_for_results changes
 * the arguments or variables so that the suite reports in a form that afid can read, and its
 * read_results reads that afterwards. A form that any program may print, such as TAP, is read
 * without being asked for. */
#pragma once

#include "lang/report.h"
#include "model/case.h"
#include "model/caught_failure.h"
#include "model/test_report.h"

/* The command of a replay that is about to start. */
typedef struct {
    const Case *test_case; /* as it was recorded */
    GBytes *program;       /* the bytes of its main code, as it is about to run; may be NULL */
    const GPtrArray *only; /* the names of the tests to run, or NULL for all. More may be run */

    /* ask_for_results may change these. */
    GPtrArray *argv; /* owns its strings */
    GStrv variables;
    GHashTable *files; /* by name: a text to put into SANDBOX_TEST_FOLDER */
    /* For TestResult.was_caught: the file in that folder which gets the results as they come, if
     * they do not go to stdout. */
    const char *results_file;
} TestCommand;

/* What that replay has left. */
typedef struct {
    const Case *test_case;
    GBytes *program;    /* as in TestCommand */
    const char *output; /* all of stdout, as text (text_from_output) */
    const char *errors; /* all of stderr */
    /* How the process failed, or NULL. If one test is left without a result, it gets this. */
    const Failure *failure;
    bool has_exited; /* by itself, in whatever way; else afid stopped it */
    /* By path: the GBytes of the files in SANDBOX_TEST_FOLDER, and of those that it wrote elsewhere
     * with one of any framework's report_extensions. */
    GHashTable *files;
    const GPtrArray *caught; /* CaughtFailure; there are some only in a run that is made for them */
} TestOutput;

/* Has the command report its tests, and returns the name of the framework that was asked, or NULL.
 * A case that names its framework is offered to that one alone. */
const char *test_results_ask(TestCommand *command);

/* Whether a file that a run has written may hold results. */
bool test_results_may_be_in(const char *path);

/* `asked` is from test_results_ask. Returns NULL if the run has reported no test. Each failure in
 * the report names its test, and has the test's own frames marked. */
TestReport *test_results_read(const TestOutput *output, const char *asked);

/* For ask_for_results: sets a variable. */
void test_command_set(TestCommand *command, const char *name, const char *value);

/* For ask_for_results: puts `value` before what the variable holds, with `separator` between. */
void test_command_prepend(TestCommand *command, const char *name, const char *value,
                          const char *separator);

/* Whether the path of any code that the case has loaded matches. */
bool test_command_loads(const TestCommand *command, Pattern *paths);

/* For ask_for_results: the index in argv at which the arguments of the case's compiled program
 * start. That is 1, or more below a tool such as valgrind. Returns 0 if argv lacks that program. */
guint test_command_first_argument(const TestCommand *command);
/* For a command such as `sh -c 'cd build && ./t -a'`, whose script ends with the case's program and
 * plain words. Moves those words into argv, as "$@" of the script, and returns the index of the
 * first. Returns 0, having changed nothing, for any other command. */
guint test_command_take_from_shell(const TestCommand *command);
