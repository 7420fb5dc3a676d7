/* The records of mining, as they are stored and passed to the sandbox. */
#include "share/mine/mine_parts.h"

const char *const mine_outcome_names[] = {"mined",
                                          "known",
                                          "merge",
                                          "no-parent",
                                          "no-tests",
                                          "no-code",
                                          "passes-before",
                                          "feature",
                                          "flaky",
                                          "not-verified",
                                          "still-fails",
                                          "unreproduced",
                                          "missing-dependency",
                                          "build-failed",
                                          "missing-objects",
                                          "timeout",
                                          "error",
                                          NULL};

DEFINE_RECORD(MineResult, mine_result, FIELD(MineResult, commit, NAME),
              FIELD(MineResult, subject, TEXT),
              FIELD_OF(MineResult, outcome, CHOICE, mine_outcome_names),
              FIELD(MineResult, detail, TEXT), FIELD(MineResult, faults, NUMBERS),
              FIELD(MineResult, duration, NUMBER));

DEFINE_RECORD(WorkOrder, work_order, FIELD(WorkOrder, build, TEXT), FIELD(WorkOrder, test, NAME),
              FIELD(WorkOrder, buggy, NAME), FIELD(WorkOrder, fixed, NAME),
              FIELD(WorkOrder, new_names, TEXTS), FIELD(WorkOrder, is_compiled, FLAG),
              FIELD(WorkOrder, time_limit, NUMBER));
DEFINE_RECORD(WorkAnswer, work_answer, FIELD_OF(WorkAnswer, outcome, CHOICE, mine_outcome_names),
              FIELD(WorkAnswer, detail, TEXT), FIELD(WorkAnswer, bundles, NUMBER));
