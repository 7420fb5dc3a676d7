#include "cli.h"

#include "util/text.h"

#include <stdio.h>

typedef struct {
    char *value;
    const char *origin;
} Shown;

static Shown show(const Settings *settings, const SettingKey *key) {
    static const char *const overrides[][2] = {{"server.url", "AFID_SERVER"},
                                               {"server.ca-file", "SSL_CERT_FILE"}};
    for (size_t i = 0; i < G_N_ELEMENTS(overrides); i++) {
        const char *value = g_getenv(overrides[i][1]);
        if (strcmp(key->name, overrides[i][0]) == 0 && value && *value)
            return (Shown){g_strdup(value), overrides[i][1]};
    }
    const char *origin = g_hash_table_lookup(settings->origins, key->name);
    return (Shown){settings_show(settings, key), origin ? origin : "default"};
}

static json_t *json_of(const Settings *settings, const SettingKey *key) {
    Shown shown = show(settings, key);
    g_autofree char *value = shown.value;
    return json_pack("{sssoso}", "key", key->name, "value", shown_text(value), "origin",
                     shown_text(shown.origin));
}

static void print_table(const Settings *settings) {
    Table *table = table_begin("ccc", "KEY VALUE FROM");
    for (const SettingKey *key = setting_keys; key->name; key++) {
        Shown shown = show(settings, key);
        g_autofree char *value = shown.value;
        table_add(table, STYLE_PLAIN, "%s", key->name);
        table_add(table, STYLE_PLAIN, "%s", value);
        table_add(table, strcmp(shown.origin, "default") == 0 ? STYLE_FAINT : STYLE_PLAIN, "%s",
                  shown.origin);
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

static Exit list(const char *root, bool json) {
    g_autoptr(Settings) settings = settings_load(root);
    json_t *array = json ? json_array() : NULL;
    for (const SettingKey *key = setting_keys; array && key->name; key++)
        json_array_append_new(array, json_of(settings, key));
    if (array)
        output_json(array);
    else
        print_table(settings);
    report_problems(settings);
    return settings->problems->len > 0 ? EXIT_NO : EXIT_DONE;
}

static Exit get(const char *root, const SettingKey *key, bool json) {
    g_autoptr(Settings) settings = settings_load(root);
    Shown shown = show(settings, key);
    g_autofree char *value = shown.value;
    if (json)
        output_json(json_of(settings, key));
    else if (screen_get()->is_terminal)
        output_line("%s  (%s)", value, shown.origin);
    else
        output_line("%s", value);
    report_problems(settings);
    return g_hash_table_contains(settings->suspect_keys, key->name) ? EXIT_NO : EXIT_DONE;
}

/* Says so if another place has the last word. */
static Exit set(SettingsFile which, const char *root, const SettingKey *key, const char *value,
                GError **error) {
    if (!settings_save(which, root, key, value, error))
        return EXIT_TROUBLE;
    g_autoptr(Settings) settings = settings_load(root);
    Shown shown = show(settings, key);
    g_autofree char *now = shown.value;
    bool is_projects = strstr(shown.origin, "/" SETTINGS_PROJECT_FILE ":");
    if (value && (is_projects != (which == SETTINGS_OF_PROJECT) || !strchr(shown.origin, '/')))
        text_complain("that is saved, but here %s is %s (%s)%s", key->name, now, shown.origin,
                      which == SETTINGS_OF_PROJECT ? ", as a project can only lower a limit" : "");
    report_problems(settings);
    return EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    gboolean project = FALSE;
    const GOptionEntry options[] = {
        CLI_JSON(&json), CLI_FLAG("project", &project, "Change the project's .afid.conf"), {0}};
    if (!cli_parse(&config_command, arguments, options, G_MAXUINT, error))
        return EXIT_TROUBLE;
    const char *verb = arguments[1] ? arguments[1] : "list";
    static const char *const verbs[] = {"list", "get", "set", "unset", NULL};
    if (!cli_knows_verb(&config_command, verb, verbs, error))
        return EXIT_TROUBLE;
    guint count = g_strv_length(arguments);
    g_autofree char *root = context_likely_root();
    if (strcmp(verb, "list") == 0 && count <= 2)
        return list(root, json);
    bool sets = strcmp(verb, "set") == 0;
    if (sets ? count < 4 : count != 3 || strcmp(verb, "list") == 0)
        return cli_misuse(&config_command, error);
    const SettingKey *key = setting_find(arguments[2], error);
    if (!key)
        return EXIT_TROUBLE;
    if (strcmp(verb, "get") == 0)
        return get(root, key, json);
    g_autofree char *value = sets ? g_strstrip(g_strjoinv(" ", arguments + 3)) : NULL;
    return set(project ? SETTINGS_OF_PROJECT : SETTINGS_OF_USER, root, key, value, error);
}

const Command config_command = {"config", "list|get|set|unset [KEY [VALUE]]",
                                "show the settings and where they come from, or change one",
                                "afid config set capture.exclude '*.db private/'", run};
