/* Where faults go, and which of them go there unasked. */
#include "settings_parts.h"

#include "files.h"
#include "paths.h"
#include "words.h"

#define UPLOAD_GROUP "upload"

static bool parse_duration(const char *text, int64_t *duration) {
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"s sec secs second seconds ", 1},
                 {"m min mins minute minutes ", 60},
                 {"h hour hours ", 3600},
                 {"d day days ", 24 * 3600},
                 {"w week weeks ", 7 * 24 * 3600}};
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_ascii_strdown(end, -1));
    if (end == text || (size_t)(end - text) > strspn(text, "0123456789."))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if ((value == 0 && !*unit) || words_contain(units[i].names, unit, strlen(unit))) {
            *duration = (int64_t)MIN(value * units[i].seconds * (double)NS_PER_S, 0x1p60);
            return true;
        }
    return false;
}

/* NULL unless it is absolute or starts at the home folder. */
static char *resolve(const char *given) {
    g_autofree char *text = g_strstrip(g_strdup(given));
    size_t length = strlen(text);
    bool is_quoted = length > 1 && strchr("\"'", text[0]) && text[length - 1] == text[0];
    g_autofree char *plain = g_strndup(text + is_quoted, length - 2 * (size_t)is_quoted);
    const char *rest = path_below(plain, "~");
    g_autofree char *path = rest ? g_build_filename(g_get_home_dir(), rest, NULL) : g_strdup(plain);
    return path[0] == '/' ? path_resolve(path) : NULL;
}

static void complain(Settings *settings, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void complain(Settings *settings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(settings->problems, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* The deepest folder around the project decides. A group that makes no sense may have been meant
 * to exempt one, so then nothing leaves. */
static void apply_modes(Settings *settings, GKeyFile *file, const char *path, const char *root) {
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    size_t deepest = 0;
    bool is_clear = true;
    for (char **group = groups; *group; group++) {
        const char *named = words_after(*group, UPLOAD_GROUP);
        g_autofree char *mode = named ? settings_value(file, *group, "mode") : NULL;
        g_autofree char *folder = named && *named == ' ' ? resolve(named) : NULL;
        if (!named || (!*named && !mode))
            continue;
        bool is_auto = mode && g_ascii_strcasecmp(mode, "auto") == 0;
        bool is_valid = is_auto || (mode && g_ascii_strcasecmp(mode, "ask") == 0);
        if (!folder || !is_valid)
            complain(settings,
                     folder
                         ? "%s: [%s] needs mode = auto or mode = ask; nothing is uploaded unasked"
                         : "%s: [%s] needs a folder, as in [upload ~/code]; nothing is uploaded "
                           "unasked",
                     path, *group);
        is_clear &= folder && is_valid;
        if (folder && root && path_below(root, folder) && strlen(folder) >= deepest) {
            settings->uploads = is_auto;
            deepest = strlen(folder);
        }
    }
    settings->uploads &= is_clear;
}

void sharing_apply(Settings *settings, GKeyFile *file, const char *path, const char *root) {
    g_autofree char *delay = settings_value(file, UPLOAD_GROUP, "delay");
    g_autofree char *ca_file = settings_value(file, "server", "ca-file");
    settings->server = settings_value(file, "server", "url");
    settings->ca_file = ca_file ? resolve(ca_file) : NULL;
    if (ca_file && !settings->ca_file)
        complain(settings, "%s: server.ca-file is \"%s\", not an absolute path", path, ca_file);
    apply_modes(settings, file, path, root);
    if (delay && !parse_duration(delay, &settings->upload_delay)) {
        complain(settings,
                 "%s: upload.delay is \"%s\", not a time such as 90m or 2d; nothing is uploaded "
                 "unasked",
                 path, delay);
        settings->uploads = false;
    }
}

void sharing_refuse(Settings *settings, GKeyFile *file, const char *path) {
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        if (g_str_has_prefix(*group, UPLOAD_GROUP) || strcmp(*group, "server") == 0)
            complain(settings, "%s: [%s] is ignored, as only your own settings decide on uploads",
                     path, *group);
}
