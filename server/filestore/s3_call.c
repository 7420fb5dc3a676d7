/* Sends one signed request to a bucket with libcurl, and reads its answer as it comes. */
#include "filestore/s3.h"

#include <curl/curl.h>

enum {
    CHUNK = 1 << 16,
    MAX_IDLE = 16,
    ATTEMPTS = 3,
    PAUSE_MICROSECONDS = 100000,
    CONNECT_SECONDS = 10,
    STALL_SECONDS = 60,
};

struct S3Call {
    Bucket *bucket;
    S3Request request;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    int64_t sent;
    GString *received; /* and not yet taken */
    bool is_done;
    CURLcode result;
};

static size_t send_bytes(char *bytes, size_t one, size_t size, void *context) {
    S3Call *call = context;
    ssize_t count = pread(call->request.body, bytes, one * size, call->sent);
    call->sent += MAX(count, 0);
    return count < 0 ? CURL_READFUNC_ABORT : (size_t)count;
}

static size_t receive_bytes(char *bytes, size_t one, size_t size, void *context) {
    g_string_append_len(((S3Call *)context)->received, bytes, (gssize)(one * size));
    return one * size;
}

static bool is_put(const S3Request *request) {
    return strcmp(request->method, "PUT") == 0;
}

/* The hash is signed, and the other side checks the body against it. */
static char *hash_header(const S3Request *request) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree guchar *chunk = g_malloc(CHUNK);
    ssize_t count = 0;
    for (off_t at = 0; is_put(request) && (count = pread(request->body, chunk, CHUNK, at)) > 0;
         at += count)
        g_checksum_update(sum, chunk, count);
    return g_strconcat("x-amz-content-sha256: ", g_checksum_get_string(sum), NULL);
}

static void set_request(S3Call *call) {
    const S3Request *request = &call->request;
    const Bucket *bucket = call->bucket;
    g_autofree char *url =
        g_strconcat(bucket->url, request->name ? "/" : NULL, bucket->prefix, request->name, NULL);
    g_autofree char *hash = hash_header(request);
    call->headers = curl_slist_append(NULL, hash);
    if (bucket->session)
        call->headers = curl_slist_append(call->headers, bucket->session);
    curl_easy_setopt(call->easy, CURLOPT_URL, url);
    curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(call->easy, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    curl_easy_setopt(call->easy, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)request->offset);
    if (!is_put(request))
        return;
    curl_easy_setopt(call->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(call->easy, CURLOPT_INFILESIZE_LARGE,
                     (curl_off_t)stamp_of_fd(request->body).size);
    curl_easy_setopt(call->easy, CURLOPT_READFUNCTION, send_bytes);
    curl_easy_setopt(call->easy, CURLOPT_READDATA, call);
}

static S3Call *call_new(Bucket *bucket, const S3Request *request) {
    S3Call *call = g_new0(S3Call, 1);
    CURLM *multi = g_async_queue_try_pop(bucket->idle);
    *call = (S3Call){bucket, *request, multi ? multi : curl_multi_init(), curl_easy_init(),
                     .received = g_string_new(NULL)};
    curl_easy_setopt(call->easy, CURLOPT_AWS_SIGV4, bucket->scope);
    curl_easy_setopt(call->easy, CURLOPT_USERNAME, bucket->key);
    curl_easy_setopt(call->easy, CURLOPT_PASSWORD, bucket->secret);
    if (bucket->authorities)
        curl_easy_setopt(call->easy, CURLOPT_CAINFO, bucket->authorities);
    curl_easy_setopt(call->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(call->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(call->easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(call->easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(call->easy, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(call->easy, CURLOPT_WRITEFUNCTION, receive_bytes);
    curl_easy_setopt(call->easy, CURLOPT_WRITEDATA, call);
    set_request(call);
    curl_multi_add_handle(call->multi, call->easy);
    return call;
}

void s3_call_free(S3Call *call) {
    curl_multi_remove_handle(call->multi, call->easy);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->headers);
    if (g_async_queue_length(call->bucket->idle) < MAX_IDLE)
        g_async_queue_push_front(call->bucket->idle, call->multi);
    else
        curl_multi_cleanup(call->multi);
    g_string_free(call->received, TRUE);
    g_free(call);
}

/* curl reads only while it is called, so a slow reader holds the sender back. */
static void await_bytes(S3Call *call) {
    while (call->received->len == 0 && !call->is_done) {
        int count = 0;
        bool is_broken = curl_multi_perform(call->multi, &count) != CURLM_OK;
        const CURLMsg *end = curl_multi_info_read(call->multi, &count);
        call->is_done = end || is_broken;
        call->result = end ? end->data.result : is_broken ? CURLE_RECV_ERROR : CURLE_OK;
        if (call->received->len == 0 && !call->is_done)
            curl_multi_poll(call->multi, NULL, 0, 1000, NULL);
    }
}

static void report(const S3Call *call, long status, GError **error) {
    static GRegex *pattern;
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *answer = g_utf8_make_valid(call->received->str, -1);
    g_regex_match(text_pattern(&pattern, "<Code>(\\w+)</Code>"), answer, 0, &match);
    g_autofree char *code = g_match_info_matches(match) ? g_match_info_fetch(match, 1) : NULL;
    if (call->result != CURLE_OK)
        error_set(error, AFID_ERROR_FAILED, 0, "the bucket %s cannot be used: %s",
                  call->bucket->url, curl_easy_strerror(call->result));
    else
        error_set(error, AFID_ERROR_FAILED, 0, "the bucket %s answers %s with status %ld (%s)",
                  call->bucket->url, call->request.method, status,
                  code            ? code
                  : status == 404 ? "there is no such bucket"
                                  : "check the keys and AWS_REGION");
}

S3Call *s3_call(Bucket *bucket, const S3Request *request, GError **error) {
    for (int attempt = 1;; attempt++) {
        g_autoptr(S3Call) call = call_new(bucket, request);
        await_bytes(call);
        long status = 0;
        curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
        if (call->result == CURLE_OK && status / 100 == 2)
            return g_steal_pointer(&call);
        if (attempt == ATTEMPTS || (call->result == CURLE_OK && status < 500)) {
            report(call, status, error);
            return NULL;
        }
        g_usleep((gulong)attempt * PAUSE_MICROSECONDS);
    }
}

ssize_t s3_call_take(S3Call *call, char *bytes, size_t size, GError **error) {
    await_bytes(call);
    if (call->result != CURLE_OK) {
        report(call, 0, error);
        return -1;
    }
    size_t count = MIN(size, call->received->len);
    memcpy(bytes, call->received->str, count);
    g_string_erase(call->received, 0, (gssize)count);
    return (ssize_t)count;
}
