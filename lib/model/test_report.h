/* What one run of a test suite has told of each of its tests.
 *
 * A framework's reader (lang/framework.h) adds a result when it sees a test start, and sets the
 * status when it sees the test end. So if the suite dies, the test that was running has no result,
 * and those that never started are not in the report. */
#pragma once

#include "model/failure.h"
#include "model/mask/mask.h"

enum {
    TEST_REPORT_MAX_TESTS = 1000000,
    TEST_REPORT_MAX_BYTES = 256 << 20, /* of the output or the files that it is read from */
    TEST_REPORT_MAX_NAME = 2000,       /* bytes; a longer name is cut */
};

/* The name of the result that stands for all that the program does outside its tests. */
#define TEST_REPORT_OUTSIDE "(outside the tests)"

typedef enum {
    TEST_NO_RESULT,
    TEST_PASSED,
    TEST_FAILED,
    TEST_SKIPPED, /* also one that is marked as expected to fail */
} TestStatus;

typedef struct {
    char *name; /* unique in the report, and the same in each run */
    char *file; /* the source that defines the test, as the framework spells it; may be NULL */
    TestStatus status;
    /* It stands for code that runs around tests, such as the import of a test module or the set-up
     * of a class. It can fail like a test, but is not counted as one. */
    bool is_setup;
    /* Its name is a number, or is shared. So it goes to another test if an earlier one is removed.
     */
    bool is_known_by_position;
    Failure *failure; /* if it has failed */
    /* That is an exception or a signal which the framework has caught, and reports without a stack.
     * The replay then runs the test again, with TestOutput.caught. */
    bool was_caught;
} TestResult;

typedef struct {
    const char *framework; /* the name of the one that it was read by */
    GPtrArray *results;    /* TestResult, in the order of their start */
    /* The suite loaded all its tests and ran to its end. Only then does a test that the report
     * lacks count as removed. */
    bool is_complete;
    /* If not 0, the names of tests that another test starts are its name, this, and their own. */
    char subtest_separator;
    bool has_blamed; /* test_report_blame was called */
    char *problem;   /* why the results cannot be read. There are none then */
    Tally *tally;    /* may be NULL */
    /* A test that the report lacks may have passed, which the tallies and `program` decide. */
    bool omits_passes;
    /* The bytes of the suite's main code, or NULL. Without omits_passes, they are given if the
     * suite may end after a failure and not say so. */
    GBytes *program;

    GHashTable *by_name;
    GHashTable *repeats; /* by name: how often test_report_add was given it */
} TestReport;

TestReport *test_report_new(void);
TestReport *test_report_ref(TestReport *report);
void test_report_unref(TestReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestReport, test_report_unref)

/* Adds a test that has no result yet. A name that is taken gets " (2)" and so on appended. */
TestResult *test_report_add(TestReport *report, const char *name);
TestResult *test_report_find(const TestReport *report, const char *name);

/* Marks the test as failed, and returns its failure for the caller to fill in. That starts as a
 * failed check of which nothing is known. If the test has failed already, the first failure stands,
 * and this returns NULL. */
Failure *test_result_fail(TestResult *result);

/* Gives the failure of the process to the test that it has ended in. A reader need not call this if
 * that is the only test without a result. */
void test_report_blame(TestReport *report, TestResult *result, const Failure *failure);

/* Sets the report's tally from its results, and returns it. */
Tally *test_report_add_tally(TestReport *report, int64_t ran);

/* Sets the report's `problem`, unless it has one, and returns false. */
bool test_report_refuse(TestReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Replaces the secret values in the tests' names, which a parameter can put there. */
void test_report_mask_names(TestReport *report, Mask *mask);

/* Whether any result but TEST_REPORT_OUTSIDE is a failure. `report` may be NULL. */
bool test_report_has_failed_test(const TestReport *report);

/* What the report says of the tests that have failed with `own`, taken together:
 *
 *   TEST_FAILED     one of them fails. *failure is then the one that is most like `own`
 *   TEST_NO_RESULT  else, if one did not run to its end, or may not have been reached
 *   TEST_PASSED     else, if one passes; with Failure.needs_each_test, if all do
 *   TEST_SKIPPED    else: each that does not pass was skipped, or is no longer in the suite */
TestStatus test_report_sum_up(const TestReport *report, const Failure *own,
                              const Failure **failure);

/* The names of the tests by their status, as the store keeps them for each build. */
typedef struct {
    GPtrArray *passed;
    GPtrArray *failed;
    GPtrArray *skipped;
    GPtrArray *files; /* those that define the tests, as the framework spells them; sorted */
} TestNames;
DECLARE_RECORD(TestNames, test_names)

TestNames *test_report_names(const TestReport *report);
