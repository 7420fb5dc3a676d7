#include "base/failure_words.h"

#include "base/str.h"

#include <string.h>

enum {
    MAX_WORD = 16,
    MAX_COUNT_DISTANCE = 6, /* words, as in "2 of 4 unit tests have failed" */
};

typedef struct {
    const char *at;
    const char *end;
} Line;

typedef struct {
    char lower[MAX_WORD]; /* its start; empty at the end of the line */
    bool is_capitals;
    char mark; /* the last character before it that is no space, or 0 if there is none */
} Word;

static bool is_in_word(char letter) {
    return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || (letter >= '0' && letter <= '9') ||
           letter == '_';
}

static Word take_word(Line *line) {
    Word word = {.is_capitals = true};
    for (; line->at < line->end && !is_in_word(*line->at); line->at++) {
        if (*line->at == '\033')
            while (line->at + 1 < line->end && *line->at != 'm')
                line->at++;
        else if (*line->at != ' ' && *line->at != '\t')
            word.mark = *line->at;
    }
    for (size_t length = 0; line->at < line->end && is_in_word(*line->at); line->at++) {
        word.is_capitals &= *line->at < 'a';
        if (length + 1 < sizeof word.lower)
            word.lower[length++] = (char)(*line->at == '_' ? '_' : *line->at | ' ');
    }
    return word;
}

static bool is_among(const char *list, const Word *word) {
    return word->lower[0] && word_list_has(list, word->lower, strlen(word->lower));
}

static bool is_number(const Word *word) {
    return word->lower[0] && !word->lower[strspn(word->lower, "0123456789")];
}

static bool is_zero(const Word *word) {
    return strcmp(word->lower, "0") == 0;
}

static bool has_mark(const Word *word, const char *marks) {
    return word->mark && strchr(marks, word->mark);
}

/* What the line has said before the present word. */
typedef struct {
    Word previous;
    Word count;   /* the number that a word like "failed" would belong to; may be empty */
    int distance; /* words since that */
    bool has_passed;
    bool names_test;
} Context;

static bool reports_failure(const Context *context, const Word *word, Line rest) {
    Word next = take_word(&rest);
    if (is_among("test tests ", &next))
        next = take_word(&rest);
    bool has_count_after = is_number(&next) && (!next.mark || has_mark(&next, ":="));
    if (has_count_after && (next.mark || !context->count.lower[0] || !take_word(&rest).lower[0]))
        return !is_zero(&next);
    if (context->count.lower[0])
        return !is_zero(&context->count) || (has_count_after && !is_zero(&next));
    bool is_first = !context->previous.lower[0];
    return !context->has_passed && (word->is_capitals || context->names_test ||
                                    has_mark(word, ".:[") || (is_first && has_mark(&next, ":")));
}

static void note_word(Context *context, const Word *word) {
    if (is_among("ok pass passed ", word)) {
        context->has_passed |= !context->previous.lower[0];
        context->count = (Word){0};
    } else if (is_number(word) && !is_among("test case of ", &context->previous) &&
               word->mark != '/') {
        context->count = *word;
        context->distance = 0;
    }
    context->names_test |= strstr(word->lower, "test") || is_among("check assertion ", word);
    context->previous = *word;
}

static bool has_failure_word(Line line) {
    Context context = {0};
    for (Word word; (word = take_word(&line)).lower[0]; note_word(&context, &word)) {
        if (++context.distance > MAX_COUNT_DISTANCE || has_mark(&word, ",;:.-[]"))
            context.count = (Word){0};
        if (is_among("fail failed fails failure failures failing ", &word) &&
            reports_failure(&context, &word, line))
            return true;
    }
    return false;
}

static bool line_has(Line line, const char *text) {
    return memmem(line.at, (size_t)(line.end - line.at), text, strlen(text)) != NULL;
}

/* `at` is in the line. Most letters are ruled out by the first comparison. */
static bool is_sign(const char *at, const char *end) {
    static const char *const signs[] = {"ail", "AIL", "not ok", "✗", "✘", "✖", "❌"};
    if (*at != 'a' && *at != 'A' && *at != 'n' && *at != signs[3][0])
        return false;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (end - at >= (ptrdiff_t)strlen(signs[i]) && at[1] == signs[i][1] &&
            memcmp(at, signs[i], strlen(signs[i])) == 0)
            return true;
    return false;
}

bool output_mentions_failure(const char *bytes, size_t size) {
    const char *end = bytes + size;
    for (const char *at = bytes; at < end; at++) {
        if (!is_sign(at, end))
            continue;
        const char *before = memrchr(bytes, '\n', (size_t)(at - bytes));
        const char *after = memchr(at, '\n', (size_t)(end - at));
        Line line = {before ? before + 1 : bytes, after ? after : end};
        if ((*at | ' ') == 'a' ? has_failure_word(line)
                               : !line_has(line, "# TODO") && !line_has(line, "# SKIP"))
            return true;
        at = line.end - 1;
    }
    return false;
}
