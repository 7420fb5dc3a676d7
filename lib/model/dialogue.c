#include "model/dialogue.h"

#define ALIKE 0.6
#define SAME 0.9
/* A turn is taken out of order only if its prompt fits better by this much. */
#define CLEARLY 0.2

enum {
    SCREEN_SIZE = 1024,
    LINES_COMPARED = 4, /* debugging lines may follow the prompt */
    REACH = 64,         /* how many turns on either side of the next one are considered */
};

typedef enum {
    TURN_WAITS,
    TURN_GUESSED, /* given at a prompt that was not its own, which may yet come */
    TURN_GIVEN,
} TurnState;

struct Dialogue {
    const GPtrArray *turns;
    GPtrArray *prompts;    /* the last line of each */
    GPtrArray *rewordings; /* of each guessed turn: the line that it was given at */
    TurnState *states;
    DialogueOrder order;
    bool was_reordered;
    bool asked_beyond;
    int next;
    GString *screen;
};

/* The last lines with anything on them, last first. */
static GPtrArray *last_lines(const char *text, guint most) {
    GPtrArray *found = strings_new();
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (guint i = g_strv_length(lines); i-- > 0 && found->len < most;)
        if (*g_strstrip(lines[i]))
            g_ptr_array_add(found, g_strdup(lines[i]));
    return found;
}

Dialogue *dialogue_new(const GPtrArray *turns, DialogueOrder order) {
    Dialogue *dialogue = g_new0(Dialogue, 1);
    *dialogue = (Dialogue){.turns = turns,
                           .prompts = strings_new(),
                           .rewordings = strings_new(),
                           .states = g_new0(TurnState, turns->len + 1),
                           .order = order,
                           .screen = g_string_new(NULL)};
    g_ptr_array_set_size(dialogue->rewordings, (gint)turns->len);
    FOR_EACH (const Turn, turn, turns) {
        g_autoptr(GPtrArray) lines = last_lines(turn->prompt, 1);
        g_ptr_array_add(dialogue->prompts, g_strdup(lines->len > 0 ? lines->pdata[0] : ""));
    }
    return dialogue;
}

void dialogue_free(Dialogue *dialogue) {
    g_ptr_array_unref(dialogue->prompts);
    g_ptr_array_unref(dialogue->rewordings);
    g_free(dialogue->states);
    g_string_free(dialogue->screen, TRUE);
    g_free(dialogue);
}

void dialogue_hear(Dialogue *dialogue, const char *bytes, size_t size) {
    size_t kept = MIN(size, SCREEN_SIZE);
    GString *screen = g_string_append_len(dialogue->screen, bytes + size - kept, (gssize)kept);
    if (screen->len > SCREEN_SIZE)
        g_string_erase(screen, 0, (gssize)(screen->len - SCREEN_SIZE));
}

static char *normalized(const char *text) {
    GString *result = g_string_new(" ");
    for (; *text; text++) {
        char letter = (char)(g_ascii_isdigit(*text)   ? '0'
                             : g_ascii_isspace(*text) ? ' '
                                                      : g_ascii_tolower(*text));
        if (!strchr("0 ", letter) || result->str[result->len - 1] != letter)
            g_string_append_c(result, letter);
    }
    return g_string_free(g_string_append_c(result, ' '), FALSE);
}

/* How alike two prompts are, from 0 to 1: Dice's coefficient over pairs of letters. Case, digits
 * and spacing do not count. */
static double likeness(const char *a, const char *b) {
    g_autofree char *first = normalized(a);
    g_autofree char *second = normalized(b);
    size_t lengths[] = {strlen(first) - 1, strlen(second) - 1};
    g_autofree bool *is_paired = g_new0(bool, lengths[1]);
    size_t shared = 0;
    for (size_t i = 0; i < lengths[0]; i++)
        for (size_t k = 0; k < lengths[1]; k++)
            if (!is_paired[k] && memcmp(first + i, second + k, 2) == 0) {
                is_paired[k] = true;
                shared++;
                break;
            }
    return 2.0 * (double)shared / (double)(lengths[0] + lengths[1]);
}

static GPtrArray *shown_lines(const Dialogue *dialogue) {
    g_autofree char *text = text_from_output(dialogue->screen->str, dialogue->screen->len);
    return last_lines(text, LINES_COMPARED);
}

