/* The settings: the defaults, then the user's file, then the project's .afid.conf. A project's file
 * may come from a stranger, so it can only narrow what is captured, and has no say in uploads.
 *
 * A mistake in a file never stops a command. It is listed in `problems`, and each setting that it
 * may have been meant for takes its cautious value. docs/settings.md describes the files and each
 * key. */
#pragma once

#include "monitor/home/home.h"
#include "util/util.h"

/* Sizes are bytes, times are nanoseconds, and patterns are arrays of strings. */
typedef struct {
    char *root; /* of the project, or NULL */
    int64_t max_size;
    int64_t max_stdin;
    int64_t max_random;
    int64_t max_network;
    GPtrArray *include;
    GPtrArray *project_include; /* an input has to match this and `include` */
    GPtrArray *exclude;
    GPtrArray *exclude_targets; /* the real paths that `exclude` leads to through symlinks */
    GPtrArray *secret_targets;  /* the result of settings_secret_files_in for the root */
    int64_t max_memory;
    int64_t max_output;
    int64_t max_disk;
    int64_t max_processes;
    GPtrArray *test_paths;
    char *fail_pattern; /* regular expressions; may be NULL */
    char *pass_pattern;
    int64_t quota;
    int64_t min_free;
    int64_t keep_unreproduced;
    bool keeps_all; /* keep_unreproduced may be mistyped, so nothing expires */
    int64_t idle_time;
    char *server; /* these two may be NULL */
    char *ca_file;
    int64_t upload_delay;
    bool uploads; /* upload.mode is `auto` for this project */
    bool anonymizes;
    bool is_public; /* the user has said so of this project, so its bundles name their origin */

    GHashTable *origins;      /* by key: the "FILE:LINE" that set it; no entry for a default */
    GHashTable *suspect_keys; /* the set of keys that a mistake may have been meant for */
    GPtrArray *problems;      /* "FILE:LINE: cause" for each mistake */
    /* The first of `problems` that may have been meant to narrow the capture, or NULL. While there
     * is one, no input is stored. */
    const char *blocking_problem;
} Settings;

/* `root` may be NULL. Never fails. */
Settings *settings_load(const char *root);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* patterns.c: `path` is relative to the project's root. */
bool settings_is_test_path(const Settings *settings, const char *path);
/* From here on `path` is absolute. A secret file is one whose name suggests keys or passwords. It
 * is never stored, whatever it was read as. */
bool settings_calls_secret(const Settings *settings, const char *path);
/* Whether the path leads to a secret file, or through a symlink that gives it a secret or excluded
 * name. */
bool settings_calls_any_name_secret(const Settings *settings, const char *path);
/* Whether the file is secret or matches capture.exclude. */
bool settings_excludes(const Settings *settings, const char *path);
/* The resolved paths of the files directly in `root` whose names are secret. `root` may be NULL. */
GPtrArray *settings_secret_files_in(const char *root);
/* Whether the settings allow the file's content to be stored as an input. */
bool settings_stores_input(const Settings *settings, const char *path);

/* keys.c */
typedef enum {
    SETTING_SIZE,
    SETTING_COUNT,
    SETTING_TIME,
    SETTING_PATTERNS,
    SETTING_TEXT,
    SETTING_REGEX,
    SETTING_FILE,
    SETTING_MODE,
    SETTING_FLAG,
} SettingType;

/* What a project's file may do with a key. */
typedef enum {
    PROJECT_CANNOT_SET,
    PROJECT_NARROWS, /* lower a limit, or add patterns that restrict the capture */
    PROJECT_REPLACES,
} ProjectRights;

typedef struct {
    const char *name; /* "group.key" */
    SettingType type;
    ProjectRights rights;
    size_t offset; /* in Settings */
    const char *default_value;
    const char *summary;
    bool is_per_folder; /* the user sets it below a header such as [upload ~/code] */
} SettingKey;

/* Ends with a key whose name is NULL. */
extern const SettingKey setting_keys[];

/* Ignores letter case, and takes _ for -. The error suggests the nearest key. */
const SettingKey *setting_find(const char *name, GError **error);

/* The key's value as it could stand in a file; empty if it is not set. */
char *settings_show(const Settings *settings, const SettingKey *key);

/* edit.c: changes one value, or takes it out if that is NULL, and keeps all other lines. `root` is
 * the project that is meant, or NULL. */
typedef enum {
    SETTINGS_OF_USER,
    SETTINGS_OF_PROJECT,
} SettingsFile;
bool settings_save(SettingsFile which, const char *root, const SettingKey *key, const char *value,
                   GError **error);
