/* Settings: the user's key file, then the project's, which can lower limits but not raise them. */
#pragma once

#include "util.h"

#define SETTINGS_PROJECT_FILE ".afid.conf"

typedef struct {
    int64_t max_size;      /* capture.max-size */
    int64_t max_stdin;     /* capture.max-stdin */
    int64_t max_random;    /* capture.max-random */
    int64_t max_network;   /* capture.max-network */
    int64_t max_memory;    /* replay.max-memory */
    int64_t max_output;    /* replay.max-output */
    int64_t max_disk;      /* replay.max-disk */
    int64_t max_processes; /* replay.max-processes */
    char **test_paths;     /* tests.paths */
    /* Only the user's own file has a say in these. */
    char *server;         /* server.url, or NULL */
    char *ca_file;        /* server.ca-file, or NULL */
    int64_t upload_delay; /* upload.delay, in nanoseconds */
    bool uploads;         /* the mode of the project's folder is `auto` */
    GPtrArray
        *problems; /* what could not be read, a message each; those values keep their defaults */
} Settings;

/* `root` may be NULL. Never fails. */
Settings *settings_load(const char *root);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Changes one value in the user's file, and keeps the rest. */
bool settings_save(const char *group, const char *key, const char *value, GError **error);

/* Reads a number with an optional unit, as in "256MB" or "1.5 GiB". Units are powers of 1024. */
bool settings_parse_size(const char *text, int64_t *size);

/* `path` is relative to the project's root. */
bool settings_is_test_path(const Settings *settings, const char *path);