/* How well the turn's prompt fits the lines on the screen. The last line counts the most. */
static double prompt_score(const Dialogue *dialogue, const GPtrArray *lines, int turn) {
    const char *prompt = dialogue->prompts->pdata[turn];
    double best = 0;
    FOR_EACH (const char, line, lines)
        best = MAX(best, *prompt ? likeness(prompt, line) * (line_index ? 0.75 : 1) : 0);
    return best;
}

static bool is_line(const Dialogue *dialogue, int turn) {
    return turn < (int)dialogue->turns->len && !((const Turn *)dialogue->turns->pdata[turn])->raw;
}

int dialogue_choose(const Dialogue *dialogue) {
    int count = (int)dialogue->turns->len;
    int chosen = dialogue->next < count ? dialogue->next : DIALOGUE_END;
    /* What a program shows between single keys is no prompt, so keys go in their order. */
    if (dialogue->order == ORDER_AS_RECORDED ||
        (chosen != DIALOGUE_END && !is_line(dialogue, chosen)))
        return chosen;
    g_autoptr(GPtrArray) lines = shown_lines(dialogue);
    double bar =
        MAX(ALIKE, chosen == DIALOGUE_END ? 0 : prompt_score(dialogue, lines, chosen) + CLEARLY);
    for (int turn = MAX(dialogue->next - REACH, 0); turn < MIN(dialogue->next + REACH, count);
         turn++) {
        double score = dialogue->states[turn] != TURN_GIVEN && is_line(dialogue, turn)
                           ? prompt_score(dialogue, lines, turn)
                           : 0;
        if (score > bar) {
            chosen = turn;
            bar = score;
        }
    }
    return chosen;
}

/* Whether the line is a new wording of one recorded prompt: it was shown for that prompt's turns
 * and no others. A new question that rejects every answer is shown for all turns, so it is none. */
static bool is_rewording(const Dialogue *dialogue, const char *line) {
    const char *meant = NULL;
    for (guint turn = 0; turn < MIN(dialogue->turns->len, REACH); turn++) {
        const char *shown = dialogue->rewordings->pdata[turn];
        if (!shown || likeness(shown, line) < SAME)
            continue;
        if (meant ? likeness(meant, dialogue->prompts->pdata[turn]) < SAME
                  : turn + 1 == dialogue->turns->len)
            return false;
        meant = dialogue->prompts->pdata[turn];
    }
    return meant != NULL;
}

bool dialogue_is_prompted(const Dialogue *dialogue, int turn) {
    g_autoptr(GPtrArray) lines = shown_lines(dialogue);
    if (turn != DIALOGUE_END)
        return !*(const char *)dialogue->prompts->pdata[turn] ||
               prompt_score(dialogue, lines, turn) >= ALIKE;
    for (turn = 0; turn < MIN((int)dialogue->turns->len, REACH); turn++)
        if (prompt_score(dialogue, lines, turn) >= ALIKE)
            return true;
    return lines->len > 0 && is_rewording(dialogue, lines->pdata[0]);
}

void dialogue_take(Dialogue *dialogue, int turn) {
    dialogue->asked_beyond |= turn == DIALOGUE_END;
    if (turn != DIALOGUE_END) {
        g_autoptr(GPtrArray) lines = shown_lines(dialogue);
        bool is_guess = !dialogue_is_prompted(dialogue, turn);
        dialogue->was_reordered |= turn != dialogue->next;
        dialogue->states[turn] = is_guess ? TURN_GUESSED : TURN_GIVEN;
        string_replace((char **)&dialogue->rewordings->pdata[turn],
                       is_guess && lines->len > 0 ? g_strdup(lines->pdata[0]) : NULL);
        for (dialogue->next = turn + 1; dialogue->states[dialogue->next] == TURN_GIVEN;)
            dialogue->next++;
    }
    g_string_truncate(dialogue->screen, 0);
}

bool dialogue_was_reordered(const Dialogue *dialogue) {
    return dialogue->was_reordered;
}

bool dialogue_is_complete(const Dialogue *dialogue) {
    TurnState last =
        dialogue->turns->len > 0 ? dialogue->states[dialogue->turns->len - 1] : TURN_WAITS;
    return last == TURN_GIVEN || (last == TURN_GUESSED && !dialogue->asked_beyond);
}
