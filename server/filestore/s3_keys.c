/* Reads keys from the variables, the files or the process that the AWS tools would use. No message
 * quotes a file or the process's stdout, since they hold secrets. */
#include "filestore/s3_credentials.h"

#include <signal.h>

enum {
    PROCESS_SECONDS = 30
};

const char *s3_variable(const char *name, const char *otherwise) {
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

static json_t *keys_new(const char *id, const char *secret, const char *session) {
    return json_pack("{ss*ss*ss*}", KEY_ID, id, KEY_SECRET, secret, KEY_SESSION, session);
}

static char *path_of(const char *variable, const char *name) {
    const char *given = s3_variable(variable, NULL);
    return given ? g_strdup(given) : g_build_filename(g_get_home_dir(), ".aws", name, NULL);
}

/* A file that is not there counts as empty. */
static GKeyFile *load_file(const char *path, GError **error) {
    static GRegex *comment;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&file);
    g_autofree char *text = text_load(path, error);
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *bare =
        g_regex_replace_literal(text_pattern(&comment, "^[ \\t]*;.*"), valid, -1, 0, "", 0, NULL);
    if (!g_key_file_load_from_data(file, bare, (gsize)-1, G_KEY_FILE_NONE, NULL))
        return FAIL_WITH(NULL, error, "%s has a line that is neither [PROFILE] nor NAME = VALUE",
                         path);
    return g_steal_pointer(&file);
}

static char *setting(GKeyFile *file, const char *section, const char *name) {
    g_autofree char *value = g_key_file_get_value(file, section, name, NULL);
    return value && *g_strstrip(value) ? g_steal_pointer(&value) : NULL;
}

/* The server blocks the signals that stop it, which its child must not inherit. */
static void prepare_child(void *unused G_GNUC_UNUSED) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm(PROCESS_SECONDS);
}

static json_t *run_process(const char *command, const char *source, GError **error) {
    g_auto(GStrv) words = NULL;
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_shell_parse_argv(command, NULL, &words, &cause) ||
        !g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, prepare_child, NULL, &output,
                      &complaint, &status, &cause))
        return FAIL_WITH(NULL, error, "cannot run %s: %s", source, cause->message);
    if (status == 0)
        return json_loads(output, 0, NULL);
    g_autofree char *said = text_printable(g_strstrip(complaint));
    return FAIL_WITH(NULL, error, "%s has failed%s%.300s", source, *said ? ": " : "", said);
}

static char *configured_process(const char *profile, GError **error) {
    g_autofree char *path = path_of("AWS_CONFIG_FILE", "config");
    g_autofree char *section =
        g_strconcat(strcmp(profile, "default") == 0 ? "" : "profile ", profile, NULL);
    g_autoptr(GKeyFile) file = load_file(path, error);
    return file ? setting(file, section, "credential_process") : NULL;
}

static json_t *load_profile(const char *profile, char **source, GError **error) {
    g_autofree char *path = path_of("AWS_SHARED_CREDENTIALS_FILE", "credentials");
    g_autoptr(GKeyFile) file = load_file(path, error);
    if (!file)
        return NULL;
    g_autofree char *id = setting(file, profile, "aws_access_key_id");
    g_autofree char *secret = setting(file, profile, "aws_secret_access_key");
    g_autofree char *session = setting(file, profile, "aws_session_token");
    if (id) {
        *source = g_strdup_printf("the profile %s in %s", profile, path);
        return keys_new(id, secret, session);
    }
    g_autofree char *command = setting(file, profile, "credential_process");
    if (!command && !(command = configured_process(profile, error)))
        return FAIL_WITH(NULL, error,
                         "a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or keys or a "
                         "credential_process for the profile %s in %s",
                         profile, path);
    *source = g_strdup_printf("the credential_process of the profile %s", profile);
    return run_process(command, *source, error);
}

/* The text goes into a header. */
static bool is_word(const char *text) {
    static GRegex *pattern;
    return text && text_matches(&pattern, "\\A[!-~]+\\z", text);
}

json_t *s3_keys_load(char **source, GError **error) {
    const char *id = s3_variable("AWS_ACCESS_KEY_ID", NULL);
    *source = id ? g_strdup("the environment") : NULL;
    g_autoptr(json_t) keys =
        id ? keys_new(id, s3_variable("AWS_SECRET_ACCESS_KEY", NULL),
                      s3_variable("AWS_SESSION_TOKEN", NULL))
           : load_profile(s3_variable("AWS_PROFILE", "default"), source, error);
    const char *session = field_text(keys, KEY_SESSION);
    if (is_word(field_text(keys, KEY_ID)) && field_text(keys, KEY_SECRET) &&
        (!session || is_word(session)))
        return g_steal_pointer(&keys);
    if (*source)
        error_set(error, AFID_ERROR_FAILED, 0, "%s does not give an access key and its secret",
                  *source);
    return NULL;
}
