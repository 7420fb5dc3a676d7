/* Fills in a Conduct (replay.h). Each does nothing if the outcome has none. */
#pragma once

#include "run/replay/scratch.h"
#include "run/replay/transcript.h"

Conduct *conduct_new(void);
void conduct_free(Conduct *conduct);

void conduct_note_path(const Scratch *scratch, const char *path, Need need);
/* Once the file is there. */
void conduct_note_opening(const Scratch *scratch, const char *path);

/* Once the sandbox is gone. */
void conduct_conclude(const Scratch *scratch, const Transcript *transcript, const char *errors);
