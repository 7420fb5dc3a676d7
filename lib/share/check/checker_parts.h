/* The steps that verifying a bundle and trying a candidate have in common. */
#pragma once

#include "share/check/checker.h"

/* checker.c: returns a runner with the checker's recipes, which starts from the kept build. */
Runner *checker_new_runner(const BundleChecker *checker);
/* Returns the folder in which that recipe's build of the buggy side is, or would be, kept. */
char *checker_stage_path(const BundleChecker *checker, guint recipe);
/* Returns a case as the fix check takes it. `local` is from checker_local_case. */
CheckedCase checker_checked_case(const BundleChecker *checker, const Case *local);
/* As checker_run, on any runner. */
CheckResult *checker_run_on(const BundleChecker *checker, const Runner *runner,
                            const Case *test_case, RunGoal goal, GError **error);

/* toolchains.c: sets the checker's toolchain links, and has its recipes use them. */
void toolchains_find(BundleChecker *checker, ToolchainAccess allowed);
/* Whether a file or toolchain that the bundle names is on this machine. */
bool toolchains_have(const BundleChecker *checker, const char *path);

/* responses.c: returns NULL if the result is a pass that has one of the case's responses, or else
 * how it differs. */
char *response_difference(const CheckResult *result, const BundleCase *bundle_case,
                          const Bundle *bundle);

/* evidence.c: returns why a tree that passes the cases is no fix, or NULL. `fix` is the
 * developer's, which it must then measure up to, or is NULL. */
char *checker_judge_tree(const BundleChecker *checker, Runner *runner, Tree *tree, Tree *fix,
                         GError **error);

/* test_edits.c: returns the tree with the test code of the buggy side. Edits of tests that
 * `allowed` has too are kept, unless that is NULL. */
Tree *checker_restore_tests(const BundleChecker *checker, Tree *tree, Tree *allowed,
                            GError **error);

/* report.c */
void report_conclude(Report *report, ReportResult result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Takes `name` and `outcome`. */
void report_add(Report *report, char *name, const Case *test_case, char *outcome, bool is_right);
/* Returns "case 1", "guard 2" or the like, for an index into suite_all_cases. */
char *report_name(const Suite *suite, guint index);

/* Changes the result to REPORT_MISSING_ENVIRONMENT if this machine lacks a part of the bundle's
 * environment. With `must_name`, that is done only if the report's reason or the `evidence`, which
 * may be NULL, names the missing file. */
void report_blame_environment(Report *report, const BundleChecker *checker, const char *evidence,
                              bool must_name);

/* proof.c: builds the buggy side, on which the first case has to fail as it did. */
bool checker_prove_failure(BundleChecker *checker, Report *report, GError **error);

/* build_cache.c: FsckCache.has_damage, for a folder in HOME_BUILT. */
bool build_cache_is_damaged(int home, const char *home_path, const char *path);
