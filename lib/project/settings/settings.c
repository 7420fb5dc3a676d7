/* Loads the settings: applies the user's file and the project's to the defaults, and notes each
 * mistake. */
#include "project/settings/settings_parts.h"

#include "monitor/home/home.h"

enum {
    MAX_PROBLEMS = 20
};

typedef struct {
    Settings *settings;
    SettingsFile which;
    const char *path;
    guint number;       /* of the line */
    GHashTable *depths; /* by key: the length of the folder that has set it */
    GHashTable *seen;   /* the set of keys that this file has set */
} Reader;

static bool starts_known_group(const char *group) {
    for (const SettingKey *key = setting_keys; key->name; key++)
        if (setting_is_in(key, group))
            return true;
    return false;
}

/* Takes `problem`, and marks the keys that it may concern: those of `group`, or all if that is
 * NULL. */
static void note_problem(const Reader *reader, const char *group, char *problem) {
    Settings *settings = reader->settings;
    bool narrows = !settings->blocking_problem && (!group || strcmp(group, "capture") == 0);
    settings->blocking_problem = narrows ? problem : settings->blocking_problem;
    if (narrows || settings->problems->len < MAX_PROBLEMS)
        g_ptr_array_add(settings->problems, problem);
    else
        g_free(problem);
    for (const SettingKey *key = setting_keys; key->name; key++)
        if ((!group || setting_is_in(key, group)) &&
            (reader->which == SETTINGS_OF_USER || key->rights != PROJECT_CANNOT_SET))
            set_add(settings->suspect_keys, key->name);
}

G_GNUC_PRINTF(3, 4)
static void complain(const Reader *reader, const char *group, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    note_problem(reader, group, g_strdup_printf("%s:%u: %s", reader->path, reader->number, cause));
}

static char *group_of(const SettingKey *key) {
    return g_strndup(key->name, strcspn(key->name, "."));
}

static void store_value(Settings *settings, const SettingKey *key, Value *value) {
    void *slot = G_STRUCT_MEMBER_P(settings, key->offset);
    if (key->type == SETTING_PATTERNS) {
        g_clear_pointer((GPtrArray **)slot, g_ptr_array_unref);
        *(GPtrArray **)slot = g_steal_pointer(&value->patterns);
    } else if (key->type == SETTING_TEXT || key->type == SETTING_REGEX ||
               key->type == SETTING_FILE) {
        string_replace(slot, g_steal_pointer(&value->text));
    } else if (key->type == SETTING_MODE || key->type == SETTING_FLAG) {
        *(bool *)slot = value->number;
    } else {
        *(int64_t *)slot = value->number;
    }
}

/* Patterns add to those set so far. A project's number counts only if it is lower than the
 * user's. */
static void take_value(const Reader *reader, const SettingKey *key, Value *value) {
    Settings *settings = reader->settings;
    void *slot = G_STRUCT_MEMBER_P(settings, key->offset);
    bool narrows = reader->which == SETTINGS_OF_PROJECT && key->rights == PROJECT_NARROWS;
    bool is_first = set_add(reader->seen, key->name);
    bool adds = key->type == SETTING_PATTERNS && (narrows || !is_first);
    if (adds)
        strings_add_all(narrows && slot == &settings->include ? settings->project_include
                                                              : *(GPtrArray **)slot,
                        value->patterns);
    else if (narrows && value->number > *(int64_t *)slot)
        return;
    else
        store_value(settings, key, value);
    const char *earlier = adds ? g_hash_table_lookup(settings->origins, key->name) : NULL;
    g_hash_table_replace(settings->origins, g_strdup(key->name),
                         g_strdup_printf("%s%s%s:%u", earlier ? earlier : "", earlier ? ", " : "",
                                         reader->path, reader->number));
}

/* Of the [upload FOLDER] groups that set the key, the deepest folder that holds the project
 * decides. */
static void take_folder_value(const Reader *reader, const Line *line, const SettingKey *key,
                              Value *value) {
    g_autofree char *folder = line->folder ? value_resolve_path(line->folder) : NULL;
    const char *root = reader->settings->root;
    size_t deepest = GPOINTER_TO_SIZE(g_hash_table_lookup(reader->depths, key->name));
    if (!folder) {
        complain(reader, UPLOAD_GROUP, "[upload] needs a folder for %s, as in [upload ~/code]",
                 key->name);
    } else if (root && path_below(root, folder) && strlen(folder) >= deepest) {
        g_hash_table_replace(reader->depths, g_strdup(key->name), GSIZE_TO_POINTER(strlen(folder)));
        take_value(reader, key, value);
    }
}

