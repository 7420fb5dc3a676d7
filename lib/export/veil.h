/* Finds copies of a case's original input in other files, and blanks them. */
#pragma once

#include "util.h"

typedef struct Veil Veil;

Veil *veil_new(void);
void veil_free(Veil *veil);

/* Its lines are to be looked for. */
void veil_add(Veil *veil, GBytes *input);
/* But for those that are in these bytes, which leave anyway. */
void veil_spare(Veil *veil, GBytes *bytes);

/* The bytes with neutral letters and digits in place of those lines: all of them in a file that is
 * mostly a copy, and else those in comments and strings, since code may look like any input. */
GBytes *veil_cover(const Veil *veil, GBytes *bytes);

/* In a comment or a string, as far as its own line shows. */
bool source_is_prose_at(const char *data, size_t at);
