/* Tells a case's test code from the code under test, so that an edit of the one is never taken for
 * a fix of the other. docs/verdicts.md states the rules for users.
 *
 * test_sources.c and test_helpers.c find the test code, and test_code.c compares and mixes trees by
 * it. */
#pragma once

#include "faults/judge/trial.h"
#include "lang/test_parts.h"

typedef struct {
    History *history;
    GHashTable *whole;   /* the set of the sources that are test code throughout */
    GHashTable *partial; /* the set of those that may have tests among their code (test_parts.h) */
} TestCode;

TestCode *test_code_new(History *history);
void test_code_free(TestCode *tests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestCode, test_code_free)

/* Looks among the sources of the code that ran for two verdicts of the trial's case. They may be
 * the same. */
TestCode *test_sources_find(const Trial *trial, History *history, const Verdict *before,
                            const Verdict *now, GError **error);

/* What test_sources_find has found by paths and by the suite's report. */
typedef struct {
    const Case *test_case;
    const Settings *settings;
    GHashTable *blobs;    /* by the path of each source: its blob, from when it failed if it can */
    GHashTable *reported; /* the set of those in which the report has tests */
    GPtrArray *failed;    /* CaseRow: the case, and all others of its suite */
    TestCode *tests;
    GError **error;
} TestSources;

/* test_helpers.c: adds the tests' helpers, and removes modules that are only named like tests. */
void test_helpers_sort_out(const TestSources *found);

/* Returns the project's file that defines the test of a located failure, or NULL. */
const char *test_code_defining_file(const Failure *failure);

TestEdit test_code_compare(const TestCode *tests, Tree *before, Tree *now, const char *path,
                           GError **error);

/* Returns the first path whose test code differs between the trees, or NULL. It belongs to
 * `tests`. */
const char *test_code_first_edit(const TestCode *tests, Tree *before, Tree *now, GError **error);

/* Returns a copy of the tree `code` that has the test code of `donor`. Adds blobs to the history.
 */
Tree *test_code_mix(const TestCode *tests, Tree *code, Tree *donor, GError **error);
