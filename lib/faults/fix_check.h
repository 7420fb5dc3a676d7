/* The fix check: the rules by which runs show that a tree has a fault, or has its fix. The daemon,
 * verify, isolate, blame, minimize, locate, export and try all judge their runs here.
 * docs/verdicts.md and docs/proofs.md state the rules for users.
 *
 * Each function builds on the one before it:
 *
 *     fix_check_verdict  what one RunResult shows. It runs nothing
 *     fix_check_case     runs one case on code that is built, and judges it
 *     fix_check_tree     builds a tree, and runs all the cases
 *     fix_check_sides    whether the fixed tree passes and the buggy tree fails
 *
 * None of them uses the store. The rules that need the history of builds, such as "that edit was a
 * revert", are in judge/credit.c, and those that rebuild other trees are in prove/. */
#pragma once

#include "run/runner.h"

/* The fault that is looked for, and how its cases are run. It owns nothing. */
typedef struct {
    const char *signature;         /* of the fault; if NULL, any outcome counts as its failure */
    const char *root;              /* of the project */
    const GPtrArray *former_roots; /* where the project was before it moved; may be NULL */
    RunOptions options;            /* the check sets their goal and steadiness for each run */
    /* The buggy code can pass with other clock readings or random bytes, so a pass is tried with
     * many more of them. fix_check_tree sets this when it finds that out. */
    bool by_chance;
    /* No evidence will be gathered, so a pass that stops short is inconclusive. */
    bool needs_input_read;
    const GPtrArray *recipes; /* of a bundle, which has the symlinks of its builds; or NULL */
    History *history;         /* has the contents of the trees */
} FixCheck;

typedef struct {
    const Case *test_case;
    int64_t id;            /* is copied into the verdict */
    Steadiness steadiness; /* is updated if a run finds the case to be flaky, or more so */
    /* With either of these, an error status in place of a crash is not a handled error. */
    bool is_test;      /* the program is a test, so that status says that it has failed */
    bool fix_succeeds; /* the developer's fix ends without an error, so any other has to */
    Failure *shared;   /* as in RunOptions; may be NULL */
} CheckedCase;

/* Marks the project's own frames in a failure of the case, by the paths of `tree`. It also finds
 * the failure's `statement` there. */
void fix_check_locate(const FixCheck *check, const Case *test_case, Failure *failure, Tree *tree);

/* Also locates the result's failures. */
Verdict *fix_check_verdict(const FixCheck *check, const CheckedCase *checked,
                           const RunResult *result, Tree *tree);

/* After fix_check_verdict: whether the result has a control that does not show the fault. */
bool fix_check_control_is_void(const FixCheck *check, const CheckedCase *checked,
                               const RunResult *result);

/* Whether the run got all the files that it asked for, and ran only the code that it was given. If
 * not, it does not tell that the fault is absent. */
bool fix_check_was_served(const RunResult *result);

/* Returns how the sandbox itself may have caused the failure, or NULL. */
const char *fix_check_sandbox_effect(const Failure *failure);

/* What came of one case, or of all the cases on one tree. */
typedef struct {
    /* Why the tree does not build, or NULL. A script with a syntax error does not build either. */
    char *build_failure;
    /* The rest are set if a case was run. They are of the first that did not pass, or else of the
     * first of all. */
    Verdict *verdict;
    RunResult *run;
    const ReplayOutcome *outcome; /* that of the run */
    char *summary;                /* of its failure, or NULL */
    bool repeats;     /* it failed as the case did, though maybe in a function of another name */
    int64_t duration; /* of the slowest case */
} CheckResult;

/* Returns a result that says only that the tree does not build. */
CheckResult *check_result_unbuilt(const char *build_failure);
void check_result_free(CheckResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckResult, check_result_free)

/* `result` may be NULL. */
static inline bool check_result_is(const CheckResult *result, Result wanted) {
    return result && result->verdict && result->verdict->result == wanted;
}

/* "passes", "fails", "does not build: ..." and the like. */
char *check_result_describe(const CheckResult *result);
/* The same, but it names the failure: "fails: SIGSEGV in main". */
char *check_result_summary(const CheckResult *result);

/* With RUN_EXPECT_PASS, a case that took clock readings, random bytes or its process id must also
 * pass with others. This and the next fail if afid is at fault, or the budget is spent. */
CheckResult *fix_check_case(const FixCheck *check, CheckedCase *checked, const Runner *runner,
                            RunGoal goal, GError **error);

/* `cases` has at least one CheckedCase. With RUN_EXPECT_FAILURE, only the first is run. */
CheckResult *fix_check_tree(FixCheck *check, const GPtrArray *cases, Runner *runner, Tree *tree,
                            RunGoal goal, GError **error);

typedef struct {
    Runner *runner;
    Tree *tree;
    const char *progress; /* is reported while the side is built */
    CheckResult *result;  /* is set by the check, and freed by the caller */
} CheckedSide;

/* Checks only the buggy side. `fixed_duration` is how long the case takes with the fix, or 0. */
bool fix_check_buggy_side(FixCheck *check, const GPtrArray *cases, CheckedSide *buggy,
                          int64_t fixed_duration, GError **error);

/* The fix holds if the buggy side's result is RESULT_FAIL. That side has no result unless the fixed
 * side passes. */
bool fix_check_sides(FixCheck *check, const GPtrArray *cases, CheckedSide *buggy,
                     CheckedSide *fixed, GError **error);
