/* Sends one request to a bucket with libcurl, and reads its answer as it comes. */
#include "filestore/s3.h"

#include <curl/curl.h>

enum {
    MAX_ERROR = 1 << 16, /* bytes of an error's body that are read */
    MAX_IDLE = 16,
    CONNECT_SECONDS = 10,
    STALL_SECONDS = 60,
};

struct S3Call {
    Bucket *bucket;
    int body;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    int64_t sent;
    GString *received; /* and not yet taken */
    bool is_done;
    S3Answer answer;
};

static size_t send_bytes(char *bytes, size_t one, size_t size, void *context) {
    S3Call *call = context;
    ssize_t count = pread(call->body, bytes, one * size, call->sent);
    call->sent += MAX(count, 0);
    return count < 0 ? CURL_READFUNC_ABORT : (size_t)count;
}

static size_t receive_bytes(char *bytes, size_t one, size_t size, void *context) {
    g_string_append_len(((S3Call *)context)->received, bytes, (gssize)(one * size));
    return one * size;
}

/* Returns the pattern's first group, or NULL. */
static char *find_in(GRegex *pattern, const char *bytes, size_t size) {
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)size);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static size_t receive_header(char *bytes, size_t one, size_t size, void *context) {
    static GRegex *region;
    S3Answer *answer = context;
    if (!answer->region)
        answer->region = find_in(text_pattern(&region, "(?i)^x-amz-bucket-region: *([\\w-]+)"),
                                 bytes, one * size);
    return one * size;
}

static void set_request(S3Call *call, const S3Request *request, const GPtrArray *headers) {
    g_autofree char *url =
        g_strconcat(call->bucket->url, "/", call->bucket->prefix, request->name, NULL);
    g_autofree char *range = g_strdup_printf("%" PRId64 "-", request->offset);
    FOR_EACH (const char, line, headers)
        call->headers = curl_slist_append(call->headers, line);
    curl_easy_setopt(call->easy, CURLOPT_URL, url);
    curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, request->method);
    /* With CURLOPT_RESUME_FROM, curl would drop an error's answer for lacking the range. */
    curl_easy_setopt(call->easy, CURLOPT_RANGE, request->offset > 0 ? range : NULL);
    if (!s3_request_has_body(request))
        return;
    curl_easy_setopt(call->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(call->easy, CURLOPT_INFILESIZE_LARGE,
                     (curl_off_t)stamp_of_fd(request->body).size);
    curl_easy_setopt(call->easy, CURLOPT_READFUNCTION, send_bytes);
    curl_easy_setopt(call->easy, CURLOPT_READDATA, call);
}

static S3Call *call_new(Bucket *bucket, const S3Request *request, const GPtrArray *headers) {
    S3Call *call = g_new0(S3Call, 1);
    CURLM *multi = g_async_queue_try_pop(bucket->idle);
    *call = (S3Call){bucket, request->body, multi ? multi : curl_multi_init(), curl_easy_init(),
                     .received = g_string_new(NULL)};
    if (bucket->authorities)
        curl_easy_setopt(call->easy, CURLOPT_CAINFO, bucket->authorities);
    curl_easy_setopt(call->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(call->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(call->easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(call->easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(call->easy, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(call->easy, CURLOPT_WRITEFUNCTION, receive_bytes);
    curl_easy_setopt(call->easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(call->easy, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(call->easy, CURLOPT_HEADERDATA, &call->answer);
    set_request(call, request, headers);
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
    g_free(call->answer.code);
    g_free(call->answer.region);
    g_free(call);
}

static void end_with(S3Call *call, CURLcode result) {
    call->is_done = true;
    call->answer.trouble = result == CURLE_OK ? NULL : curl_easy_strerror(result);
    call->answer.is_untrusted =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
}

/* curl reads only while it is called, so a slow reader holds the sender back. */
static void await_bytes(S3Call *call, size_t wanted) {
    while (call->received->len < wanted && !call->is_done) {
        int count = 0;
        bool is_broken = curl_multi_perform(call->multi, &count) != CURLM_OK;
        const CURLMsg *end = curl_multi_info_read(call->multi, &count);
        if (end || is_broken)
            end_with(call, end ? end->data.result : CURLE_RECV_ERROR);
        else if (call->received->len < wanted)
            curl_multi_poll(call->multi, NULL, 0, 1000, NULL);
    }
}

static void read_error(S3Call *call) {
    static GRegex *code;
    static GRegex *region;
    S3Answer *answer = &call->answer;
    const GString *body = call->received;
    await_bytes(call, MAX_ERROR);
    curl_off_t wait = 0;
    curl_easy_getinfo(call->easy, CURLINFO_RETRY_AFTER, &wait);
    answer->retry_after = wait;
    answer->code = find_in(text_pattern(&code, "<Code>(\\w+)</Code>"), body->str, body->len);
    if (!answer->region)
        answer->region =
            find_in(text_pattern(&region, "<Region>([\\w-]+)</Region>"), body->str, body->len);
}

S3Call *s3_call(Bucket *bucket, const S3Request *request, const GPtrArray *headers) {
    S3Call *call = call_new(bucket, request, headers);
    await_bytes(call, 1);
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &call->answer.status);
    if (call->answer.status / 100 != 2)
        read_error(call);
    return call;
}

const S3Answer *s3_call_answer(const S3Call *call) {
    return &call->answer;
}

ssize_t s3_call_take(S3Call *call, char *bytes, size_t size, GError **error) {
    await_bytes(call, 1);
    if (call->answer.trouble)
        return FAIL_WITH(-1, error, "a download from the bucket %s broke off: %s",
                         call->bucket->url, call->answer.trouble);
    size_t count = MIN(size, call->received->len);
    memcpy(bytes, call->received->str, count);
    g_string_erase(call->received, 0, (gssize)count);
    return (ssize_t)count;
}
