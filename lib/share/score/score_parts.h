/* The steps of score_predictions. */
#pragma once

#include "share/score/score.h"

#define SCORE_REPORT_FILE "report.json" /* of a model, and of each of its instances */

/* score_instance.c: sets the score's result, from `folder` if that has one for the same patch and
 * bundle. Otherwise it judges the patch, and writes the instance's logs there. */
bool score_instance(Score *score, const char *folder, const ScoreOptions *options, GError **error);

/* score_report.c */

/* Returns the report of SWE-bench's harness. `scores` is a table of Score, by instance ID. */
json_t *score_report(const Predictions *predictions, GHashTable *instances, GHashTable *scores,
                     const GPtrArray *problems);
bool score_save_json(const char *path, const json_t *value, GError **error);
