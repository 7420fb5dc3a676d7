/* Finds the server to talk to, and the token for it. Saved tokens are in a file beside the user's
 * settings. */
#include "share/remote/remote.h"

#include "monitor/home/home.h"
#include "project/settings/settings.h"
#include "util/access_token.h"
#include "util/fields.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#define TOKENS_FILE "tokens.json"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

static char *part_of(CURLU *url, CURLUPart which) {
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    return g_ascii_strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

/* libcurl parses the address, so that the host that is checked here is the one that it will connect
 * to. */
static bool set_url(Remote *remote, const char *given, GError **error) {
    g_autofree char *text = g_strstrip(g_strdup(given));
    g_autoptr(CURLU) url = curl_url();
    bool is_valid = curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    g_autofree char *scheme = is_valid ? part_of(url, CURLUPART_SCHEME) : NULL;
    g_autofree char *host = part_of(url, CURLUPART_HOST);
    g_autofree char *user = part_of(url, CURLUPART_USER);
    if (user)
        return FAIL(error, "a server's address takes no user or password; see `afid login`");
    if (!scheme || !host || !word_list_has("http https ", scheme, strlen(scheme)) ||
        strpbrk(text, "?#"))
        return FAIL(error, "\"%s\" is no server's address, such as https://faults.example.org",
                    text);
    remote->url = part_of(url, CURLUPART_URL);
    for (size_t length = strlen(remote->url); remote->url[length - 1] == '/'; length--)
        remote->url[length - 1] = '\0';
    remote->is_local = is_loopback(host);
    remote->is_private = remote->is_local || strcmp(scheme, "https") == 0;
    return true;
}

static char *tokens_path(void) {
    char settings[PATH_MAX];
    g_autofree char *folder = home_settings_file(settings) ? g_path_get_dirname(settings) : NULL;
    return folder ? g_build_filename(folder, TOKENS_FILE, NULL) : NULL;
}

static json_t *read_tokens(const char *path, GError **error) {
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return json_object();
    g_autofree char *text = text_load(path, error);
    if (!text)
        return NULL;
    json_error_t mistake;
    g_autoptr(json_t) tokens =
        text[strspn(text, " \t\r\n")] ? json_loads(text, 0, &mistake) : json_object();
    if (json_is_object(tokens))
        return g_steal_pointer(&tokens);
    /* After " near ", jansson quotes the text, which may be a token. */
    g_auto(GStrv) cause = g_strsplit(tokens ? "'{' expected" : mistake.text, " near ", 2);
    return FAIL_WITH(
        NULL, error,
        "%s:%d: this is no JSON object (%s); correct it, or remove the file and log in again", path,
        tokens ? 1 : mistake.line, cause[0]);
}

static const char *variable(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* AFID_TOKEN is meant for the configured server, and must not be sent to another that the command
 * names. */
static bool find_token(Remote *remote, const char *usual_url, GError **error) {
    g_autoptr(Remote) usual = g_new0(Remote, 1);
    if (variable("AFID_TOKEN") && usual_url && set_url(usual, usual_url, NULL) &&
        strcmp(usual->url, remote->url) == 0)
        return remote_set_token(remote, variable("AFID_TOKEN"), "AFID_TOKEN", error);
    g_autofree char *path = tokens_path();
    g_autoptr(json_t) tokens = read_tokens(path, error);
    const char *token = field_text(tokens, remote->url);
    return tokens && (!token || remote_set_token(remote, token, path, error));
}

Remote *remote_new(const char *url, GError **error) {
    g_autoptr(Settings) settings = settings_load(NULL);
    g_autoptr(Remote) remote = g_new0(Remote, 1);
    remote->cancel_fd = -1;
    remote->ca_file =
        g_strdup(variable("SSL_CERT_FILE") ? variable("SSL_CERT_FILE") : settings->ca_file);
    const char *usual = variable("AFID_SERVER") ? variable("AFID_SERVER") : settings->server;
    url = url ? url : usual;
    if (!url)
        error_set(error, AFID_ERROR_FAILED, 0, "no server is set; see `afid login URL`%s%s",
                  settings->problems->len ? "; " : "",
                  settings->problems->len ? (const char *)settings->problems->pdata[0] : "");
    return url && set_url(remote, url, error) && find_token(remote, usual, error)
               ? g_steal_pointer(&remote)
               : NULL;
}

void remote_free(Remote *remote) {
    g_free(remote->url);
    g_free(remote->token);
    g_free(remote->ca_file);
    g_free(remote);
}

bool remote_set_token(Remote *remote, const char *text, const char *source, GError **error) {
    g_autofree char *token = access_token_read(text, error);
    if (!token) {
        g_prefix_error(error, "%s: ", source);
        return false;
    }
    if (!remote->is_private)
        return FAIL(error,
                    "a token goes over plain HTTP only to this machine, and not to %s; use https",
                    remote->url);
    string_replace(&remote->token, g_steal_pointer(&token));
    return true;
}

bool remote_needs_token(const Remote *remote, GError **error) {
    return remote->token ||
           FAIL(error, "there is no token for %s; see `afid login URL`", remote->url);
}

bool remote_save(const Remote *remote, GError **error) {
    g_autofree char *path = tokens_path();
    g_autoptr(json_t) tokens = read_tokens(path, error);
    if (!tokens || !settings_save(SETTINGS_OF_USER, NULL, setting_find("server.url", NULL),
                                  remote->url, error))
        return false;
    json_object_set_new(tokens, remote->url, json_string(remote->token));
    char *text = json_dumps(tokens, JSON_INDENT(2));
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return file_save(path, bytes, 0600, error);
}
