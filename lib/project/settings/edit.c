/* Changes one value in a settings file, and keeps all its other lines and comments. */
#include "project/settings/settings_parts.h"

#include "monitor/home/home.h"

typedef struct {
    const SettingKey *key;
    const char *value;
    const char *folder; /* of its group, or NULL */
    const char *ending; /* of the file's lines */
} Edit;

static bool has_folder(const Line *line, const Edit *edit) {
    g_autofree char *folder = line->folder ? value_resolve_path(line->folder) : NULL;
    return line->folder ? folder && g_strcmp0(folder, edit->folder) == 0 : !edit->folder;
}

static bool is_in_group(const Line *line, const Edit *edit) {
    return setting_is_in(edit->key, line->group) && has_folder(line, edit);
}

static bool sets_key(const Line *line, const Edit *edit) {
    g_autofree char *name = line->key ? line_name(line) : NULL;
    return name && setting_find(name, NULL) == edit->key && has_folder(line, edit);
}

/* The line that the value replaces or else follows, or NULL. */
static const Line *find_place(const GPtrArray *lines, const Edit *edit) {
    const Line *last = NULL;
    FOR_EACH (const Line, line, lines) {
        if (sets_key(line, edit))
            return line;
        last = is_in_group(line, edit) && (line->key || line->is_header) ? line : last;
    }
    return last;
}

static void end_line(GString *text, const Edit *edit) {
    if (text->len > 0 && !strchr("\r\n", text->str[text->len - 1]))
        g_string_append(text, edit->ending);
}

/* `old` is the line that it replaces, or NULL. */
static void add_assignment(GString *text, const Edit *edit, const Line *old) {
    end_line(text, edit);
    g_string_append_printf(text, "%.*s%s = %s%s%s", old ? (int)strspn(old->raw, " \t") : 0,
                           old ? old->raw : "", old ? old->key : strchr(edit->key->name, '.') + 1,
                           edit->value, old ? old->comment : "", edit->ending);
}

static void add_header(GString *text, const Edit *edit) {
    end_line(text, edit);
    g_string_append_printf(text, "%s[%.*s%s%s]%s", text->len ? edit->ending : "",
                           (int)strcspn(edit->key->name, "."), edit->key->name,
                           edit->folder ? " " : "", edit->folder ? edit->folder : "", edit->ending);
}

/* Whether the line at `index` is the header of a folder whose last key the edit takes out. */
static bool is_emptied_header(const GPtrArray *lines, guint index, const Edit *edit) {
    const Line *header = lines->pdata[index];
    if (edit->value || !edit->folder || !header->is_header || !is_in_group(header, edit))
        return false;
    for (guint i = index + 1; i < lines->len && !((Line *)lines->pdata[i])->is_header; i++)
        if (((Line *)lines->pdata[i])->key && !sets_key(lines->pdata[i], edit))
            return false;
    return true;
}

static GString *apply_edit(const GPtrArray *lines, const Edit *edit) {
    GString *text = g_string_new(NULL);
    const Line *place = edit->value ? find_place(lines, edit) : NULL;
    FOR_EACH (const Line, line, lines) {
        bool goes = sets_key(line, edit) || is_emptied_header(lines, line_index, edit);
        if (!goes)
            g_string_append(text, line->raw);
        if (line == place)
            add_assignment(text, edit, goes ? line : NULL);
    }
    if (edit->value && !place) {
        add_header(text, edit);
        add_assignment(text, edit, NULL);
    }
    return text;
}

/* Whether the value would be read back as it was given, and not as a comment or as several
 * lines. */
static bool reads_back(const Edit *edit) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GString) text = apply_edit(none, edit);
    g_autoptr(GPtrArray) lines = lines_parse(text->str);
    const Line *line = lines->len == 2 ? lines->pdata[1] : NULL;
    return line && sets_key(line, edit) && !*line->comment;
}

static bool check_edit(const Edit *edit, SettingsFile which, const char *root, GError **error) {
    const SettingKey *key = edit->key;
    g_auto(Value) value = {0};
    if (!root && (which == SETTINGS_OF_PROJECT || key->is_per_folder))
        return FAIL(error, "%s is set for a project, and this folder is in none", key->name);
    if (!edit->value)
        return true;
    if (which == SETTINGS_OF_PROJECT && key->rights == PROJECT_CANNOT_SET)
        return FAIL(error, "only your own settings decide on %s; leave out --project", key->name);
    if (!value_parse(key, edit->value, &value, error)) {
        g_prefix_error(error, "%s ", key->name);
        return false;
    }
    return reads_back(edit) ||
           FAIL(error, "%s takes one line of UTF-8, with any # or ; in double quotes", key->name);
}

bool settings_save(SettingsFile which, const char *root, const SettingKey *key, const char *value,
                   GError **error) {
    Edit edit = {key, value, key->is_per_folder ? root : NULL, "\n"};
    char path[PATH_MAX];
    if (!check_edit(&edit, which, root, error))
        return false;
    if (which == SETTINGS_OF_PROJECT)
        g_snprintf(path, sizeof path, "%s/" SETTINGS_PROJECT_FILE, root);
    else if (!home_settings_file(path))
        return FAIL(error, "neither HOME nor XDG_CONFIG_HOME says where the settings are");
    g_autoptr(GPtrArray) lines = lines_read(path, error);
    if (!lines || (lines->len == 0 && !value))
        return lines != NULL;
    if (lines->len > 0 && g_str_has_suffix(((Line *)lines->pdata[0])->raw, "\r\n"))
        edit.ending = "\r\n";
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(apply_edit(lines, &edit));
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return file_rewrite(path, bytes, which == SETTINGS_OF_USER ? 0600 : 0666, error);
}
