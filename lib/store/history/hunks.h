/* The change between two trees, in the smallest parts that a diff without context has. */
#pragma once

#include "store/history/history.h"

typedef enum {
    HUNK_LINES,
    HUNK_FILE, /* one that comes or goes, a symlink, or one that is no text */
    HUNK_MODE,
} HunkKind;

typedef struct {
    HunkKind kind;
    int old_start; /* the number of lines before it */
    int old_lines;
    int new_start;
    int new_lines;
    guint leader; /* the index of the first of the hunks that together move some lines; else its own
                   */
    char path[];
} Hunk;

/* By path, and within a file from the top. NULL if a blob cannot be read. */
GPtrArray *hunks_between(History *history, Tree *from, Tree *to, GError **error);

/* `from` with only some of those hunks, which must be in their order. Adds blobs to the history. */
Tree *hunks_apply(History *history, Tree *from, Tree *to, const GPtrArray *hunks, GError **error);

/* Whether a line of the old file has become, or was edited into, a line of the new one. */
bool hunks_map_line(const GPtrArray *hunks, const char *path, int64_t old_line, int64_t new_line);

/* What a line of the old file has become: one of an edit that it is in, or 0 if it has gone. */
int64_t hunks_follow_line(const GPtrArray *hunks, const char *path, int64_t line);

/* The lines that a hunk puts in, or NULL. */
GBytes *hunk_new_text(History *history, Tree *to, const Hunk *hunk);
