/* Holds the best variant of a case so far, and takes another in its place if that fails in the same
 * way on the buggy code and passes on the fixed. Several run at once, and none twice. It blocks.
 * docs/causes.md states the rules for users. */
#pragma once

#include "analysis/reduce/variant.h"
#include "faults/prove/rebuild_plan.h"
#include "util/search/search.h"

/* Code on which variants are run. */
typedef struct {
    Trial *(*open)(const void *source, const Case *run);
    const void *source;
    Tree *tree;
} Stand;

enum {
    REDUCER_STANDS = 3
};

typedef enum {
    FATE_SAME, /* it fails as the case does */
    FATE_PASS, /* or, where the case crashes, ends in any orderly way */
    FATE_OTHER,
} Fate;

typedef struct {
    /* The caller sets these. */
    Stand stands[REDUCER_STANDS]; /* the buggy one, and then any that have the fix */
    const Budget *budget;
    const char *signature; /* NULL: whichever the case has on that code, which may be rebuilt */
    /* The program's message, or the output that is expected, may change along with the input. */
    bool is_lenient;
    int64_t max_replays; /* or 0 */
    /* Is shown each run on the buggy stand. May be NULL. */
    void (*observe)(const ReplayOutcome *outcome, Fate fate, void *context);
    void *context;

    Variant *best; /* its `failure` is that of its replay */
    int64_t replays;
    GHashTable *touched; /* as in an Observation, by the case as it was, on all stands */
    int fixed_status;    /* with which the best exits on the first stand that has the fix */
    GError *error;       /* why it has stopped */

    /* These are its own. */
    GHashTable *answers; /* by a variant's hash: what came of it */
    GHashTable *live;    /* the set of files that the case does not hold, and may still read */
    GBytes *output;      /* of the case */
    char *own_signature;
    int64_t time_bound;
    bool is_handled; /* the case ends with an error on the fix */
    bool is_careful; /* a variant has failed by luck */
    const char *step;
} Reducer;

/* Takes `variant`, and makes sure that it fails and passes as it should. */
bool reducer_start(Reducer *reducer, Variant *variant, GError **error);
void reducer_clear(Reducer *reducer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reducer, reducer_clear)

/* Takes `variant`. Whether it is now the best. */
bool reducer_try(Reducer *reducer, Variant *variant);
/* The same for a copy of the best, with an edit. */
bool reducer_edit(Reducer *reducer, void (*edit)(const Variant *variant));
/* Only shows it to the observer. */
void reducer_show(Reducer *reducer, const Case *run);

/* Some items of a case, of which each can be given up. */
typedef struct {
    const char *name; /* of the step, for the line of progress */
    guint count;
    bool has_pairs; /* these two as in a Thinning; 0 is the usual patience */
    guint patience;
    /* Gives up those whose flags are clear, in a copy of what was the best at the start. */
    void (*apply)(const Variant *variant, const bool *kept, const void *context);
    const void *context;
} Items;

/* `kept` may be NULL; else only those whose flags are set are tried, and their flags cleared.
 * Whether any went. */
bool reducer_thin(Reducer *reducer, const Items *items, bool *kept);

/* A variant may fail by luck, as one does that overruns a buffer by little. So the result of the
 * search is run several times. If it does not fail each time, the search is made again, and from
 * then on only variants that do are taken. False if not even the one that it began with does. */
bool reducer_steadily(Reducer *reducer, void (*search)(Reducer *reducer, void *context),
                      void *context, GError **error);

/* untouched.c: what the case's runs have had no use for. */
void case_drop_folder_times(Case *run);
void case_drop_unread_contents(Case *run, GHashTable *touched);
void case_drop_untouched(Case *run, GHashTable *touched, bool from_listings);

/* shrink.c */
void reducer_drop_unused(Reducer *reducer);           /* files and variables */
void reducer_shrink(Reducer *reducer, void *context); /* those, and then all else */

/* Original bytes in a row, which the failure depends on. */
typedef struct {
    char *input; /* the name of its slot */
    int64_t offset;
    int64_t size;
    char *text; /* printable */
} Remnant;
DECLARE_RECORD(Remnant, remnant)

/* neutral.c: puts neutral bytes wherever it can, and returns the Remnant of each other place. The
 * `names` are no data of the user's, where the case needs them. Nor is what differs from
 * `original`, which is the best as it was before its renaming. */
GPtrArray *reducer_neutralize(Reducer *reducer, const Variant *original, const GPtrArray *names);
/* The first that is tried for a byte. */
char neutral_byte(char byte);

/* names.c: gives the inputs and the directory neutral names. Returns those, and the names on the
 * way to the project's root and the code. Any other that is left is added to `telling`. */
GPtrArray *reducer_rename(Reducer *reducer, const char *root, GPtrArray *telling);
/* The next place from `start` on at which it is a whole name, or -1. */
gssize name_find(const char *data, gsize size, gsize start, const char *name);
/* A letter, a digit, or a byte beyond ASCII. */
bool byte_is_in_word(char byte);

/* pinned.c: stands of the code that afid has kept of a fault's builds. */
typedef struct {
    const RebuildPlan *plan;
    const CaseRow *row;
    Verdict *verdict;
    const Builder *builder; /* if set, what that has built takes the code's place */
} Pin;

typedef struct {
    Pin buggy;
    Pin fixed; /* its verdict is NULL without a fix */
} Pinned;

/* For one of the plan's cases. Sets the reducer's stands, budget and signature. */
bool pinned_set(Pinned *pins, const RebuildPlan *plan, const CaseRow *row, Reducer *reducer,
                GError **error);
void pinned_clear(Pinned *pins);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pinned, pinned_clear)

/* If not, no variant of its cases would tell anything, and the error says why. */
bool fault_is_steady(const Fault *fault, GError **error);

/* recall.c: the case as one that is to pass. */
Case *case_blank(const Case *run);
/* Of Case: recent passing commands of its program that were quick, the newest first. Only their
 * words are known, so they are to get the files that are there now. */
GPtrArray *recall_passes(int home, const Case *run);
enum {
    RECALL_MAX_RUN_S = 3
};
