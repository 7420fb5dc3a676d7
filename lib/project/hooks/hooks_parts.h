/* Helpers for the three hooks: afid's own paths, and adding a line to a user's file. */
#pragma once

#include "project/hooks/hooks.h"

/* installation.c: the absolute path of `name`, which is relative to the prefix that the running
 * afid is installed in. */
char *installation_path(const char *name);

/* Adds a line to HookRequest.remarks. */
void hook_remark(const HookRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* marked_line.c: the one line that afid adds to a file. It ends in a comment that says which file
 * and folders were made for it, so that removing needs no other record. */
typedef struct {
    const char *line;
    const char *boilerplate; /* the rest of the file, if afid has to make that */
    bool is_script;          /* the line goes after the "#!" line, and not at the end */
} MarkedLine;

/* Adds the line, in place of any that afid has added before. */
bool marked_line_add(const char *path, const MarkedLine *mark, GError **error);
/* Removes the line. If afid made the file and only `boilerplate` is left, the file goes too; with
 * NULL it goes whatever is left. */
bool marked_line_remove(const char *path, const char *boilerplate, GError **error);
bool marked_line_is_in(const char *path);
