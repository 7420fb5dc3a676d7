/* `afid config`: shows the settings and where they come from, or changes one. */
#include "command.h"

#include "faults/faults.h"
#include "print/table.h"
#include "project/settings/settings.h"

static gboolean project;

static const GOptionEntry options[] = {
    CLI_JSON,
    CLI_FLAG("project", &project, "Change the project's .afid.conf"),
    {0},
};

typedef struct {
    char *value;
    const char *origin;
} Setting;

static Setting in_effect(const Settings *settings, const SettingKey *key) {
    static const char *const overrides[][2] = {{"server.url", "AFID_SERVER"},
                                               {"server.ca-file", "SSL_CERT_FILE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++) {
        const char *value = g_getenv(overrides[i][1]);
        if (strcmp(key->name, overrides[i][0]) == 0 && value && *value)
            return (Setting){g_strdup(value), overrides[i][1]};
    }
    const char *origin = g_hash_table_lookup(settings->origins, key->name);
    return (Setting){settings_show(settings, key), origin ? origin : "default"};
}

static json_t *json_of(const Settings *settings, const SettingKey *key) {
    Setting setting = in_effect(settings, key);
    g_autofree char *value = setting.value;
    return json_pack("{sssoso}", "key", key->name, "value", shown_text(value), "origin",
                     shown_text(setting.origin));
}

static void print_table(const Settings *settings) {
    Table *table = table_begin("ccc", "KEY VALUE FROM");
    for (const SettingKey *key = setting_keys; key->name; key++) {
        Setting setting = in_effect(settings, key);
        g_autofree char *value = setting.value;
        table_add(table, STYLE_PLAIN, "%s", key->name);
        table_add(table, STYLE_PLAIN, "%s", value);
        table_add(table, strcmp(setting.origin, "default") == 0 ? STYLE_FAINT : STYLE_PLAIN, "%s",
                  setting.origin);
    }
    table_end(table);
}

static void report_problems(const Settings *settings) {
    (void)fflush(stdout);
    FOR_EACH (const char, problem, settings->problems)
        text_complain("%s%s", problem,
                      problem == settings->blocking_problem
                          ? " (until that is mended, no input is stored)"
                          : "");
}

static Exit list(const char *root) {
    g_autoptr(Settings) settings = settings_load(root);
    json_t *array = cli_wants_json ? json_array() : NULL;
    for (const SettingKey *key = setting_keys; array && key->name; key++)
        json_array_append_new(array, json_of(settings, key));
    if (array)
        output_json(array);
    else
        print_table(settings);
    report_problems(settings);
    return settings->problems->len > 0 ? EXIT_NO : EXIT_DONE;
}

static Exit get(const char *root, const SettingKey *key) {
    g_autoptr(Settings) settings = settings_load(root);
    Setting setting = in_effect(settings, key);
    g_autofree char *value = setting.value;
    if (cli_wants_json)
        output_json(json_of(settings, key));
    else if (screen_get()->is_terminal)
        output_line("%s  (%s)", value, setting.origin);
    else
        output_line("%s", value);
    report_problems(settings);
    return g_hash_table_contains(settings->suspect_keys, key->name) ? EXIT_NO : EXIT_DONE;
}

/* Warns if the saved value is overridden here, by another file or a variable. */
static Exit set(SettingsFile which, const char *root, const SettingKey *key, const char *value,
                GError **error) {
    if (!settings_save(which, root, key, value, error))
        return EXIT_TROUBLE;
    g_autoptr(Settings) settings = settings_load(root);
    Setting setting = in_effect(settings, key);
    g_autofree char *now = setting.value;
    bool is_projects = strstr(setting.origin, "/" SETTINGS_PROJECT_FILE ":");
    if (value && (is_projects != (which == SETTINGS_OF_PROJECT) || !strchr(setting.origin, '/')))
        text_complain("that is saved, but here %s is %s (%s)%s", key->name, now, setting.origin,
                      which == SETTINGS_OF_PROJECT ? ", as a project can only lower a limit" : "");
    report_problems(settings);
    return EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    const char *verb = arguments[0] ? arguments[0] : "list";
    static const char *const verbs[] = {"list", "get", "set", "unset", NULL};
    if (!cli_check_verb(verb, verbs, error))
        return EXIT_TROUBLE;
    guint count = g_strv_length(arguments);
    g_autofree char *root = faults_likely_root();
    if (strcmp(verb, "list") == 0 && count <= 1)
        return list(root);
    bool sets = strcmp(verb, "set") == 0;
    if (sets ? count < 3 : count != 2 || strcmp(verb, "list") == 0)
        return cli_usage_error(error);
    const SettingKey *key = setting_find(arguments[1], error);
    if (!key)
        return EXIT_TROUBLE;
    if (strcmp(verb, "get") == 0)
        return get(root, key);
    g_autofree char *value = sets ? g_strstrip(g_strjoinv(" ", arguments + 2)) : NULL;
    return set(project ? SETTINGS_OF_PROJECT : SETTINGS_OF_USER, root, key, value, error);
}

const Command config_command = {
    .name = "config",
    .usage = "list|get|set|unset [KEY [VALUE]]",
    .summary = "show the settings and where they come from, or change one",
    .example = "afid config set capture.exclude '*.db private/'",
    .options = options,
    .max_arguments = G_MAXUINT,
    .run = run,
};
