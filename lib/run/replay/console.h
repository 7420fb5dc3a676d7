/* The pseudo-terminal of a replay, and the person at it.
 *
 * The filter stops each read, write and poll, so it is known exactly what the program has shown and
 * when it waits. A read that would block gets its answer at once. A program that only polls gets it
 * when the prompt has appeared, or failing that after a moment. When the answers have run out,
 * a prompt that the dialogue knows ends the replay, and any other gets Ctrl-D. */
#pragma once

#include "model/dialogue.h"
#include "monitor/calls/request.h"
#include "run/replay/transcript.h"

enum {
    CONSOLE_PATIENCE_MS = 300 /* that moment */
};

typedef struct Console Console;

/* Whether the case had a terminal. */
bool console_is_needed(const Case *test_case);

/* Takes `typed`, the content of Case.typed. NULL with errno set. */
Console *console_new(const Case *test_case, GBytes *typed, DialogueOrder order,
                     Transcript *transcript);
void console_free(Console *console);

/* The program's end, and ours. stderr has a terminal to itself, or a shell's `>&2` could not be
 * told from stdout. Any other `stream` names the main one. */
int console_terminal(const Console *console, int stream);
int console_master(const Console *console, int stream);

/* Before a read, a write or a poll goes on. */
void console_note_call(Console *console, const Request *request);

/* To be called when the master is readable, and a few times a second. */
void console_attend(Console *console);

typedef enum {
    CONSOLE_GOES_ON,
    CONSOLE_BACK_AT_PROMPT,
    CONSOLE_ASKS_FOR_MORE, /* even after Ctrl-D */
} ConsoleState;

ConsoleState console_state(const Console *console);

const Dialogue *console_dialogue(const Console *console);
