/* Scores a file of SWE-bench predictions against a folder of bundles. Each patch is judged by
 * bundle_try, as `afid try` judges it. docs/scoring.md states the rules for users.
 *
 *     predictions_read, instances_find, score_predictions
 *
 * Call foreign_bundle_may_run first. What is wrong with only one prediction or bundle is added to
 * `problems` as a sentence, and the rest is scored. */
#pragma once

#include "util/budget.h"
#include "util/record.h"

enum {
    SCORE_MAX_FILE = 1 << 30, /* bytes of predictions */
    SCORE_MAX_JOBS = 256,
};

typedef struct {
    char *place;   /* such as "preds.jsonl:3" */
    GBytes *patch; /* NULL if it is null, empty or blank */
} Prediction;

/* The predictions of one model. */
typedef struct {
    char *model;
    GHashTable *by_id; /* Prediction */
} Predictions;

/* predictions.c: `name` is that of the file, for messages. `model` chooses among several models,
 * and may be NULL. Fails if there is no prediction, or no such choice. */
Predictions *predictions_read(GBytes *content, const char *name, const char *model,
                              GPtrArray *problems, GError **error);
void predictions_free(Predictions *predictions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictions, predictions_free)

/* A bundle, as a member of a data set. */
typedef struct {
    char *id;
    char *uid;
    char *file;
} Instance;

/* instances.c: returns a table of the Instance of each bundle in and below the folder, by its ID.
 * Fails if there is none. `home_path` is AFID_HOME. */
GHashTable *instances_find(const char *folder, const char *home_path, Effort effort,
                           GPtrArray *problems, GError **error);

typedef enum {
    SCORE_RESOLVED,
    SCORE_UNRESOLVED,
    SCORE_EMPTY_PATCH,
    SCORE_ERROR,
} ScoreResult;

/* "resolved" and so on, as the report's fields have them. */
extern const char *const score_result_names[];

typedef struct {
    const Instance *instance;
    GBytes *patch; /* as in its Prediction, to which it belongs */
    ScoreResult result;
    char *reason; /* may be NULL */
    bool is_kept; /* it is the result of an earlier run */
} Score;

typedef struct {
    const char *home_path;
    const char *folder; /* gets a folder of logs for each model */
    Effort effort;      /* its time limit is for each instance */
    int jobs;
    void (*show)(const Score *score); /* is called in the caller's thread, as each one is known */
} ScoreOptions;

/* score.c: returns the report, which it also saves as *report_file. Fails if it is cancelled, or
 * cannot write the logs. The next call then goes on from the results that were saved. */
json_t *score_predictions(const Predictions *predictions, GHashTable *instances,
                          const ScoreOptions *options, GPtrArray *problems, char **report_file,
                          GError **error);
