/* The systemd hook: a user unit that keeps the daemon running. It is enabled by making its symlink,
 * which works even where no user manager runs yet. */
#include "project/hooks/hooks_parts.h"

#include "monitor/home/home.h"

#define UNIT "afid.service"

static bool find_unit(char unit[PATH_MAX], char link[PATH_MAX], GError **error) {
    return (home_config_path("systemd/user/" UNIT, unit) &&
            home_config_path("systemd/user/default.target.wants/" UNIT, link)) ||
           FAIL(error, "HOME is not set");
}

/* Appends `start` and `word` as one quoted word of a unit file. */
static void add_word(GString *text, const char *start, const char *word) {
    g_autofree char *escaped = g_strescape(word, NULL);
    g_autoptr(GString) quoted = g_string_new(escaped);
    g_string_replace(quoted, "%", "%%", 0);
    g_string_append_printf(text, "%s\"%s%s\"", text->len ? " " : "", start, quoted->str);
}

static GString *unit_text(GError **error) {
    g_autofree char *template_path = installation_path("share/afid/" UNIT ".in");
    g_autofree char *wrapper = installation_path("bin/afid");
    g_autofree char *template = NULL;
    char home[HOME_PATH_MAX];
    int cause = home_find(home);
    if (cause || !g_file_get_contents(template_path, &template, NULL, error)) {
        error_set(error, AFID_ERROR_FAILED, cause, "cannot use AFID_HOME");
        return NULL;
    }
    g_autoptr(GString) program = g_string_new(NULL);
    g_autoptr(GString) variables = g_string_new(NULL);
    add_word(program, "", wrapper);
    add_word(variables, "AFID_HOME=", home);
    if (g_getenv("XDG_CONFIG_HOME"))
        add_word(variables, "XDG_CONFIG_HOME=", g_getenv("XDG_CONFIG_HOME"));
    GString *text = g_string_new(template);
    g_string_replace(text, "@PROGRAM@", program->str, 1);
    g_string_replace(text, "@VARIABLES@", variables->str, 1);
    return text;
}

static bool run_systemctl(char *verb, char *unit) {
    int status = -1;
    return g_spawn_sync(NULL, (char *[]){"systemctl", "--user", verb, unit, NULL}, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                            G_SPAWN_STDERR_TO_DEV_NULL,
                        NULL, NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

static bool remove_files(const char *unit, const char *link, GError **error) {
    if (!marked_line_is_in(unit))
        return access(unit, F_OK) < 0 ||
               FAIL(error, "%s was not written by afid, and stays as it is", unit);
    g_autofree char *wanted = g_path_get_dirname(link);
    unlink(link);
    rmdir(wanted);
    return marked_line_remove(unit, NULL, error);
}

static bool install(const HookRequest *request, GError **error) {
    char unit[PATH_MAX];
    char link[PATH_MAX];
    g_autoptr(GString) text = find_unit(unit, link, error) ? unit_text(error) : NULL;
    if (!text || !remove_files(unit, link, error) ||
        !marked_line_add(unit, &(MarkedLine){"", text->str, false}, error))
        return false;
    g_autofree char *wanted = g_path_get_dirname(link);
    if (g_mkdir_with_parents(wanted, 0777) < 0 || (symlink(unit, link) < 0 && errno != EEXIST))
        return FAIL_ERRNO(error, "cannot make %s", link);
    bool runs = run_systemctl("daemon-reload", NULL) && run_systemctl("restart", UNIT);
    hook_remark(request,
                runs ? "%s is enabled, and runs"
                     : "%s is enabled; no systemd answers now, so it starts at your next login",
                unit);
    return true;
}

static bool uninstall(const HookRequest *request, GError **error) {
    (void)request;
    char unit[PATH_MAX];
    char link[PATH_MAX];
    if (!find_unit(unit, link, error))
        return false;
    bool was_there = marked_line_is_in(unit);
    if (was_there)
        run_systemctl("stop", UNIT);
    if (!remove_files(unit, link, error))
        return false;
    if (was_there)
        run_systemctl("daemon-reload", NULL);
    return true;
}

static bool is_active(const HookRequest *request) {
    (void)request;
    char unit[PATH_MAX];
    char link[PATH_MAX];
    return find_unit(unit, link, NULL) && marked_line_is_in(unit);
}

const Hook systemd_hook = {"systemd", install, uninstall, is_active};
