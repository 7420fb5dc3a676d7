/* Fills in the outcome's Observation (replay.h). The functions that take a Scratch do nothing if
 * the outcome has none. */
#pragma once

#include "run/replay/scratch.h"
#include "run/replay/transcript.h"

Observation *observation_new(void);
void observation_free(Observation *observation);

void observation_note_path(const Scratch *scratch, const char *path, Need need);
/* Call this for an input that the program opens, once that is in the scratch root. */
void observation_note_opening(const Scratch *scratch, const char *path);

/* Call this once the sandbox is gone. */
void observation_conclude(const Scratch *scratch, const Transcript *transcript, const char *errors);
