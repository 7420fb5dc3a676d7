/* The parsers behind settings.h: of a file's lines, of key names and of values. */
#pragma once

#include "project/settings/settings.h"

#define UPLOAD_GROUP "upload"

/* lines.c: one line of a settings file. GKeyFile is not used, because it tells no line numbers and
 * gives up at the first mistake. */
typedef struct {
    char *raw;     /* with its ending */
    char *group;   /* that the line is in or opens, in lower case; NULL before the first */
    char *folder;  /* what follows the group's name, as in [upload ~/code]; or NULL */
    char *key;     /* these two are NULL unless it has a value */
    char *value;   /* without the comment */
    char *comment; /* behind the value, with the spaces before it */
    bool is_header;
    const char *mistake;
} Line;

/* A missing file has no lines. */
GPtrArray *lines_read(const char *path, GError **error);
GPtrArray *lines_parse(const char *text);
/* "group.key" */
char *line_name(const Line *line);

/* keys.c: the key that was most likely meant, or NULL. */
const SettingKey *setting_nearest(const char *name);
bool setting_is_in(const SettingKey *key, const char *group);

/* values.c */
typedef struct {
    int64_t number; /* also 1 or 0 for a flag or a mode */
    char *text;
    GPtrArray *patterns;
} Value;

/* The error says what kind of value the key takes. */
bool value_parse(const SettingKey *key, const char *text, Value *value, GError **error);
void value_clear(Value *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Value, value_clear)

/* Unquotes a path, expands ~ and resolves symlinks. NULL if the path is relative. */
char *value_resolve_path(const char *text);

/* patterns.c: the real paths that the patterns lead to through symlinks. They are needed because
 * inputs are known by their real paths. */
GPtrArray *patterns_find_targets(const GPtrArray *patterns, const char *root);
