/* The pseudo-terminal of a replay. It types the recorded answers, as the user did.
 *
 * The filter stops each read, write and poll, so it is known exactly what the program has shown and
 * when it waits. A read that would block gets its answer at once. A program that only polls gets it
 * when the prompt has appeared, or else after CONSOLE_PATIENCE_MS. Once the answers have run out, a
 * known prompt ends the replay, and any other gets Ctrl-D. */
#pragma once

#include "model/dialogue.h"
#include "monitor/calls/request.h"
#include "run/replay/transcript.h"

enum {
    CONSOLE_PATIENCE_MS = 300
};

typedef struct Console Console;

/* Whether the case had a terminal. */
bool console_is_needed(const Case *test_case);

/* Takes `typed`, the content of Case.typed. NULL with errno set. */
Console *console_new(const Case *test_case, GBytes *typed, DialogueOrder order,
                     Transcript *transcript);
void console_free(Console *console);

/* The program's end of the terminal, and ours. STDERR_FILENO has a terminal of its own, or what a
 * shell writes with `>&2` could not be told from stdout. Any other `stream` means the main one. */
int console_terminal(const Console *console, int stream);
int console_master(const Console *console, int stream);

/* Call this before a read, a write or a poll is allowed to continue. */
void console_note_call(Console *console, const Request *request);

/* Call this when a master is readable, and a few times a second. */
void console_update(Console *console);

typedef enum {
    CONSOLE_GOES_ON,
    CONSOLE_BACK_AT_PROMPT,
    CONSOLE_ASKS_FOR_MORE, /* even after Ctrl-D */
} ConsoleState;

ConsoleState console_state(const Console *console);

const Dialogue *console_dialogue(const Console *console);
