/* The last part of the fix check. A tree on which the case passes may still have the fault: the
 * input may no longer reach the code, or the error may be swallowed. This decides that from further
 * runs. docs/evidence.md states the rules for users.
 *
 * The runs are called samples:
 *     a variant        the case with its input cut, or with one value changed
 *     a neighbour      a variant that succeeds on the buggy tree
 *     a sibling        a variant that fails there as the case does
 *     a passing run    another command of the same program, which the developer has run
 *     a test program   another one of the project, or a test runner's command. The tests of the
 *                      case's own suite count too
 *
 *     g_autoptr(Evidence) evidence = evidence_new(&setup);
 *     g_autoptr(Judgement) judgement = evidence_judge(evidence, runner, tree, error);
 *
 * An Evidence keeps what the samples do on the buggy tree, so judging a second tree is quicker. It
 * builds with the runners that it is given, and leaves them with any tree built. It makes no query.
 * Once `error` is set, nothing more is run, and the results mean nothing. */
#pragma once

#include "faults/fix_check.h"

/* It owns nothing, and all of it must outlive the Evidence. */
typedef struct {
    const FixCheck *check;
    const CheckedCase *checked; /* it fails on the buggy tree, and passes on each that is judged */
    Tree *buggy;
    Runner *buggy_runner; /* may be the one that builds the other trees */
    int64_t duration;     /* of the case when it passes */

    /* The rest may be NULL. */
    const GPtrArray *passing_runs;    /* Case */
    const GPtrArray *test_programs;   /* Case */
    const GPtrArray *edited_programs; /* the paths of those whose test code the edit has changed */
    const Case *suite;                /* runs all the tests of which the case has some */
    const TestNames *buggy_tests;     /* the suite's results on the buggy tree, if they are known */
} EvidenceSetup;

typedef struct Evidence Evidence;

Evidence *evidence_new(const EvidenceSetup *setup);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

typedef enum {
    JUDGED_FIX,
    JUDGED_NO_FIX,
    JUDGED_SUPPRESSED, /* the error still happens, and a handler drops the rest of the work */
    JUDGED_UNKNOWN,    /* there is evidence that cannot be run */
} JudgementKind;

typedef struct {
    JudgementKind kind;
    char *text;               /* for a fix, what the evidence was; otherwise why it is none */
    GPtrArray *test_programs; /* of a fix: the paths of those that pass on both trees */
} Judgement;

void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

/* `fixed_tests` has the suite's results on the developer's fix, or is NULL. A test that does not
 * fail there is not held against the tree, since the developer may have changed that test. */
Judgement *evidence_judge(Evidence *evidence, Runner *runner, Tree *tree,
                          const TestNames *fixed_tests, GError **error);

/* undone_edits.c: whether the edit looks like one that evidence_judge may refuse, as it adds a
 * catch-all, say. That is a reason to wait for the judgement, and no more. It runs nothing. */
bool evidence_doubts_edit(History *history, Tree *before, Tree *now, const Case *test_case,
                          GError **error);

/* related_hunks.c: `marks` has a flag for each hunk. This also marks those that belong with a
 * marked one, such as the import that it needs. Returns whether there was any. It runs nothing. */
bool evidence_add_related_hunks(History *history, Tree *before, Tree *now, GPtrArray *hunks,
                                bool *marks, GError **error);

/* comparison.c */

/* After evidence_judge of a candidate: returns how that falls short of the developer's fix, or
 * NULL. It has to answer as the buggy tree and the fix do wherever they agree, and to cure each
 * sibling that the fix cures. The fix is built only if the candidate gives cause. */
char *evidence_compare_with_fix(Evidence *evidence, Runner *runner, Tree *fix, GError **error);

/* Makes the whole edit what evidence_compare_part compares with. */
void evidence_set_whole(Evidence *evidence, Runner *runner, Tree *whole, GError **error);

typedef enum {
    COMPARE_ALL,
    COMPARE_KNOWN, /* only what has differed for an earlier part */
} Comparing;

/* Returns how a part of that edit differs from the whole, or NULL. It has to pass each test that
 * the whole passes, and may have no compiler warning that neither tree has. */
char *evidence_compare_part(Evidence *evidence, Runner *runner, Tree *part, Comparing comparing,
                            GError **error);
