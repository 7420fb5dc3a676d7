/* The table of all settings, and finding one by a name that may be mistyped. */
#include "project/settings/settings_parts.h"

#define KEY(name, type, rights, member, default_value, summary)                                    \
    {                                                                                              \
        name, SETTING_##type, PROJECT_##rights, offsetof(Settings, member), default_value,         \
            summary, false                                                                         \
    }
#define FOLDER_KEY(name, type, member, default_value, summary)                                     \
    {                                                                                              \
        name, SETTING_##type, PROJECT_CANNOT_SET, offsetof(Settings, member), default_value,       \
            summary, true                                                                          \
    }

const SettingKey setting_keys[] = {
    KEY("capture.max-size", SIZE, NARROWS, max_size, "256MB", "all inputs of a case"),
    KEY("capture.max-stdin", SIZE, NARROWS, max_stdin, "16MB", "what was piped or typed"),
    KEY("capture.max-random", SIZE, NARROWS, max_random, "4MB", "random bytes of a case"),
    KEY("capture.max-network", SIZE, NARROWS, max_network, "16MB", "what a case received"),
    KEY("capture.include", PATTERNS, NARROWS, include, "", "if set, the only inputs to store"),
    KEY("capture.exclude", PATTERNS, NARROWS, exclude, "", "files never to store"),
    KEY("replay.max-memory", SIZE, NARROWS, max_memory, "4GB", "memory of a replay"),
    KEY("replay.max-output", SIZE, NARROWS, max_output, "1GB", "its stdout and stderr together"),
    KEY("replay.max-disk", SIZE, NARROWS, max_disk, "1GB", "what it writes"),
    KEY("replay.max-processes", COUNT, NARROWS, max_processes, "512", "its processes"),
    KEY("tests.paths", PATTERNS, REPLACES, test_paths, "test/ tests/ test_* *_test.*",
        "sources that are tests"),
    KEY("tests.fail-pattern", REGEX, REPLACES, fail_pattern, "", "a line that names a failed test"),
    KEY("tests.pass-pattern", REGEX, REPLACES, pass_pattern, "", "a line that names a passed test"),
    KEY("storage.quota", SIZE, CANNOT_SET, quota, "2GB", "all that afid stores"),
    KEY("storage.min-free", SIZE, CANNOT_SET, min_free, "1GB",
        "with less room on the disk, capture pauses"),
    KEY("storage.keep-unreproduced", TIME, CANNOT_SET, keep_unreproduced, "14d",
        "how long a fault that does not replay is kept"),
    KEY("daemon.idle-time", TIME, CANNOT_SET, idle_time, "10m",
        "how long the daemon stays with nothing to do"),
    KEY("server.url", TEXT, CANNOT_SET, server, "", "the fault repository"),
    KEY("server.ca-file", FILE, CANNOT_SET, ca_file, "", "in place of the system's authorities"),
    FOLDER_KEY("upload.mode", MODE, uploads, "ask",
               "with auto, this project's fixes leave unasked"),
    FOLDER_KEY("upload.public", FLAG, is_public, "false",
               "this project's bundles name its repository and commits"),
    KEY("upload.delay", TIME, CANNOT_SET, upload_delay, "1d", "how long after the fix they leave"),
    KEY("upload.anonymize", FLAG, CANNOT_SET, anonymizes, "false",
        "each upload is minimized and made neutral"),
    {0},
};

static char *normal_name(const char *name) {
    return g_strdelimit(g_ascii_strdown(name, -1), "_ ", '-');
}

static const char *short_name(const char *name) {
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

const SettingKey *setting_nearest(const char *name) {
    g_autofree char *normal = normal_name(name);
    const SettingKey *nearest = NULL;
    int best = 0;
    for (const SettingKey *key = setting_keys; key->name; key++) {
        int likeness = str_likeness(normal, key->name) +
                       str_likeness(short_name(normal), short_name(key->name));
        nearest = likeness > best ? key : nearest;
        best = MAX(best, likeness);
    }
    return nearest;
}

const SettingKey *setting_find(const char *name, GError **error) {
    g_autofree char *normal = normal_name(name);
    const SettingKey *nearest = setting_nearest(name);
    if (nearest && strcmp(nearest->name, normal) == 0)
        return nearest;
    if (nearest)
        error_set(error, AFID_ERROR_FAILED, 0, "there is no setting %s; did you mean %s?", name,
                  nearest->name);
    else
        error_set(error, AFID_ERROR_FAILED, 0, "there is no setting %s; see `afid config list`",
                  name);
    return NULL;
}

bool setting_is_in(const SettingKey *key, const char *group) {
    const char *rest = group ? str_after(key->name, group) : NULL;
    return rest && *rest == '.';
}
