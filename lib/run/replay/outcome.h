/* Makes a ReplayOutcome, and notes in it what the program is denied, reads and writes. */
#pragma once

#include "run/replay/scratch.h"
#include "run/replay/transcript.h"

ReplayOutcome *outcome_new(const ReplayRequest *request);
/* For an outcome that is not focused, and has no Observation. The copy's `code_used` points into
 * `code`, which has to have the same paths as the table of the original's request. */
ReplayOutcome *outcome_copy(const ReplayOutcome *outcome, GHashTable *code);

/* Sets ReplayOutcome.refused to `text` followed by `subject`, which may be NULL, and logs it. */
void outcome_note_refusal(ReplayOutcome *outcome, const char *text, const char *subject);

/* The rest fill in the outcome's Observation, and do nothing if it has none. */
void observation_note_path(const Scratch *scratch, const char *path, Need need);
/* Call this for an input that the program opens, once that is in the scratch root. */
void observation_note_opening(const Scratch *scratch, const char *path);

/* Call this once the sandbox is gone. */
void observation_conclude(const Scratch *scratch, const Transcript *transcript, const char *errors);
