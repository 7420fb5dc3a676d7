/* Splits source text and patches into the parts that a page colours. Both take UTF-8. */
#pragma once

#include "fields.h"

/* What is known of a file's language, and of where the last line ended. */
typedef struct {
    bool has_hash_comments;
    const char *closer; /* of the comment or string that goes on, or NULL */
} Highlighter;

Highlighter highlighter_for(const char *path);

/* [{text, colour}], where the colour is "comment", "string", "number", "keyword", or absent. */
json_t *highlight_line(Highlighter *highlighter, const char *line);

/* [{name, rows: [{style, before, after, sign, spans}]}], with a style of "hunk", "added", "removed"
 * or "kept". `is_cut` tells whether there were more than `most` rows. */
json_t *highlight_patch(const char *patch, int most, bool *is_cut);
