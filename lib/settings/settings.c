#include "settings_parts.h"

#include "capture_limits.h"
#include "files.h"
#include "home.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>

#define MEGABYTE (INT64_C(1) << 20)

static const struct {
    const char *group;
    const char *key;
    size_t offset;
    int64_t standard;
} limits[] = {
    {"capture", "max-size", offsetof(Settings, max_size), CAPTURE_DEFAULT_MAX_SIZE},
    {"capture", "max-stdin", offsetof(Settings, max_stdin), CAPTURE_DEFAULT_MAX_INPUT},
    {"capture", "max-random", offsetof(Settings, max_random), 4 * MEGABYTE},
    {"capture", "max-network", offsetof(Settings, max_network), 16 * MEGABYTE},
    {"replay", "max-memory", offsetof(Settings, max_memory), 4096 * MEGABYTE},
    {"replay", "max-output", offsetof(Settings, max_output), 1024 * MEGABYTE},
    {"replay", "max-disk", offsetof(Settings, max_disk), 1024 * MEGABYTE},
    {"replay", "max-processes", offsetof(Settings, max_processes), 512},
};

typedef enum {
    SCOPE_USER,
    SCOPE_PROJECT,
} Scope;

bool settings_parse_size(const char *text, int64_t *size) {
    static const char *const units[][3] = {
        {"", "b", "bytes"}, {"k", "kb", "kib"}, {"m", "mb", "mib"},
        {"g", "gb", "gib"}, {"t", "tb", "tib"},
    };
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_ascii_strdown(end, -1));
    if (end == text || (size_t)(end - text) > strspn(text, " 0123456789."))
        return false;
    for (size_t power = 0; power < G_N_ELEMENTS(units); power++)
        for (size_t i = 0; i < G_N_ELEMENTS(*units); i++)
            if (strcmp(unit, units[power][i]) == 0) {
                value *= (double)(INT64_C(1) << (10 * power));
                *size = value < 0x1p60 ? (int64_t)value : 0;
                return value < 0x1p60;
            }
    return false;
}

char *settings_value(GKeyFile *file, const char *group, const char *key) {
    char *value = g_key_file_get_value(file, group, key, NULL);
    if (value)
        value[strcspn(value, "#")] = '\0';
    return value ? g_strstrip(value) : NULL;
}

static void apply(Settings *settings, GKeyFile *file, const char *path, Scope scope) {
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *text = settings_value(file, limits[i].group, limits[i].key);
        int64_t *slot = G_STRUCT_MEMBER_P(settings, limits[i].offset);
        int64_t value = 0;
        if (text && settings_parse_size(text, &value))
            *slot = scope == SCOPE_PROJECT ? MIN(*slot, value) : value;
        else if (text)
            g_ptr_array_add(
                settings->problems,
                g_strdup_printf("%s: %s.%s is \"%s\", not a number such as 512 or 256MB", path,
                                limits[i].group, limits[i].key, text));
    }
    g_autofree char *paths = settings_value(file, "tests", "paths");
    if (paths) {
        g_strfreev(settings->test_paths);
        settings->test_paths = g_strsplit_set(paths, ";, \t", -1);
    }
}

/* One that is not there is empty. */
static bool read_file(GKeyFile *file, const char *path, GError **error) {
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    g_autofree char *text = NULL;
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR || FAIL_ERRNO(error, "cannot read it");
    if (stamp.size > MEGABYTE)
        return FAIL(error, "it is larger than 1 MB");
    return g_file_get_contents(path, &text, NULL, error) &&
           g_key_file_load_from_data(
               file,
               g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text,
               (gsize)-1, G_KEY_FILE_KEEP_COMMENTS, error);
}

static void load_file(Settings *settings, const char *path, Scope scope, const char *root) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_file(file, path, &error))
        g_ptr_array_add(settings->problems, g_strdup_printf("%s: %s", path, error->message));
    apply(settings, file, path, scope);
    if (scope == SCOPE_USER)
        sharing_apply(settings, file, path, error ? NULL : root);
    else
        sharing_refuse(settings, file, path);
}

bool settings_save(const char *group, const char *key, const char *value, GError **error) {
    char path[PATH_MAX];
    if (!home_settings_file(path))
        return FAIL(error, "neither HOME nor XDG_CONFIG_HOME says where the settings are");
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!read_file(file, path, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    g_autofree char *old = settings_value(file, group, key);
    if (g_strcmp0(old, value) == 0)
        return true;
    g_key_file_set_value(file, group, key, value);
    gsize size = 0;
    char *text = g_key_file_to_data(file, &size, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, size);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return file_save(path, bytes, 0600, error);
}

Settings *settings_load(const char *root) {
    Settings *settings = g_new0(Settings, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        G_STRUCT_MEMBER(int64_t, settings, limits[i].offset) = limits[i].standard;
    settings->test_paths = g_strsplit("test/ tests/ test_* *_test.*", " ", -1);
    settings->upload_delay = NS_PER_S * 24 * 3600;
    settings->problems = strings_new();
    char path[PATH_MAX];
    if (home_settings_file(path))
        load_file(settings, path, SCOPE_USER, root);
    if (root) {
        g_autofree char *project = g_build_filename(root, SETTINGS_PROJECT_FILE, NULL);
        load_file(settings, project, SCOPE_PROJECT, root);
    }
    return settings;
}

void settings_free(Settings *settings) {
    g_strfreev(settings->test_paths);
    g_free(settings->server);
    g_free(settings->ca_file);
    g_ptr_array_unref(settings->problems);
    g_free(settings);
}

bool settings_is_test_path(const Settings *settings, const char *path) {
    for (char **pattern = settings->test_paths; *pattern; pattern++) {
        g_autofree char *full =
            g_strconcat(*pattern, g_str_has_suffix(*pattern, "/") ? "*" : "", NULL);
        int flags = g_str_has_suffix(*pattern, "/") ? 0 : FNM_PATHNAME;
        /* A pattern may match from any folder on. */
        for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
            if (fnmatch(full, rest, flags) == 0)
                return true;
    }
    return false;
}
