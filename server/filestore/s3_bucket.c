/* Reads a bucket's address and keys from the same environment variables as the AWS tools. */
#include "filestore/s3.h"

#include <curl/curl.h>

static const char *variable(const char *name, const char *otherwise) {
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

static void free_multi(void *multi) {
    curl_multi_cleanup(multi);
}

static char *endpoint_of(const char *region) {
    const char *given = variable("AWS_ENDPOINT_URL_S3", variable("AWS_ENDPOINT_URL", NULL));
    return given ? g_strdup(given) : g_strdup_printf("https://s3.%s.amazonaws.com", region);
}

/* A file of variables may leave quotes or a CR in a value. S3 would only answer 403. */
static bool check_variables(GError **error) {
    static const char *const names[] = {
        "AWS_ACCESS_KEY_ID",  "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",  "AWS_REGION",
        "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL",      "AWS_ENDPOINT_URL_S3"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = variable(names[i], "");
        if (g_regex_match_simple("[\\r\\n]|^[\\s\"']|\\s$", value, G_REGEX_RAW, 0))
            return FAIL(error, "the value of %s has quotes, spaces or a line ending around it",
                        names[i]);
    }
    return true;
}

bool bucket_init(Bucket *bucket, const char *url, GError **error) {
    if (!g_regex_match_simple("^s3://[\\w.-]+(/[\\w-][\\w.-]*)*/?\\z", url, G_REGEX_RAW, 0))
        return FAIL(error, "%s is not s3://BUCKET/PREFIX in letters, digits and \"._-\"", url);
    if (!check_variables(error))
        return false;
    const char *key = variable("AWS_ACCESS_KEY_ID", NULL);
    const char *secret = variable("AWS_SECRET_ACCESS_KEY", NULL);
    if (!key || !secret)
        return FAIL(error, "%s needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", url);
    const char *region = variable("AWS_REGION", variable("AWS_DEFAULT_REGION", "us-east-1"));
    const char *session = variable("AWS_SESSION_TOKEN", NULL);
    g_autofree char *endpoint = endpoint_of(region);
    if (!g_str_has_prefix(endpoint, "https://") && !g_str_has_prefix(endpoint, "http://"))
        return FAIL(error, "the S3 endpoint %s must start with https:// or http://", endpoint);
    g_auto(GStrv) parts = g_strsplit(url + strlen("s3://"), "/", 2);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    *bucket = (Bucket){
        .url = g_build_path("/", endpoint, parts[0], NULL),
        .prefix = parts[1] && *parts[1] ? g_build_path("/", parts[1], "/", NULL) : g_strdup(""),
        .scope = g_strdup_printf("aws:amz:%s:s3", region),
        .key = g_strdup(key),
        .secret = g_strdup(secret),
        .session = session ? g_strconcat("x-amz-security-token: ", session, NULL) : NULL,
        .authorities = g_strdup(variable("AWS_CA_BUNDLE", NULL)),
        .idle = g_async_queue_new_full(free_multi),
    };
    return true;
}

void bucket_clear(Bucket *bucket) {
    g_async_queue_unref(bucket->idle);
    g_free(bucket->url);
    g_free(bucket->prefix);
    g_free(bucket->scope);
    g_free(bucket->key);
    g_free(bucket->secret);
    g_free(bucket->session);
    g_free(bucket->authorities);
}
