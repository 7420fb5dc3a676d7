/* Splits the change between two trees into hunks, as a diff without context lines does, and applies
 * any subset of them. */
#pragma once

#include "store/history/history.h"

typedef enum {
    HUNK_LINES,
    HUNK_FILE, /* a whole file: one that is added or removed, is binary, or is a symlink */
    HUNK_MODE,
} HunkKind;

typedef struct {
    HunkKind kind;
    int old_start; /* the number of lines before it */
    int old_lines;
    int new_start;
    int new_lines;
    /* Hunks that together move some lines have the same leader: the index of the first of them. Any
     * other hunk has its own index here. */
    guint leader;
    char path[];
} Hunk;

/* Returns the hunks by path, and within a file from the top. */
GPtrArray *hunks_between(History *history, Tree *from, Tree *to, GError **error);

/* Returns `from` with some of those hunks applied, which must be in their order. Adds blobs to the
 * history. */
Tree *hunks_apply(History *history, Tree *from, Tree *to, const GPtrArray *hunks, GError **error);

/* Whether a line of the old file has become, or was edited into, a line of the new one. */
bool hunks_map_line(const GPtrArray *hunks, const char *path, int64_t old_line, int64_t new_line);

/* Returns the new number of an old line, or 0 if it was deleted. For a line that was edited,
 * returns a line of that edit. */
int64_t hunks_follow_line(const GPtrArray *hunks, const char *path, int64_t line);

/* Returns the lines that a hunk adds, or NULL if its file is removed. */
GBytes *hunk_new_text(History *history, Tree *to, const Hunk *hunk, GError **error);
