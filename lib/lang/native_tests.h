/* What the test frameworks for C and C++ share. Their suites are programs of the project, which
 * name no framework in their commands, and which catch exceptions and signals themselves. */
#pragma once

#include "base/sandbox_paths.h"
#include "lang/framework.h"

/* For TestFramework.test_files. */
#define NATIVE_TEST_FILES                                                                          \
    PATTERN("est", "(?:\\A|/)(?:test_[^/]*|(?:[^/]*[_.-])?(?:unit)?tests?|[^/]+Tests?)"            \
                   "\\.(?:c|cc|cpp|cxx)\\z")

/* For TestFramework.test_functions: main, and the functions whose qualified name has a match of
 * `regex`. Parameters and template arguments do not count, since they may name a test's types. */
#define NATIVE_TEST_FUNCTIONS(regex)                                                               \
    PATTERN("", "\\Amain\\z|\\A(?:[^<(]|\\(anonymous namespace\\)|(<(?:[^<>]++|(?1))*+>))*?"       \
                "(?:" regex ")")

/* Whether the command runs a binary that has either text in it. One is a symbol that a program
 * takes from the framework's shared library, and the other a string that survives static linking
 * and stripping. */
bool native_test_program_has(const TestCommand *command, const char *symbol, const char *string);

/* Whether the output has the end of a process that no signal has killed. */
bool native_test_has_exited(const TestOutput *output);

/* Adds the place of a failed check as a frame of the test. `file` may be NULL. */
void native_test_add_place(Failure *failure, const char *file, int64_t line);

/* Sets TestResult.file if the test has passed. The frames of a failure are not to be judged by it,
 * since one source may hold both the tests and the code under test. */
void native_test_set_file(TestResult *result, const char *file);

/* Where the results tell of a failure: their lines from the start of its test to its report. */
typedef struct {
    int64_t first;
    int64_t last;
} LineRange;

/* Makes the failure of `result` a signal that the framework has caught, or with signal 0 a C++
 * exception. It gets its stack if TestOutput.caught has one within those lines. */
void native_test_set_caught(TestResult *result, const TestOutput *output, int signal,
                            LineRange lines);
