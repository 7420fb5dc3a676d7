/* Writes the man pages from the same data as --help, so that the two cannot differ. */
#include "full.h"

#include "project/settings/settings.h"

extern const char afid_page[], settings_page[];

static void add_text(GString *page, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\"", 0);
    g_string_append_printf(page, "\\&%s", escaped->str);
}

static void add_line(GString *page, const char *text) {
    add_text(page, text);
    g_string_append_c(page, '\n');
}

static void add_item(GString *page, const char *name, const char *value, const char *summary) {
    g_string_append(page, ".TP\n\\fB");
    add_text(page, name);
    g_string_append(page, value && *value ? "\\fR " : "\\fR");
    add_line(page, value ? value : "");
    add_line(page, summary);
}

static void add_option(GString *page, const GOptionEntry *option) {
    g_autofree char *name =
        option->short_name ? g_strdup_printf("-%c, --%s", option->short_name, option->long_name)
                           : g_strconcat("--", option->long_name, NULL);
    add_item(page, name, option->arg_description, option->description);
}

static bool save(const char *folder, const char *name, GString *page, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0777);
    g_string_replace(page, "@VERSION@", AFID_VERSION, 0);
    return file_save_text(path, page->str, 0666, error);
}

static bool write_command(const Command *command, const char *folder, GError **error) {
    g_autofree char *title = g_ascii_strup(command->name, -1);
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(page, ".TH AFID\\-%s 1 \"\" \"afid @VERSION@\"\n.SH NAME\nafid\\-%s \\- ",
                    title, command->name);
    add_line(page, command->summary);
    g_string_append_printf(page, ".SH SYNOPSIS\n.B afid %s\n[OPTION...]\n", command->name);
    add_line(page, command->usage);
    g_string_append(page, ".SH OPTIONS\n");
    for (const GOptionEntry *option = cli_options(command); option->long_name; option++)
        add_option(page, option);
    add_item(page, "-h, --help", NULL, "Show help");
    g_string_append(page, ".SH EXAMPLE\n.EX\n");
    add_line(page, command->example);
    g_string_append(page, ".EE\n.SH SEE ALSO\n.BR afid (1),\n.BR afid.conf (5),\n"
                          "and commands.md in share/doc/afid of the installation.\n");
    g_autofree char *name = g_strconcat("man1/afid-", command->name, ".1", NULL);
    return save(folder, name, page, error);
}

static bool write_overview(const char *folder, GError **error) {
    g_autoptr(GString) page = g_string_new(afid_page);
    g_autoptr(GString) items = g_string_new(NULL);
    for (const WrapperOption *option = wrapper_options; option->name; option++)
        add_item(items, option->name, option->value, option->summary);
    g_string_replace(page, "@OPTIONS@\n", items->str, 1);
    g_string_truncate(items, 0);
    for (const Command *const *command = all_commands; *command; command++)
        add_item(items, (*command)->name, (*command)->usage, (*command)->summary);
    g_string_replace(page, "@COMMANDS@\n", items->str, 1);
    return save(folder, "man1/afid.1", page, error);
}

static bool write_settings(const char *folder, GError **error) {
    g_autoptr(GString) page = g_string_new(settings_page);
    g_autoptr(GString) items = g_string_new(NULL);
    for (const SettingKey *key = setting_keys; key->name; key++) {
        g_autofree char *value =
            *key->default_value ? g_strconcat("= ", key->default_value, NULL) : NULL;
        add_item(items, key->name, value, key->summary);
    }
    g_string_replace(page, "@KEYS@\n", items->str, 1);
    return save(folder, "man5/afid.conf.5", page, error);
}

bool manual_write(const char *folder, GError **error) {
    for (const Command *const *command = all_commands; *command; command++)
        if (!write_command(*command, folder, error))
            return false;
    return write_overview(folder, error) && write_settings(folder, error);
}
