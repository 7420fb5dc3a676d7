/* Fills in an Observation (replay.h). Each does nothing if the outcome has none. */
#pragma once

#include "run/replay/scratch.h"
#include "run/replay/transcript.h"

Observation *observation_new(void);
void observation_free(Observation *observation);

void observation_note_path(const Scratch *scratch, const char *path, Need need);
/* Once the file is there. */
void observation_note_opening(const Scratch *scratch, const char *path);

/* Once the sandbox is gone. */
void observation_conclude(const Scratch *scratch, const Transcript *transcript, const char *errors);
