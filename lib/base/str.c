#include "base/str.h"

#include <string.h>

StrBuffer str_buffer(char *text, size_t size) {
    text[0] = '\0';
    return (StrBuffer){.text = text, .size = size};
}

void str_add_bytes(StrBuffer *buffer, const char *bytes, size_t length) {
    size_t capacity = buffer->size - buffer->length - 1;
    if (length > capacity) {
        buffer->overflow = true;
        length = capacity;
    }
    memcpy(buffer->text + buffer->length, bytes, length);
    buffer->length += length;
    buffer->text[buffer->length] = '\0';
}

void str_add(StrBuffer *buffer, const char *text) {
    str_add_bytes(buffer, text, strlen(text));
}

void str_add_number(StrBuffer *buffer, uint64_t number, unsigned base) {
    char digits[24];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number > 0);
    str_add_bytes(buffer, digits + start, sizeof digits - start);
}

uint64_t str_take_number(const char **cursor, unsigned base) {
    uint64_t number = 0;
    const char *at = *cursor;
    for (;; at++) {
        if (*at >= '0' && *at <= '9')
            number = number * base + (unsigned)(*at - '0');
        else if (base == 16 && *at >= 'a' && *at <= 'f')
            number = number * base + (unsigned)(*at - 'a' + 10);
        else
            break;
    }
    *cursor = *at ? at + 1 : at;
    return number;
}

const char *str_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool str_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

size_t str_shared_ending(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t shared = 0;
    while (a_length > 0 && b_length > 0 && a[--a_length] == b[--b_length])
        shared++;
    return shared;
}

bool word_list_has(const char *list, const char *word, size_t length) {
    for (const char *start = list; *list; list++) {
        if (*list != ' ')
            continue;
        if ((size_t)(list - start) == length && memcmp(start, word, length) == 0)
            return true;
        start = list + 1;
    }
    return false;
}

size_t str_count(char *const *strings) {
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

const char *environ_value(char *const *variables, const char *name) {
    for (; variables && *variables; variables++) {
        const char *rest = str_after(*variables, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

static bool is_within_typos(const char *a, const char *b, int typos) {
    for (; *a && *a == *b; b++)
        a++;
    if ((!*a && !*b) || typos == 0)
        return !*a && !*b;
    return (*a && is_within_typos(a + 1, b, typos - 1)) ||
           (*b && is_within_typos(a, b + 1, typos - 1)) ||
           (*a && *b && is_within_typos(a + 1, b + 1, typos - 1)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && is_within_typos(a + 2, b + 2, typos - 1));
}

int str_likeness(const char *typed, const char *meant) {
    enum {
        MAX_TYPOS = 2,
        LONG_WORD = 6
    };
    for (int typos = 0; typos <= (strlen(meant) >= LONG_WORD ? MAX_TYPOS : 1); typos++)
        if (is_within_typos(typed, meant, typos))
            return MAX_TYPOS + 1 - typos;
    return 0;
}
