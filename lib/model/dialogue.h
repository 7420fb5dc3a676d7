/* Chooses which recorded answer to give a program that waits for one.
 *
 * The code has changed since the answers were typed: prompts are reworded, added, dropped or moved,
 * and debugging lines come between them. So answers go in their recorded order, unless what the
 * program has just shown is clearly the prompt of another one. */
#pragma once

#include "model/case.h"

enum {
    DIALOGUE_END = -1 /* in place of a turn: all answers have been given */
};

typedef struct Dialogue Dialogue;

typedef enum {
    ORDER_BY_PROMPT,
    ORDER_AS_RECORDED,
} DialogueOrder;

/* `turns` must outlive it. */
Dialogue *dialogue_new(const GPtrArray *turns, DialogueOrder order);
void dialogue_free(Dialogue *dialogue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dialogue, dialogue_free)

/* Tells the dialogue that the program has written these bytes to the terminal. */
void dialogue_hear(Dialogue *dialogue, const char *bytes, size_t size);

/* The index of the turn that is due, or DIALOGUE_END. */
int dialogue_choose(const Dialogue *dialogue);

/* Whether that turn's prompt has been shown since the last answer; for DIALOGUE_END, any turn's. */
bool dialogue_is_prompted(const Dialogue *dialogue, int turn);

/* Tells the dialogue that the program has read that turn's answer. */
void dialogue_take(Dialogue *dialogue, int turn);

/* Whether an answer was taken out of its recorded order, which a new wording may have caused. */
bool dialogue_was_reordered(const Dialogue *dialogue);

/* Whether the program has read the answer that the failing run read last. It does not count if that
 * answer was given at another prompt and the program went on asking, since the question that it was
 * meant for may have come later. */
bool dialogue_is_complete(const Dialogue *dialogue);
