/* String handling that needs no malloc, locale or stdio, so it is safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Appends to a caller's array, which is terminated at all times. */
typedef struct {
    char *text;
    size_t size;
    size_t length;
    bool overflow;
} WordBuffer;

WordBuffer words_buffer(char *text, size_t size);
void words_add(WordBuffer *buffer, const char *text);
void words_add_bytes(WordBuffer *buffer, const char *bytes, size_t length);
void words_add_number(WordBuffer *buffer, uint64_t number, unsigned base);

/* Reads digits at *cursor and moves it past them and one separator. */
uint64_t words_take_number(const char **cursor, unsigned base);

/* What follows `prefix` in `text`, or NULL. */
const char *words_after(const char *text, const char *prefix);
bool words_end_with(const char *text, const char *suffix);

/* `list` holds words, each followed by one space: "gcc g++ ". */
bool words_contain(const char *list, const char *word, size_t length);

uint64_t words_hash(uint64_t seed, const void *bytes, size_t length);

/* Another hash, which is quicker for whole files. */
uint64_t words_hash_long(const void *bytes, size_t length);

/* A hash of two numbers, each bit of which depends on all of theirs. */
uint64_t words_mix(uint64_t first, uint64_t second);

/* The value of `name` in an environ-style array, or NULL. */
const char *words_variable(char *const *variables, const char *name);

typedef struct {
    char text[64];
} ProcPath;

/* /proc/PID/NAME and /proc/PID/fd/FD. A `pid` of 0 is this process. */
ProcPath words_proc_path(int pid, const char *name);
ProcPath words_descriptor_path(int pid, int fd);

/* Whether `typed` is `meant` but for a slip: a letter is wrong, missing, added or swapped with the
 * next, or two are in a long word. Returns 0 if not, and else more for a nearer miss. */
int words_likeness(const char *typed, const char *meant);
