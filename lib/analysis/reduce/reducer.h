/* Searches among the variants of a case. A Reducer holds the best variant so far, and takes another
 * in its place if that fails in the same way on the buggy code and passes on the fixed code. It
 * runs several variants at once, and none twice. docs/searches.md describes the search.
 *
 *     g_auto(Reducer) reducer = {0};
 *     reducer_use_stored_code, or set the first members yourself
 *     reducer_start
 *     any of the searches below, such as reducer_shrink within reducer_search_and_confirm
 *     read reducer.best
 *
 * A search that is cut short leaves its reason in `error`, and `best` is still valid. */
#pragma once

#include "analysis/reduce/variant.h"
#include "faults/prove/rebuild_plan.h"
#include "util/search/search.h"

enum {
    REDUCER_SIDES = 3
};

/* How a variant ends on the buggy code. */
typedef enum {
    VARIANT_FAILS_ALIKE,
    VARIANT_PASSES, /* or exits with an error status, if the case is a crash or a hang */
    VARIANT_OTHER,
} VariantOutcome;

typedef struct {
    /* The caller sets these. The reducer takes over the references to the runners. */
    Runner *runners[REDUCER_SIDES]; /* with the buggy code, and then with any that has the fix */
    const Budget *budget;
    FixCheck check; /* if it has no signature, the one that the case shows at the start is taken */
    bool is_test;   /* as in a CheckedCase */
    /* The program's message, or the output that is expected, may change along with the input. */
    bool is_lenient;
    int64_t max_replays; /* 0 stands for no limit */
    /* Is called for each run on the buggy code. May be NULL. */
    void (*observe)(const ReplayOutcome *outcome, VariantOutcome kind, void *context);
    void *context;

    /* The caller may read these. */
    Variant *best; /* its `failure` is that of its replay */
    int64_t replays;
    GHashTable *touched; /* as in an Observation, by the first runs on all sides */
    GHashTable *live;    /* the set of files that the case does not hold, and may still read */
    int fixed_status;    /* with which the best variant exits on the fixed code */
    GError *error;

    GHashTable *replies; /* by a variant's hash: what came of it */
    GBytes *output;      /* of the first run on the buggy code */
    char *own_signature; /* of that run's failure */
    int64_t time_bound;  /* for variants on the buggy code */
    bool is_handled;     /* the first run on the fixed code ended with an error status */
    bool is_careful;     /* a variant has held by luck, so each is now confirmed */
    const char *step;    /* for the line of progress */
} Reducer;

/* stored_code.c: sets the reducer's first four members, for one of the plan's cases and the code
 * that afid has kept of the plan's builds. Returns the case's verdict on the buggy build. */
Verdict *reducer_use_stored_code(Reducer *reducer, const RebuildPlan *plan, const CaseRow *row,
                                 GError **error);
/* Fails if the fault is flaky or unreproduced, since no variant would then tell anything. */
bool fault_is_steady(const Fault *fault, GError **error);

/* Takes `variant`, and makes sure that it fails and passes as it should. */
bool reducer_start(Reducer *reducer, Variant *variant, GError **error);
void reducer_clear(Reducer *reducer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reducer, reducer_clear)

/* Takes `variant`. Returns whether it is now the best. */
bool reducer_try(Reducer *reducer, Variant *variant);
/* The same for a copy of the best with an edit. */
bool reducer_edit(Reducer *reducer, void (*edit)(const Variant *variant));
/* Runs a case on the buggy code only to call `observe`. */
void reducer_observe_case(Reducer *reducer, const Case *test_case);

/* Parts of a case, such as its lines or its variables, of which each can be given up. */
typedef struct {
    const char *name; /* of the step, for the line of progress */
    guint count;
    bool has_pairs; /* these two are as in a Thinning; 0 stands for the usual patience */
    guint patience;
    /* Gives up the items whose flags are clear, in a copy of what was the best at the start. */
    void (*apply)(const Variant *variant, const bool *kept, const void *context);
    const void *context;
} Items;

/* Gives up as many items as it can, and returns whether there were any. If `kept` is not NULL, only
 * the items whose flags are set are tried, and the flags of those that go are cleared. */
bool reducer_thin(Reducer *reducer, const Items *items, bool *kept);

/* A variant may fail or pass by luck, as one does that overruns a buffer by little. So this
 * confirms the result of the search by more runs. If that fails, it searches again and confirms
 * each step. Fails if not even the variant that it began with can be confirmed. */
bool reducer_search_and_confirm(Reducer *reducer, void (*search)(Reducer *reducer, void *context),
                                void *context, GError **error);

/* shrink.c: the first drops the files and variables that are not needed. The second does that and
 * then minimizes all else; it ignores its `context`. */
void reducer_drop_unused(Reducer *reducer);
void reducer_shrink(Reducer *reducer, void *context);

/* untouched.c: these drop from a case what its runs have had no use for. `touched` is as in an
 * Observation. With `from_listings`, untouched names also go from the listings of folders. */
void case_drop_folder_times(Case *test_case);
void case_drop_unread_contents(Case *test_case, GHashTable *touched);
void case_drop_untouched(Case *test_case, GHashTable *touched, bool from_listings);

/* A stretch of the user's original bytes that the failure depends on. */
typedef struct {
    char *input; /* the name of its slot */
    int64_t offset;
    int64_t size;
    char *text; /* printable */
} Remnant;
DECLARE_RECORD(Remnant, remnant)

/* neutral.c: puts neutral bytes wherever it can, and returns a Remnant for each other place. Two
 * things do not count as the user's bytes: the `names`, and whatever differs from `original`, which
 * is the best variant from before reducer_rename. */
GPtrArray *reducer_neutralize(Reducer *reducer, const Variant *original, const GPtrArray *names);
/* Returns the first replacement that is tried for a byte. */
char neutral_byte(char byte);

/* names.c: gives the inputs and the working directory neutral names. Returns the names that tell
 * nothing: the new ones, and those on the way to the project's root and to the code. Any other name
 * that has to stay is added to `revealing`. */
GPtrArray *reducer_rename(Reducer *reducer, const char *root, GPtrArray *revealing);
/* Returns the next offset from `start` on at which `name` stands as a whole name, or -1. */
gssize name_find(const char *data, gsize size, gsize start, const char *name);
/* Whether it is a letter, a digit, or a byte beyond ASCII. */
bool byte_is_in_word(char byte);
