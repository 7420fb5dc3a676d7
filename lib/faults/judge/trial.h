/* A trial: one stored case on the code that afid has kept of one build, from choosing that code to
 * the verdict. It rebuilds only stripped programs. The daemon makes a trial to confirm a new case,
 * and another for each later build.
 *
 *     trial_new, and optionally trial_find_precedent and trial_add_control
 *     trial_run      uses neither the trial's store nor its history, so it may run in another
 * thread trial_judge    applies the fix check, and then the rules of credit.c
 *
 * Nothing here writes to the store. As with its queries, a result counts only if `error` is unset
 * afterwards. */
#pragma once

#include "faults/fix_check.h"
#include "store/store.h"

/* An open AFID_HOME. */
typedef struct {
    int home;
    const char *home_path;
    Store *store;
} Storage;

/* One of the cases for which a suite is tried. */
typedef struct {
    CaseRow *row;    /* not filled in */
    Runner *control; /* the code on which it last failed, if it has not been fixed since; or NULL */
    /* After it has passed, at most one of these is set. */
    ReplayOutcome *control_outcome; /* of one of the trial's control_results */
    RunResult *result;              /* of runs of its own, which count in place of the trial's */
} SuiteMember;

typedef struct {
    const Storage *storage;
    CaseRow *row;
    Project *project;
    Settings *settings;
    int64_t build; /* 0 stands for the code that failed in the foreground */
    RunContext context;
    Runner *runner;
    Runner *control;    /* from trial_add_control, or NULL */
    GHashTable *code;   /* by path: the Code that the case is given */
    RunOptions options; /* may be changed before trial_run, which updates their steadiness */
    Verdict *precedent; /* if set, the trial needs no run */

    GPtrArray *members;         /* of a suite: SuiteMember; else NULL */
    GPtrArray *control_results; /* of a suite: the RunResult of each control */
    char *tests_problem; /* with build 0: why its tests' results could not be read, or NULL */
    /* Most members of a suite ask the same, and each answer takes calls of git. So answers are
     * kept, by a text that holds all they depend on. */
    GHashTable *credits;   /* of credit.c: a Verdict */
    GHashTable *relations; /* of lineage.c: a bool */

    GHashTable *unstripped; /* by the id of an artifact: its new Artifact.unstripped */

    /* trial_run sets either the first two or the last. A trial with a STORAGE_ERROR must not be
     * judged. */
    RunResult *result;
    ReplayOutcome *outcome; /* that of the result */
    GError *error;
} Trial;

/* Takes `row`, which may be NULL. Returns NULL if the case or its project is gone. */
Trial *trial_new(const Storage *storage, CaseRow *row, int64_t build, GError **error);
/* The same for a case that awaits renaming. It is run as if it were new, but on the code on which
 * it failed before its newest fix, or else last. */
Trial *trial_new_for_renaming(const Storage *storage, CaseRow *row, GError **error);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* precedent.c: lets the case's last verdict stand if its code has the same bytes in this build.
 * With build 0, it looks for a verdict of the suite that the case follows, which has shown all that
 * the case would. */
void trial_find_precedent(Trial *trial, GError **error);

/* If the case failed last time, a pass would be a fix. This has such a pass repeated, and checked
 * against the code that failed, which must fail again. For a suite, it adds the members. */
void trial_add_control(Trial *trial, GError **error);

/* With build 0, it also measures how steadily the case fails. */
void trial_run(Trial *trial);

/* For a trial that confirms or renames: returns NULL if the case failed as it did outside, else why
 * not. */
char *trial_doubt(const Trial *trial);

/* For a trial of build 0 that has a doubt: whether the foreground run was only suspected of a hang
 * or of wrong output, and the replay has cleared it. */
bool trial_shows_no_fault(const Trial *trial);

/* judgement.c. `signature` is the fault's, or NULL for a trial with build 0 that has no doubt. It
 * marks the project's own frames in the outcome, and never returns NULL. */
Verdict *trial_judge(Trial *trial, const char *signature, GError **error);

/* The same in steps, for the members of a suite. The trial must outlive the judge. */
typedef struct Judge Judge;
Judge *judge_new(Trial *trial, GError **error);
void judge_free(Judge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judge, judge_free)
/* `result` is NULL if the trial has none. */
Verdict *judge_case(const Judge *judge, const CaseRow *row, const RunResult *result,
                    const char *signature, GError **error);
/* Returns a verdict of the trial's own case on its build, with that result unless it has none. */
Verdict *judge_blank_verdict(const Judge *judge, Result result);
/* Marks the project's own frames. */
void judge_locate(const Judge *judge, Failure *failure);

/* unstrip.c: if the trial has failed in stripped code, builds that with symbols, and gives it to
 * the runner. Returns whether it has. */
bool unstrip_failed_code(Trial *trial);

/* suite_trial.c, for trial.c */
void suite_trial_add_members(Trial *trial, GError **error);
/* After the suite has run: makes the further runs that the new passes of its members need. */
void suite_trial_check_passes(Trial *trial);
/* Returns the case of the suite's tests that have this failure. It owns nothing. */
Case suite_case_for(const Case *suite, Failure *failure);

/* lineage.c: makes the verdict stale if its build is on another line of the developer's history.
 * `row` is the trial's, or one of its members. */
void lineage_check(const Trial *trial, const CaseRow *row, const Fault *fault, Verdict *verdict,
                   GError **error);

/* stored_code.c */

/* Returns the last build before `before` on which the case failed, or 0. */
int64_t stored_last_failure(Store *store, int64_t case_id, int64_t before, GError **error);
/* The same, but 0 if it was fixed since. */
int64_t stored_unfixed_failure(Store *store, int64_t case_id, int64_t before, GError **error);

/* Returns a runner with the code that the case ran for that verdict. `tree` is as for
 * runner_use_code. */
Runner *stored_runner_of(Store *store, const RunContext *context, const CaseRow *row,
                         const Verdict *verdict, Tree *tree, GError **error);
/* The same for its verdict on that build, or NULL if it has none or the code is not kept. */
Runner *stored_runner(Store *store, const RunContext *context, const CaseRow *row, int64_t build,
                      GError **error);

/* Returns the project's Code as of a build, for runner_use_code. `preferred`, which may be NULL,
 * has the ids of artifacts that replace those at the same places. */
GPtrArray *stored_code(Store *store, int64_t project, int64_t build, const GArray *preferred,
                       GError **error);

/* Whether the case's main program, as it is in the table `code`, is made from a test source. */
bool stored_program_is_test(Store *store, const Settings *settings, const Case *test_case,
                            GHashTable *code, GError **error);

/* provenance.c: what some artifacts were made from. */
typedef struct {
    GHashTable *sources;  /* by path: the git blob that was read, or "" if that is not certain */
    GHashTable *prebuilt; /* by the path of a prebuilt leaf: its hash */
    char *flags;          /* sorted, with spaces between them */
    int64_t newest_build;
} Provenance;

Provenance *provenance_new(Store *store, const GArray *artifacts, GError **error);
void provenance_free(Provenance *provenance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Provenance, provenance_free)

/* Returns a source of which the tree has another version, or NULL. */
const char *provenance_stale_source(const Provenance *provenance, Tree *tree);
/* Adds the paths of the sources that one artifact was made from to a set. */
void stored_sources_add(Store *store, int64_t artifact, GHashTable *set, GError **error);

/* credit.c: lowers the resolution of a pass that is not owed to a fix. `row` is the trial's, or one
 * of its members. */
void credit_pass(const Trial *trial, const CaseRow *row, History *history, Verdict *verdict,
                 GError **error);
