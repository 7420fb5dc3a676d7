/* Repeats a request while that may help, and explains the answer if it does not. */
#include "filestore/s3.h"

#define FIRST_PAUSE (100 * G_TIME_SPAN_MILLISECOND)
#define PATIENCE (20 * G_TIME_SPAN_SECOND) /* no try starts later than this after the first */

enum {
    URGENT_ATTEMPTS = 3
};

static bool has_code(const S3Answer *answer, const char *const *codes) {
    return answer->code && g_strv_contains(codes, answer->code);
}

static bool has_succeeded(const S3Request *request, const S3Answer *answer) {
    return !answer->trouble &&
           (request->offset > 0 ? answer->status == 206 : answer->status / 100 == 2);
}

/* A 307 is tried again at the same address. Following it would send the session token, and the
 * bundle, to a host that the operator has not named. */
static bool is_temporary(const S3Answer *answer) {
    static const char *const codes[] = {"RequestTimeout", "OperationAborted", NULL};
    long status = answer->status;
    return answer->trouble ? !answer->is_untrusted
                           : status == 307 || status == 408 || status == 429 ||
                                 (status >= 500 && status != 501) || has_code(answer, codes);
}

static bool refuses_keys(const S3Answer *answer) {
    static const char *const codes[] = {"ExpiredToken",          "TokenRefreshRequired",
                                        "InvalidToken",          "InvalidAccessKeyId",
                                        "SignatureDoesNotMatch", NULL};
    return has_code(answer, codes);
}

/* Returns what the operator can do about the answer, or NULL. */
static char *advice_for(const Bucket *bucket, const S3Request *request, const S3Answer *answer) {
    bool is_misdirected =
        answer->status / 100 == 3 || g_strcmp0(answer->code, "AuthorizationHeaderMalformed") == 0;
    if (is_misdirected && answer->region && strcmp(answer->region, bucket->region) != 0)
        return g_strdup_printf("it is in the region %s, not %s; set AWS_REGION=%s", answer->region,
                               bucket->region, answer->region);
    if (is_misdirected)
        return g_strdup("check AWS_REGION and AWS_ENDPOINT_URL");
    if (g_strcmp0(answer->code, "RequestTimeTooSkewed") == 0)
        return g_strdup("set this machine's clock");
    if (g_strcmp0(answer->code, "AccessDenied") != 0)
        return NULL;
    if (strcmp(request->method, "GET") == 0)
        return g_strdup("either the keys lack s3:GetObject, or the object is missing and they lack "
                        "s3:ListBucket to be told so");
    return g_strdup_printf("the keys need s3:%sObject",
                           s3_request_has_body(request) ? "Put" : "Delete");
}

/* `no_keys` tells why the keys could not be replaced, or is NULL. */
static void explain(const Bucket *bucket, const S3Request *request, const S3Answer *answer,
                    const GError *no_keys, GError **error) {
    g_autofree char *advice =
        no_keys ? g_strdup(no_keys->message) : advice_for(bucket, request, answer);
    if (answer->trouble)
        error_set(error, AFID_ERROR_FAILED, 0, "the bucket %s cannot be used: %s", bucket->url,
                  answer->trouble);
    else
        error_set(error, AFID_ERROR_FAILED, 0, "the bucket %s answers %s %s%s with %ld%s%s%s%s",
                  bucket->url, request->method, bucket->prefix, request->name, answer->status,
                  answer->code ? " " : "", answer->code ? answer->code : "", advice ? ": " : "",
                  advice ? advice : "");
}

/* The pause doubles each time. A random part keeps requests that failed together apart. */
static bool pause_after(int attempt, const S3Answer *answer, int64_t deadline) {
    double doubled = (double)(FIRST_PAUSE << MIN(attempt - 1, 10)) * g_random_double_range(1, 1.5);
    double pause = MAX(doubled, (double)answer->retry_after * G_TIME_SPAN_SECOND);
    if (pause > (double)(deadline - g_get_monotonic_time()))
        return false;
    g_usleep((gulong)pause);
    return true;
}

S3Call *s3_send(Bucket *bucket, const S3Request *request, char **code, GError **error) {
    g_autofree char *hash = s3_body_hash(request);
    int attempts = request->is_urgent ? MIN(bucket->attempts, URGENT_ATTEMPTS) : bucket->attempts;
    int64_t deadline = g_get_monotonic_time() + PATIENCE;
    bool has_new_keys = false;
    for (int attempt = 1;; attempt++) {
        g_autoptr(json_t) keys = s3_credentials_keys(bucket->credentials);
        g_autoptr(GPtrArray) headers = s3_sign(bucket, request, hash, keys);
        g_autoptr(S3Call) call = s3_call(bucket, request, headers);
        const S3Answer *answer = s3_call_answer(call);
        if (has_succeeded(request, answer))
            return g_steal_pointer(&call);
        g_autoptr(GError) no_keys = NULL;
        if (refuses_keys(answer) && !has_new_keys &&
            (has_new_keys = s3_credentials_replace(bucket->credentials, keys, &no_keys)))
            continue;
        if (is_temporary(answer) && attempt < attempts && pause_after(attempt, answer, deadline))
            continue;
        explain(bucket, request, answer, no_keys, error);
        if (code)
            *code = g_strdup(answer->code);
        return NULL;
    }
}
