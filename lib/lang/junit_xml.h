/* Reads reports in JUnit XML, which has no standard. This follows what the JUnit console launcher,
 * Maven Surefire, pytest, jest-junit, GoogleTest and CTest write.
 *
 * A test is named CLASSNAME.NAME, or by one of the two if that has the other in it. A report has an
 * entry for a class or module only while that fails as a whole. So each group with a test that ran
 * gets a passed result of its own (TestResult.is_setup), by which such a failure is seen as fixed.
 */
#pragma once

#include "lang/report.h"
#include "lang/test_results.h"

/* For read_results: reads the XML files whose path matches `paths`, or all if that is NULL. Those
 * that are no JUnit reports are ignored.
 *
 * Sets is_complete unless the reports or the end of the process speak against it. The caller clears
 * it if the run may have stopped at a failure. */
bool junit_xml_read(const TestOutput *output, Pattern *paths, TestReport *report);

/* A <failure> or <error>. Any string may be NULL. */
typedef struct {
    bool is_error;
    char *type;
    char *message;
    char *text; /* its content; or else what the test printed */
    char *file; /* where the test is defined */
    int64_t line;
} JunitProblem;

/* A <testcase>. */
typedef struct {
    char *class_name;
    char *name;
    TestStatus status;
    JunitProblem problem; /* the first */
} JunitEntry;

/* Returns the new result, or NULL if the report has been refused. */
TestResult *junit_entry_add(const JunitEntry *entry, TestReport *report);

/* junit_problem.c: fills in a failure from test_result_fail. */
void junit_problem_read(const JunitProblem *problem, Failure *failure);
