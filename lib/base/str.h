/* String handling that needs no malloc, locale or stdio, so it is safe in a signal handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Builds a string in the caller's array, which always ends with a NUL. What does not fit is
 * dropped, and sets `overflow`. */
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

/* Returns what follows `prefix` in `text`, or NULL if it does not start with that. */
const char *str_after(const char *text, const char *prefix);
bool str_ends_with(const char *text, const char *suffix);
/* Returns the number of bytes at their ends in which two texts of these lengths agree. */
size_t str_shared_ending(const char *a, size_t a_length, const char *b, size_t b_length);

/* Whether the word is in a word list: a string of words, each followed by one space, as in "red
 * green ". */
bool word_list_has(const char *list, const char *word, size_t length);

/* Returns the number of strings before the NULL that ends them. `strings` may be NULL. */
size_t str_count(char *const *strings);

/* Returns the value of `name` in an array like `environ`, or NULL. */
const char *environ_value(char *const *variables, const char *name);

/* Scores `typed` as a mistyping of `meant`: higher for fewer typos, and 0 for too many. A typo is a
 * letter that is wrong, missing, added or swapped with the next. One is allowed, or two in a long
 * word. */
int str_likeness(const char *typed, const char *meant);
