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
} StrBuffer;

StrBuffer str_buffer(char *text, size_t size);
void str_add(StrBuffer *buffer, const char *text);
void str_add_bytes(StrBuffer *buffer, const char *bytes, size_t length);
void str_add_number(StrBuffer *buffer, uint64_t number, unsigned base);

/* Reads digits at *cursor and moves it past them and one separator. */
uint64_t str_take_number(const char **cursor, unsigned base);

/* What follows `prefix` in `text`, or NULL. */
const char *str_after(const char *text, const char *prefix);
bool str_ends_with(const char *text, const char *suffix);

/* `list` holds words, each followed by one space: "gcc g++ ". */
bool word_list_has(const char *list, const char *word, size_t length);

/* Returns the number of strings before the NULL that ends them. `strings` may be NULL. */
size_t str_count(char *const *strings);

/* The value of `name` in an environ-style array, or NULL. */
const char *environ_value(char *const *variables, const char *name);

/* Whether `typed` is `meant` but for a slip: a letter is wrong, missing, added or swapped with the
 * next, or two are in a long word. Returns 0 if not, and else more for a nearer miss. */
int str_likeness(const char *typed, const char *meant);
