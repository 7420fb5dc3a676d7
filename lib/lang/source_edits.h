/* Small edits of a source, by which a run can show what the source does: whether it reaches a line,
 * or whether a handler catches an error. They are made in a copy, and only need to work often. An
 * edit that does not compile shows nothing.
 *
 * Sources are bytes, and need not be UTF-8. Lines count from 1. */
#pragma once

#include "lang/language.h"

enum {
    SOURCE_MARKED_STATUS = 86 /* what REWRITE_EXIT makes of a status */
};

typedef struct {
    int64_t line;
    size_t column; /* bytes from the start of the line */
} SourcePlace;

/* Returns the SourcePlace of some statements' starts at or shortly before the line, the nearest
 * first. It is empty if the language has no stop_statement. */
GArray *source_statement_starts(const char *path, GBytes *source, int64_t line);

/* Returns the source with a statement at that place which ends the process. */
GBytes *source_with_stop(const char *path, GBytes *source, SourcePlace place);

typedef struct {
    int64_t first;
    int64_t count;
} SourceLines;

/* Applies the language's rewrites of that kind to the code that starts within any of `lines`, an
 * array of SourceLines. Returns NULL if there is nothing to rewrite. */
GBytes *source_rewrite(const char *path, GBytes *source, const GArray *lines, RewriteKind kind);

/* Returns those lines as valid UTF-8, without their comments. `source` may be NULL. */
char *source_code_at(const char *path, GBytes *source, SourceLines lines);

/* Appends the words in the string literals of those lines, each once. `source` may be NULL. */
void source_add_quoted_words(const char *path, GBytes *source, SourceLines lines, GPtrArray *words);