static void take_assignment(const Reader *reader, const Line *line) {
    g_autofree char *name = line_name(line);
    g_autoptr(GError) error = NULL;
    const SettingKey *key = setting_find(name, &error);
    const SettingKey *meant = key ? key : setting_nearest(name);
    g_autofree char *group = meant ? group_of(meant) : NULL;
    g_auto(Value) value = {0};
    if (!key)
        complain(reader,
                 !starts_known_group(line->group)            ? group
                 : !group || strcmp(group, line->group) == 0 ? line->group
                                                             : NULL,
                 "%s", error->message);
    else if (reader->which == SETTINGS_OF_PROJECT && key->rights == PROJECT_CANNOT_SET)
        complain(reader, group, "%s is ignored, as only your own settings decide on that",
                 key->name);
    else if (!value_parse(key, line->value, &value, &error))
        complain(reader, group, "%s %s", key->name, error->message);
    else if (key->is_per_folder)
        take_folder_value(reader, line, key, &value);
    else if (line->folder)
        complain(reader, group, "%s holds for all folders, and belongs below [%s]", key->name,
                 group);
    else
        take_value(reader, key, &value);
}

/* An empty [upload FOLDER] is a mistake, because it may have been meant to exempt that
 * folder from uploads. */
static void check_header(const Reader *reader, const GPtrArray *lines) {
    const Line *header = lines->pdata[reader->number - 1];
    guint next = reader->number;
    while (next < lines->len && !((Line *)lines->pdata[next])->key &&
           !((Line *)lines->pdata[next])->is_header)
        next++;
    if (header->folder && strcmp(header->group, UPLOAD_GROUP) == 0 &&
        (next == lines->len || ((Line *)lines->pdata[next])->is_header))
        complain(reader, UPLOAD_GROUP, "[upload %s] needs mode = auto or mode = ask",
                 header->folder);
}

static void load_file(Settings *settings, SettingsFile which, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GPtrArray) lines = lines_read(path, &error);
    g_autoptr(GHashTable) depths = table_new(NULL);
    Reader reader = {settings, which, path, .depths = depths, .seen = seen};
    if (!lines) {
        note_problem(&reader, NULL, g_strdup(error->message));
        return;
    }
    FOR_EACH (const Line, line, lines) {
        reader.number = line_index + 1;
        if (line->mistake)
            complain(&reader, NULL, "%s", line->mistake);
        else if (line->is_header)
            check_header(&reader, lines);
        else if (line->key)
            take_assignment(&reader, line);
    }
}

Settings *settings_load(const char *root) {
    Settings *settings = g_new0(Settings, 1);
    *settings = (Settings){.root = g_strdup(root),
                           .project_include = strings_new(),
                           .origins = table_new(g_free),
                           .suspect_keys = table_new(NULL),
                           .problems = strings_new()};
    for (const SettingKey *key = setting_keys; key->name; key++) {
        g_auto(Value) value = {0};
        value_parse(key, key->default_value, &value, NULL);
        store_value(settings, key, &value);
    }
    char path[PATH_MAX];
    if (home_settings_file(path))
        load_file(settings, SETTINGS_OF_USER, path);
    g_autofree char *project = root ? g_build_filename(root, SETTINGS_PROJECT_FILE, NULL) : NULL;
    if (project)
        load_file(settings, SETTINGS_OF_PROJECT, project);
    settings->exclude_targets = patterns_find_targets(settings->exclude, root);
    settings->secret_targets = settings_secret_files_in(root);
    /* After a mistake, err on the side of sending nothing and losing nothing. */
    settings->uploads &= !g_hash_table_contains(settings->suspect_keys, "upload.mode");
    settings->is_public &= !g_hash_table_contains(settings->suspect_keys, "upload.public");
    settings->anonymizes |= g_hash_table_contains(settings->suspect_keys, "upload.anonymize");
    settings->keeps_all =
        g_hash_table_contains(settings->suspect_keys, "storage.keep-unreproduced");
    return settings;
}

void settings_free(Settings *settings) {
    for (const SettingKey *key = setting_keys; key->name; key++)
        store_value(settings, key, &(Value){0});
    g_ptr_array_unref(settings->project_include);
    g_ptr_array_unref(settings->exclude_targets);
    g_ptr_array_unref(settings->secret_targets);
    g_hash_table_unref(settings->origins);
    g_hash_table_unref(settings->suspect_keys);
    g_ptr_array_unref(settings->problems);
    g_free(settings->root);
    g_free(settings);
}
