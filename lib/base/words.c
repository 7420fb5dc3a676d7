#include "base/words.h"

#include <string.h>

WordBuffer words_buffer(char *text, size_t size) {
    text[0] = '\0';
    return (WordBuffer){.text = text, .size = size};
}

void words_add_bytes(WordBuffer *buffer, const char *bytes, size_t length) {
    size_t room = buffer->size - buffer->length - 1;
    if (length > room) {
        buffer->overflow = true;
        length = room;
    }
    memcpy(buffer->text + buffer->length, bytes, length);
    buffer->length += length;
    buffer->text[buffer->length] = '\0';
}

void words_add(WordBuffer *buffer, const char *text) {
    words_add_bytes(buffer, text, strlen(text));
}

void words_add_number(WordBuffer *buffer, uint64_t number, unsigned base) {
    char digits[24];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number > 0);
    words_add_bytes(buffer, digits + start, sizeof digits - start);
}

uint64_t words_take_number(const char **cursor, unsigned base) {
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

const char *words_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool words_end_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool words_contain(const char *list, const char *word, size_t length) {
    for (const char *start = list; *list; list++) {
        if (*list != ' ')
            continue;
        if ((size_t)(list - start) == length && memcmp(start, word, length) == 0)
            return true;
        start = list + 1;
    }
    return false;
}

static const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

static inline uint64_t add_word(uint64_t hash, const unsigned char *at) {
    uint64_t word;
    __builtin_memcpy(&word, at, 8);
    hash = (hash ^ word) * odd;
    return hash ^ hash >> 29;
}

uint64_t words_hash(uint64_t seed, const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = (seed ^ length) * odd;
    for (; length >= 8; at += 8, length -= 8)
        hash = add_word(hash, at);
    for (; length > 0; at++, length--)
        hash = (hash ^ *at) * odd;
    return hash ^ (hash >> 32);
}

/* The processor works on the four parts at once. */
uint64_t words_hash_long(const void *bytes, size_t length) {
    uint64_t parts[4] = {length};
    const unsigned char *at = bytes;
    for (; length >= sizeof parts; length -= sizeof parts)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at += 8)
            parts[i] = add_word(parts[i], at);
    return words_hash(words_hash(0, parts, sizeof parts), at, length);
}

static uint64_t scramble(uint64_t value) {
    for (int round = 0; round < 3; round++) {
        value = (value + 1) * odd;
        value ^= value >> 32;
    }
    return value;
}

uint64_t words_mix(uint64_t first, uint64_t second) {
    return scramble(scramble(first) ^ second);
}

const char *words_variable(char *const *variables, const char *name) {
    for (; variables && *variables; variables++) {
        const char *rest = words_after(*variables, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

static WordBuffer proc_path(ProcPath *path, int pid, const char *name) {
    WordBuffer buffer = words_buffer(path->text, sizeof path->text);
    words_add(&buffer, pid ? "/proc/" : "/proc/self");
    if (pid)
        words_add_number(&buffer, (uint64_t)pid, 10);
    words_add(&buffer, "/");
    words_add(&buffer, name);
    return buffer;
}

ProcPath words_proc_path(int pid, const char *name) {
    ProcPath path;
    proc_path(&path, pid, name);
    return path;
}

ProcPath words_descriptor_path(int pid, int fd) {
    ProcPath path;
    WordBuffer buffer = proc_path(&path, pid, "fd/");
    words_add_number(&buffer, (uint64_t)fd, 10);
    return path;
}

static bool is_within_slips(const char *a, const char *b, int slips) {
    for (; *a && *a == *b; b++)
        a++;
    if ((!*a && !*b) || slips == 0)
        return !*a && !*b;
    return (*a && is_within_slips(a + 1, b, slips - 1)) ||
           (*b && is_within_slips(a, b + 1, slips - 1)) ||
           (*a && *b && is_within_slips(a + 1, b + 1, slips - 1)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && is_within_slips(a + 2, b + 2, slips - 1));
}

int words_likeness(const char *typed, const char *meant) {
    enum {
        MOST_SLIPS = 2,
        LONG_WORD = 6
    };
    for (int slips = 0; slips <= (strlen(meant) >= LONG_WORD ? MOST_SLIPS : 1); slips++)
        if (is_within_slips(typed, meant, slips))
            return MOST_SLIPS + 1 - slips;
    return 0;
}
