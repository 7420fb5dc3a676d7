/* Goes through a path one component at a time, as the kernel does when it resolves one.
 *
 * A cursor reads no file itself. After each step the caller looks at `path`, in whatever tree it
 * means, and calls path_cursor_follow if a symlink is there:
 *
 *     g_auto(PathCursor) cursor = path_cursor_start("/", path);
 *     do
 *         path_cursor_step(&cursor);
 *     while ((target = target_of(cursor.path)) ? path_cursor_follow(&cursor, target)
 *                                              : !cursor.is_last);
 */
#pragma once

#include "util/util.h"

enum {
    PATH_MAX_SYMLINKS = 40 /* as in Linux */
};

typedef struct {
    char *path;       /* where the last step has led: absolute, with no "." or ".." */
    char *previous;   /* where that step started */
    const char *tail; /* what is left to go through; only slashes if `is_last` */
    bool is_last;
    bool went_up; /* the step was ".." */
    int symlinks; /* followed so far */
    char *text;   /* holds `tail` */
} PathCursor;

/* `path` is taken as relative to the absolute `folder`, even if it starts with a slash. */
PathCursor path_cursor_start(const char *folder, const char *path);
void path_cursor_clear(PathCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathCursor, path_cursor_clear)

/* With nothing left, as for the path "/", the cursor stays where it is. */
void path_cursor_step(PathCursor *cursor);

/* Goes on with the target of the symlink at `path`. Returns false if that is one too many. */
bool path_cursor_follow(PathCursor *cursor, const char *target);

/* `path` and `tail` together: the name that the file at the end has by way of this component. */
char *path_cursor_whole(const PathCursor *cursor);

/* If symlinks lead the absolute path into `folder`, returns it as spelled from there; else NULL.
 * Symlinks inside the folder stay. `links` may be NULL, or holds targets by path that count in
 * place of this machine's. */
char *path_into_folder(const char *path, const char *folder, GHashTable *links);
