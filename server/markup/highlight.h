/* Splits source text and patches into the parts that a page colours. Both take UTF-8. */
#pragma once

#include "lang/language.h"
#include "util/fields.h"

/* What is known of a file's language, and of where the last line ended. */
typedef struct {
    const Language *language;
    const Mark *open; /* of the comment or string that goes on, or NULL */
} Highlighter;

Highlighter highlighter_for(const char *path);

/* [text, colours]. The second has a letter for each byte of the first: c in a comment, s in a
 * string, n in a number, k in a keyword, and else a space. */
json_t *highlight_line(Highlighter *highlighter, const char *line);

/* [{name, rows}]. A row is {style, before, after, sign, code} with a style of "added", "removed" or
 * "kept", or {style: "hunk", note}. `is_cut` tells whether there were more than `most` rows. */
json_t *highlight_patch(const char *patch, int most, bool *is_cut);
