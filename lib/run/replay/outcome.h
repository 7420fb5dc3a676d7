/* Makes a ReplayOutcome, and notes in it what the program was denied while it runs. */
#pragma once

#include "run/replay/replay.h"

ReplayOutcome *outcome_new(const ReplayRequest *request);

/* Sets ReplayOutcome.refused to `text` followed by `subject`, which may be NULL, and logs it. */
void outcome_note_refusal(ReplayOutcome *outcome, const char *text, const char *subject);
