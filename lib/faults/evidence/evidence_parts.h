/* What the files of this folder share. Each declaration names its file. */
#pragma once

#include "faults/evidence/evidence.h"
#include "lang/source_edits.h"
#include "store/history/hunks.h"

/* How one run has ended. */
typedef struct {
    bool is_known;    /* it ran to its end or hung as the case does, and got all its files */
    bool has_fault;   /* its failure has the fault's signature */
    bool stops_short; /* as in verdict_stops_short */
    Failure *failure; /* NULL if it has succeeded */
    int caught_signal;
    GBytes *output;
    char *errors;
    char *file_names; /* of the files that it wrote, as one text */
    char *file_sums;  /* the same for their contents */
    TestNames *tests; /* of a test runner's command that reports them; else NULL */
} Behaviour;

typedef enum {
    SAMPLE_CASE,
    SAMPLE_CUT,
    SAMPLE_VALUE,
    SAMPLE_LONGER_COMMAND, /* has one more argument */
    SAMPLE_PASSING_RUN,
    SAMPLE_TEST_PROGRAM,
} SampleKind;

/* A word or a number in one of the case's arguments or contents. */
typedef struct {
    guint argument;      /* its index, or 0 */
    const char *content; /* else the content's hash */
    size_t start;
    char *text;
    bool is_number;
} Value;

typedef struct {
    SampleKind kind;
    const Value *value; /* the one that a SAMPLE_VALUE has changed */
    Case *test_case;
    char *name; /* as in "with 7 for 0" */
    Behaviour *buggy;
    Behaviour *fixed; /* on the tree that was judged last, or on the whole edit */
    bool is_empty;    /* it is a cut that leaves nothing */
    bool varies;      /* on the whole edit, its output differs from run to run */
    bool has_differed;
} Sample;

struct Evidence {
    EvidenceSetup setup;
    const Case *test_case;
    History *history;
    GHashTable *contents; /* of the variants, as in RunOptions */
    GPtrArray *values;
    GPtrArray *samples; /* the case comes first */
    /* If the input has several lines: the sample without the one that fails, and a failing one in
     * which another line follows that. Each may be NULL. */
    const Sample *without_bad_line;
    const Sample *before_good_line;
    int64_t deadline; /* for making samples */

    TestNames *buggy_tests;
    TestNames *fixed_tests; /* on the same tree as each Sample.fixed */
    bool tests_have_differed;
    GHashTable *known_warnings;
};

/* A tree that is being judged. */
typedef struct {
    History *history;
    Tree *buggy;
    Tree *tree;
    GPtrArray *hunks; /* from the buggy tree */
    GError **error;
    Evidence *evidence; /* these two are NULL if the edit is only read */
    Runner *runner;
} Edit;

static inline Sample *evidence_own_sample(const Evidence *evidence) {
    return evidence->samples->pdata[0];
}

/* Whether the case's program is a test, whose output and arguments are its own business. */
static inline bool evidence_is_of_test(const Evidence *evidence) {
    return evidence->setup.checked->is_test || case_is_test_run(evidence->test_case);
}

/* behaviour.c */

void behaviour_free(Behaviour *behaviour);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Behaviour, behaviour_free)

/* Builds the tree unless the runner has it. Returns false if it does not build. */
bool evidence_build(Runner *runner, Tree *tree, GError **error);
/* These two return NULL if the run, which may be NULL, has no results of tests that can be trusted.
 */
const TestReport *run_test_report(const RunResult *run);
TestNames *run_test_names(const RunResult *run);
/* A test in which the suite has ended counts as failed. run_test_names has added those. */
void test_names_add_unfinished(TestNames *names, const TestReport *report);
/* Builds the tree and runs the case on it. It never returns NULL. */
Behaviour *behaviour_on(const Evidence *evidence, Runner *runner, Tree *tree, const Case *test_case,
                        GError **error);

static inline bool behaviour_succeeds(const Behaviour *behaviour) {
    return behaviour && behaviour->is_known && !behaviour->failure;
}
/* Whether both have the same exit status, or the same crash. */
bool behaviours_end_alike(const Behaviour *a, const Behaviour *b);
/* The same, and they print and write the same. */
bool behaviours_are_equal(const Behaviour *a, const Behaviour *b);
/* Whether a run after the edit still has the very failure that a run before it had. */
bool behaviour_still_fails(const Edit *edit, const Behaviour *before, const Behaviour *now);
/* Such as "exits 2: unknown option" or `prints "7"`. */
char *behaviour_describe(const Behaviour *behaviour);

