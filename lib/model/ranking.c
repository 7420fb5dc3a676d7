#include "model/ranking.h"

const char *const ranking_method_names[] = {"coverage", "stack", NULL};

DEFINE_RECORD(Suspect, suspect, FIELD(Suspect, file, NAME), FIELD(Suspect, line, NUMBER),
              FIELD(Suspect, score, NUMBER), FIELD(Suspect, failing, NUMBER),
              FIELD(Suspect, passing, NUMBER), FIELD(Suspect, frame, NUMBER),
              FIELD(Suspect, changed, FLAG));

DEFINE_RECORD(Ranking, ranking, FIELD_OF(Ranking, method, CHOICE, ranking_method_names),
              FIELD(Ranking, revision, NAME), FIELD(Ranking, failing, NUMBER),
              FIELD(Ranking, passing, NUMBER),
              FIELD_OF(Ranking, suspects, RECORDS, &suspect_schema));
