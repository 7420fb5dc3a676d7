/* Finds copies of a case's original input in other files, and blanks them. */
#pragma once

#include "util/util.h"

typedef struct Veil Veil;

Veil *veil_new(void);
void veil_free(Veil *veil);

/* Its lines are to be looked for, also as a string in a source would spell them. */
void veil_add(Veil *veil, GBytes *input);
/* Likewise, but a line that has no word of any input is the program's own text. */
void veil_add_output(Veil *veil, GBytes *output);
/* But for those that are in these bytes, which leave anyway. */
void veil_spare(Veil *veil, GBytes *bytes);

/* The bytes with neutral letters and digits in place of those lines: all of them in a file that is
 * mostly a copy, and else those in comments and strings, since code may look like any input. */
GBytes *veil_cover(const Veil *veil, GBytes *bytes);

/* The offset of a line that would have been blanked in a comment, or -1. */
int64_t veil_find(const Veil *veil, GBytes *bytes);
