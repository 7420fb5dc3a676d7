/* The one lexer: it tells comments and strings from code, by the marks that a Language lists.
 *
 * Sources are bytes, and need not be UTF-8. Where `language` is NULL, the marks of all languages
 * count. The lexer knows no regex literals or here-documents, so use it only for guesses. */
#pragma once

#include "lang/language.h"

/* A comment or string with its marks, or else a piece of code. */
typedef struct {
    const Mark *mark; /* NULL for code */
    size_t length;
    bool is_closed; /* it ends with its closing mark */
} Token;

/* The token at the start of the text, which is not empty. */
Token lexer_token(const Language *language, const char *text, size_t size);

/* For a caller that reads line by line: the rest of a token that the last line left open. */
Token lexer_resume(const Mark *mark, const char *text, size_t size);

/* The mark of the comment or string that starts at `text`, or NULL. */
const Mark *lexer_mark_at(const Language *language, const char *text, size_t size);

/* Returns a flag for each byte, set if it is in a comment or a string. The caller frees them. */
bool *lexer_find_text(const Language *language, GBytes *source);

/* Counts the `return` and `exit` statements that have further statements after them in the same
 * block. `source` is valid UTF-8. */
int lexer_count_early_exits(const Language *language, const char *source);
