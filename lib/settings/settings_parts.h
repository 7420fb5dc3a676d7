/* What the files of this folder share. */
#pragma once

#include "settings.h"

/* The value without a comment behind it, or NULL. */
char *settings_value(GKeyFile *file, const char *group, const char *key);

/* sharing.c: the groups [server] and [upload]. `root` may be NULL. */
void sharing_apply(Settings *settings, GKeyFile *file, const char *path, const char *root);
void sharing_refuse(Settings *settings, GKeyFile *file, const char *path);
