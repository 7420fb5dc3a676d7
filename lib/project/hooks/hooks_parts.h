/* What the files of this folder share. */
#pragma once

#include "project/hooks/hooks.h"

/* installation.c: `name` is relative to the prefix of the running afid. */
char *installation_path(const char *name);

void hook_remark(const HookRequest *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* mark.c: afid's one line in a file. A comment at its end says what was made for it, so that
 * removing needs no other record. */
typedef struct {
    const char *line;
    const char *skeleton; /* the rest of a file that afid makes */
    bool is_script;       /* the line follows the first, and not the last */
} Mark;

/* In place of any that is there. */
bool mark_add(const char *path, const Mark *mark, GError **error);
/* A file that afid made goes too, if `skeleton` is all that is left. NULL stands for anything. */
bool mark_remove(const char *path, const char *skeleton, GError **error);
bool mark_is_in(const char *path);
