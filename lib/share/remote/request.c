/* Makes one HTTP request with libcurl, and repeats it if the server says Retry-After. */
#include "share/remote/remote.h"

#include "util/fields.h"

#include <curl/curl.h>
#include <poll.h>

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
    int fd; /* if not -1, gets the body of a successful answer */
    int64_t max_size;

    CURL *curl;
    GString *answer;
    bool has_begun;
    GError **error;
} Transfer;

static int status_of(CURL *curl) {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static bool write_to_file(Transfer *transfer, const char *bytes, size_t size) {
    /* A server may ignore the range that was asked for. */
    bool starts_over = !transfer->has_begun && status_of(transfer->curl) == 200;
    transfer->has_begun = true;
    if (starts_over && (ftruncate(transfer->fd, 0) < 0 || lseek(transfer->fd, 0, SEEK_SET) < 0))
        return FAIL_ERRNO(transfer->error, "cannot write the download");
    if (lseek(transfer->fd, 0, SEEK_CUR) + (int64_t)size > transfer->max_size)
        return FAIL(transfer->error, "%s sends more than a bundle can be", transfer->remote->url);
    return file_write_all(transfer->fd, bytes, size) ||
           FAIL_ERRNO(transfer->error, "cannot write the download");
}

static size_t on_bytes(char *bytes, size_t one, size_t size, void *context) {
    Transfer *transfer = context;
    if (transfer->fd >= 0 && status_of(transfer->curl) / 100 == 2)
        return write_to_file(transfer, bytes, size) ? one * size : 0;
    g_string_append_len(transfer->answer, bytes, (gssize)size);
    return transfer->answer->len <= MAX_ANSWER ||
                   FAIL(transfer->error, "%s answers with more than %d MB", transfer->remote->url,
                        MAX_ANSWER >> 20)
               ? size
               : 0;
}

static int on_progress(void *remote, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)a, (void)b, (void)c, (void)d;
    return poll(&(struct pollfd){((const Remote *)remote)->cancel_fd, POLLIN, 0}, 1, 0) > 0;
}

static Headers *headers_of(const Transfer *transfer) {
    const char *token = transfer->remote->token;
    off_t had = transfer->fd >= 0 ? lseek(transfer->fd, 0, SEEK_END) : 0;
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    g_autofree char *type = g_strconcat("Content-Type: ", transfer->type, NULL);
    g_autofree char *range = g_strdup_printf("Range: bytes=%lld-", (long long)had);
    Headers *headers = token ? curl_slist_append(NULL, authorization) : NULL;
    headers = transfer->type ? curl_slist_append(headers, type) : headers;
    return had > 0 ? curl_slist_append(headers, range) : headers;
}

static void set_options(Transfer *transfer) {
    CURL *curl = transfer->curl;
    Remote *remote = transfer->remote;
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, transfer->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "afid");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, remote);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (remote->is_local)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (remote->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, remote->ca_file);
    if (!transfer->body)
        return;
    gsize size = 0;
    const char *data = g_bytes_get_data(transfer->body, &size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, size ? data : "");
}

/* Returns the answer as JSON, which is JSON's null if it is none. Returns NULL on an error. */
static json_t *read_answer(const Transfer *transfer, CURLcode result, const char *cause) {
    Remote *remote = transfer->remote;
    curl_off_t wait = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &wait);
    remote->retry_after = CLAMP(wait, 0, MAX_RETRY_AFTER_S);
    remote->status = status_of(transfer->curl);
    g_autoptr(json_t) json = json_loadb(transfer->answer->str, transfer->answer->len, 0, NULL);
    const char *said = field_text(json, "error");
    if (remote->status >= 300)
        error_set(transfer->error, AFID_ERROR_FAILED, 0, "%s answers %d%s%.300s", remote->url,
                  remote->status, said ? ": " : "", said ? said : "");
    else if (result == CURLE_ABORTED_BY_CALLBACK)
        error_set(transfer->error, AFID_ERROR_FAILED, 0, "it was interrupted");
    else if (result != CURLE_OK)
        error_set(transfer->error, AFID_ERROR_FAILED, 0, "cannot talk to %s: %s", remote->url,
                  *cause ? cause : curl_easy_strerror(result));
    if (result != CURLE_OK && remote->status < 300)
        remote->status = 0;
    return *transfer->error ? NULL : json ? g_steal_pointer(&json) : json_null();
}

static json_t *perform(Transfer *transfer) {
    g_autoptr(CURL) curl = transfer->curl = curl_easy_init();
    g_autoptr(GString) answer = g_string_new(NULL);
    transfer->answer = answer;
    g_autoptr(Headers) headers = headers_of(transfer);
    g_autofree char *url = g_strconcat(transfer->remote->url, transfer->route, NULL);
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    set_options(transfer);
    return read_answer(transfer, curl_easy_perform(curl), cause);
}

/* Waits as long as Retry-After says and tries again, within Remote.patience. */
static json_t *perform_with_retries(Transfer transfer) {
    Remote *remote = transfer.remote;
    for (int64_t left = remote->patience;; left -= remote->retry_after) {
        Transfer attempt = transfer;
        json_t *json = perform(&attempt);
        if (json || !remote->retry_after || remote->retry_after > left ||
            poll(&(struct pollfd){remote->cancel_fd, POLLIN, 0}, 1,
                 (int)remote->retry_after * 1000) != 0)
            return json;
        g_clear_error(transfer.error);
    }
}

json_t *remote_ask(Remote *remote, const char *method, const char *route, const json_t *body,
                   GError **error) {
    g_autofree char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    g_autoptr(GBytes) bytes = text ? g_bytes_new_static(text, strlen(text)) : NULL;
    return perform_with_retries((Transfer){remote, method, route, bytes,
                                           body ? "application/json" : NULL, -1, .error = error});
}

json_t *remote_post_bytes(Remote *remote, const char *route, GBytes *bytes, GError **error) {
    return perform_with_retries(
        (Transfer){remote, "POST", route, bytes, "application/zstd", -1, .error = error});
}

bool remote_fetch(Remote *remote, const char *route, int fd, int64_t most, GError **error) {
    json_decref(perform_with_retries(
        (Transfer){remote, "GET", route, NULL, NULL, fd, most, .error = error}));
    /* 416 says that the file is complete already. */
    if (remote->status == 416)
        g_clear_error(error);
    return !*error;
}

bool remote_may_recover(const Remote *remote) {
    int status = remote->status;
    return status != 400 && status != 409 && status != 413 && status != 415 && status != 422;
}
