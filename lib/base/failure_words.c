#include "base/failure_words.h"

#include "base/paths.h"
#include "base/str.h"
#include "base/sys.h"

#include <fcntl.h>
#include <string.h>

enum {
    MAX_WORD = 16,
    MAX_COUNT_DISTANCE = 6, /* words, as in "2 of 4 unit tests have failed" */
    CHUNK_SIZE = 32 << 10,
    MAX_SIGN = 16, /* bytes of a text that is searched for in a file */
    MAX_REPORT_SIZE = 256 << 20,
    MAX_PROGRAM_SIZE = 16 << 20,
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
    return report_count_failures(bytes, size) > 0;
}

static const char *const failure_elements[] = {"<failure ",  "<failure>", "<failure/",
                                               "<failure\n", "<error ",   "<error>",
                                               "<error/",    "<error\n",  NULL};

/* Counts those that start within the first `starts` bytes. */
static size_t count_signs(const char *const *signs, const char *bytes, size_t size, size_t starts) {
    size_t count = 0;
    for (; *signs; signs++)
        for (const char *at = bytes;
             (at = memmem(at, size - (size_t)(at - bytes), *signs, strlen(*signs))) &&
             at < bytes + starts;
             at++)
            count++;
    return count;
}

/* Returns 0 if the file's first chunk lacks the text `head`. */
static size_t count_in_file(const char *path, const char *head, const char *const *signs,
                            long limit) {
    int fd = sys_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
    char bytes[CHUNK_SIZE + MAX_SIGN];
    size_t count = 0;
    for (long offset = 0, size; fd >= 0 && offset < limit &&
                                (size = sys_call(SYS_pread64, fd, bytes, sizeof bytes, offset)) > 0;
         offset += CHUNK_SIZE) {
        if (offset == 0 && !memmem(bytes, (size_t)size, head, strlen(head)))
            break;
        count += count_signs(signs, bytes, (size_t)size, CHUNK_SIZE);
    }
    sys_close(fd);
    return count;
}

size_t report_count_failures(const char *bytes, size_t size) {
    return line_has((Line){bytes, bytes + size}, "</testsuite")
               ? count_signs(failure_elements, bytes, size, size)
               : 0;
}

size_t report_file_count_failures(const char *path) {
    return count_in_file(path, "<testsuite", failure_elements, MAX_REPORT_SIZE);
}

bool program_has_failure_words(const char *path) {
    static const char *const signs[] = {"FAIL", "not ok", "<failure", NULL};
    return count_in_file(path, "", signs, MAX_PROGRAM_SIZE) > 0;
}

static bool is_lower(char letter) {
    return letter >= 'a' && letter <= 'z';
}

/* Whether a word of the name may start at `at`, as "tests" does in "runtests". */
static bool starts_word(const char *name, const char *at) {
    static const char *const prefixes[] = {"run", "self", "unit", "all", "test"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        size_t length = strlen(prefixes[i]);
        if (str_shared_ending(name, (size_t)(at - name), prefixes[i], length) == length)
            return true;
    }
    return at == name || !is_lower(at[-1]) || *at == 'T';
}

bool path_is_named_like_test(const char *path) {
    const char *name = path_name(path);
    for (const char *at = name; *at; at++) {
        const char *rest = str_after(at, "test") ?: str_after(at, "Test") ?: str_after(at, "suite");
        if (rest && !is_lower(rest[*rest == 's']) && starts_word(name, at))
            return true;
    }
    return (str_after(name, "test") && !str_after(name, "testi")) || str_after(name, "check_") ||
           str_ends_with(name, ".t");
}