/* samples.c */

/* Makes the samples and runs them on the buggy tree, unless that has been done. */
void samples_make(Evidence *evidence, GError **error);
void sample_free(Sample *sample);
/* Sets each Sample.fixed. */
void samples_run_on(const Evidence *evidence, Runner *runner, Tree *tree, GError **error);
static inline bool sample_is_variant(const Sample *sample) {
    return sample->kind == SAMPLE_CUT || sample->kind == SAMPLE_VALUE ||
           sample->kind == SAMPLE_LONGER_COMMAND;
}
bool sample_is_sibling(const Evidence *evidence, const Sample *sample);

/* variants.c */

/* Returns the hashes of the contents that are varied, the one that was read last first. */
GPtrArray *variants_contents(const Evidence *evidence);
/* Returns NULL if it is too large to be varied. */
GBytes *variants_read(const Evidence *evidence, const char *content, GError **error);
/* Returns each Value of the case. */
GPtrArray *variants_find_values(const Evidence *evidence, GError **error);
/* Finds a Value with which that text starts, and widens it to the text, which it borrows. */
bool variants_find_text(const Evidence *evidence, const char *text, Value *found, GError **error);
/* Returns the case as it is, but with nothing expected of its output. */
Case *variant_unchanged(const Evidence *evidence);
Case *variant_with_content(const Evidence *evidence, const char *content, GBytes *bytes);
Case *variant_with_value(const Evidence *evidence, const Value *value, const char *text,
                         GError **error);

/* Each of the following returns why the edit is no fix, or NULL. They need each Sample.fixed. */

/* renaming.c */
char *check_renaming(const Edit *edit);

/* similar_inputs.c */
char *check_ignored_value(const Edit *edit);
char *check_special_case(const Edit *edit);
char *check_early_error(const Edit *edit);

/* test_constants.c */
char *check_test_constants(const Edit *edit);

/* assertions.c */
char *check_assertions(const Edit *edit);

/* reach.c */
char *check_dropped_code(const Edit *edit);
/* Whether a run shows that the case no longer comes to the line at which it failed. */
bool case_avoids_failure_site(const Edit *edit);

/* removed_checks.c */
char *check_switches(const Edit *edit);

/* handlers.c: this one returns why the edit only suppresses the error. */
char *check_handlers(const Edit *edit);

/* undone_edits.c */
char *check_new_exits(const Edit *edit);
/* Returns NULL if the edit has added nothing of that kind. `path` gets the first file that has. */
Tree *rewritten_tree(const Edit *edit, RewriteKind kind, const char **path);
/* Whether the case has its failure on the tree, which may be NULL. */
bool fails_as_before(const Edit *edit, Tree *tree);

/* suite.c */

/* Returns NULL if there is no suite, or the run has no results. */
TestNames *suite_results_on(const Evidence *evidence, Runner *runner, Tree *tree, GError **error);
/* Returns a new set of the names. */
GHashTable *suite_name_set(const GPtrArray *names);
char *check_tests(const Edit *edit, const TestNames *fixed_tests);
/* The tests and test programs that pass on both trees. */
guint suite_count_passing(const Evidence *evidence);

/* edit_text.c: what the edit looks like. That only tells which runs to make. */

/* The place of the case's failure on the buggy tree, or NULL if it has no line in a source. */
const Frame *evidence_failure_site(const Evidence *evidence);
/* Returns NULL if the tree lacks the file. */
GBytes *edit_source(const Edit *edit, Tree *tree, const char *path);
SourceLines hunk_old_lines(const Hunk *hunk);
SourceLines hunk_new_lines(const Hunk *hunk);
/* The hunk that has changed or removed that line of the buggy tree, or NULL. */
const Hunk *edit_hunk_at(const Edit *edit, const char *path, int64_t line);
/* Returns a hunk's code on one side, without comments. */
char *edit_old_code(const Edit *edit, const Hunk *hunk);
char *edit_new_code(const Edit *edit, const Hunk *hunk);
/* Returns the words in the strings of those lines. */
GPtrArray *edit_quoted_words(const Edit *edit, Tree *tree, const char *path, SourceLines lines);
/* Returns a copy of the tree in which one file has those bytes. */
Tree *edit_tree_with(const Edit *edit, Tree *tree, const char *path, GBytes *bytes);
/* Returns a file in which the edit has put a `return` or an exit before other statements, or NULL.
 */
char *edit_find_dead_code(const Edit *edit);
