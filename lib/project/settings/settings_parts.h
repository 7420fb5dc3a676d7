/* What the files of this folder share. */
#pragma once

#include "project/settings/settings.h"

#define UPLOAD_GROUP "upload"

/* lines.c: GKeyFile tells of no line numbers, and gives up at the first mistake. */
typedef struct {
    char *raw;     /* with its ending */
    char *group;   /* that it is in or opens, in lower case; NULL before the first */
    char *folder;  /* what follows the group's name, as in [upload ~/code]; or NULL */
    char *key;     /* these two are NULL unless it has a value */
    char *value;   /* without the comment */
    char *comment; /* behind the value, with the spaces before it */
    bool is_header;
    const char *mistake;
} Line;

/* A file that is not there has none. */
GPtrArray *lines_read(const char *path, GError **error);
GPtrArray *lines_parse(const char *text);
/* "group.key" */
char *line_name(const Line *line);

/* keys.c: the key that was most likely meant, or NULL. */
const SettingKey *setting_nearest(const char *name);
bool setting_is_in(const SettingKey *key, const char *group);

/* values.c */
typedef struct {
    int64_t number; /* 1 or 0 for a choice */
    char *text;
    GPtrArray *patterns;
} Value;

/* The error says what the key takes. */
bool value_parse(const SettingKey *key, const char *text, Value *value, GError **error);
void value_clear(Value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)

/* Without symlinks. NULL unless it is absolute or starts at the home folder. */
char *value_resolve_path(const char *text);

/* patterns.c: where the patterns lead through symlinks, as inputs go by their real paths. */
GPtrArray *patterns_find_targets(const GPtrArray *patterns, const char *root);
