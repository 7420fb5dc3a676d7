/* For an anonymized export: finds copies of the case's original input in other files, such as a
 * test that quotes it, and overwrites them with neutral letters and digits. */
#pragma once

#include "util/util.h"

typedef struct Blanker Blanker;

Blanker *blanker_new(void);
void blanker_free(Blanker *blanker);

/* Adds the lines of an input to those to look for, also as a string literal would spell them. */
void blanker_add_input(Blanker *blanker, GBytes *input);
/* The same for an expected output. A line that shares no word with any input is the program's own
 * text, and is left alone. */
void blanker_add_output(Blanker *blanker, GBytes *output);
/* Stops looking for the lines that occur in `bytes`, which leave the machine anyway. */
void blanker_exempt(Blanker *blanker, GBytes *bytes);

/* Returns the bytes with those lines blanked. In a file that is mostly a copy, all are. In any
 * other, only those in comments and strings are, because a line of code may equal a line of the
 * input by chance. */
GBytes *blanker_apply(const Blanker *blanker, GBytes *bytes);

/* The offset of a line that is still there and would have been blanked in a comment, or -1. */
int64_t blanker_find(const Blanker *blanker, GBytes *bytes);
