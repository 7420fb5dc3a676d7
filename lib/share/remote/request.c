#include "share/remote/remote.h"

#include "util/fields.h"
#include "util/files.h"

#include <curl/curl.h>
#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_ANSWER = 32 << 20,
    CONNECT_S = 15,
    SILENCE_S = 180, /* the server checks a large bundle before it answers */
    MAX_RETRY_AFTER_S = 7 * 24 * 3600,
};

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

typedef struct {
    Remote *remote;
    const char *method;
    const char *route;
    GBytes *body; /* may be NULL */
    const char *type;
    int fd; /* gets the content of a success; or -1 */
    int64_t room;

    CURL *curl;
    GString *answer;
    bool has_begun;
    GError **error;
} Exchange;

static int status_of(CURL *curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static bool write_to_file(Exchange *exchange, const char *bytes, size_t size) {
    /* A server may ignore the range that was asked for. */
    bool starts_over = !exchange->has_begun && status_of(exchange->curl) == 200;
    exchange->has_begun = true;
    if (starts_over && (ftruncate(exchange->fd, 0) < 0 || lseek(exchange->fd, 0, SEEK_SET) < 0))
        return FAIL_ERRNO(exchange->error, "cannot write the download");
    if (lseek(exchange->fd, 0, SEEK_CUR) + (int64_t)size > exchange->room)
        return FAIL(exchange->error, "%s sends more than a bundle can be", exchange->remote->url);
    return file_write_all(exchange->fd, bytes, size) ||
           FAIL_ERRNO(exchange->error, "cannot write the download");
}

static size_t on_bytes(char *bytes, size_t one, size_t size, void *context) {
    Exchange *exchange = context;
    if (exchange->fd >= 0 && status_of(exchange->curl) / 100 == 2)
        return write_to_file(exchange, bytes, size) ? one * size : 0;
    g_string_append_len(exchange->answer, bytes, (gssize)size);
    return exchange->answer->len <= MAX_ANSWER ||
                   FAIL(exchange->error, "%s answers with more than %d MB", exchange->remote->url,
                        MAX_ANSWER >> 20)
               ? size
               : 0;
}

static int on_progress(void *remote, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)a, (void)b, (void)c, (void)d;
    return poll(&(struct pollfd){((const Remote *)remote)->cancel_fd, POLLIN, 0}, 1, 0) > 0;
}

static Headers *headers_of(const Exchange *exchange) {
    const char *token = exchange->remote->token;
    off_t had = exchange->fd >= 0 ? lseek(exchange->fd, 0, SEEK_END) : 0;
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    g_autofree char *type = g_strconcat("Content-Type: ", exchange->type, NULL);
    g_autofree char *range = g_strdup_printf("Range: bytes=%lld-", (long long)had);
    Headers *headers = token ? curl_slist_append(NULL, authorization) : NULL;
    headers = exchange->type ? curl_slist_append(headers, type) : headers;
    return had > 0 ? curl_slist_append(headers, range) : headers;
}

static void set_options(Exchange *exchange) {
    CURL *curl = exchange->curl;
    Remote *remote = exchange->remote;
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, exchange->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "afid");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, remote);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (remote->is_local)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (remote->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, remote->ca_file);
    if (!exchange->body)
        return;
    gsize size = 0;
    const char *data = g_bytes_get_data(exchange->body, &size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, size ? data : "");
}

/* The answer as JSON, or null. */
static json_t *conclude(const Exchange *exchange, CURLcode result, const char *cause) {
    Remote *remote = exchange->remote;
    curl_off_t wait = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RETRY_AFTER, &wait);
    remote->retry_after = CLAMP(wait, 0, MAX_RETRY_AFTER_S);
    remote->status = status_of(exchange->curl);
    g_autoptr(json_t) json = json_loadb(exchange->answer->str, exchange->answer->len, 0, NULL);
    const char *said = field_text(json, "error");
    if (remote->status >= 300)
        error_set(exchange->error, AFID_ERROR_FAILED, 0, "%s answers %d%s%.300s", remote->url,
                  remote->status, said ? ": " : "", said ? said : "");
    else if (result == CURLE_ABORTED_BY_CALLBACK)
        error_set(exchange->error, AFID_ERROR_FAILED, 0, "it was interrupted");
    else if (result != CURLE_OK)
        error_set(exchange->error, AFID_ERROR_FAILED, 0, "cannot talk to %s: %s", remote->url,
                  *cause ? cause : curl_easy_strerror(result));
    if (result != CURLE_OK && remote->status < 300)
        remote->status = 0;
    return *exchange->error ? NULL : json ? g_steal_pointer(&json) : json_null();
}

static json_t *perform(Exchange *exchange) {
    g_autoptr(CURL) curl = exchange->curl = curl_easy_init();
    g_autoptr(GString) answer = g_string_new(NULL);
    exchange->answer = answer;
    g_autoptr(Headers) headers = headers_of(exchange);
    g_autofree char *url = g_strconcat(exchange->remote->url, exchange->route, NULL);
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    set_options(exchange);
    return conclude(exchange, curl_easy_perform(curl), cause);
}

/* Waits as long as the server says, if the remote has the patience. */
static json_t *persist(Exchange exchange) {
    Remote *remote = exchange.remote;
    for (int64_t left = remote->patience;; left -= remote->retry_after) {
        Exchange attempt = exchange;
        json_t *json = perform(&attempt);
        if (json || !remote->retry_after || remote->retry_after > left ||
            poll(&(struct pollfd){remote->cancel_fd, POLLIN, 0}, 1,
                 (int)remote->retry_after * 1000) != 0)
            return json;
        g_clear_error(exchange.error);
    }
}

json_t *remote_ask(Remote *remote, const char *method, const char *route, const json_t *body,
                   GError **error) {
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    g_autoptr(GBytes) bytes = text ? g_bytes_new_static(text, strlen(text)) : NULL;
    return persist((Exchange){remote, method, route, bytes, body ? "application/json" : NULL, -1,
                              .error = error});
}

json_t *remote_post_bytes(Remote *remote, const char *route, GBytes *bytes, GError **error) {
    return persist(
        (Exchange){remote, "POST", route, bytes, "application/zstd", -1, .error = error});
}

bool remote_fetch(Remote *remote, const char *route, int fd, int64_t most, GError **error) {
    json_decref(persist((Exchange){remote, "GET", route, NULL, NULL, fd, most, .error = error}));
    /* There is nothing beyond what the file has. */
    if (remote->status == 416)
        g_clear_error(error);
    return !*error;
}

bool remote_may_recover(const Remote *remote) {
    int status = remote->status;
    return status != 400 && status != 409 && status != 413 && status != 415 && status != 422;
}
