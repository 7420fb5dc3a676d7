/* Reads a bucket's address and settings from the same environment variables as the AWS tools. */
#include "filestore/s3.h"

#include <curl/curl.h>

/* The end of a URL whose path needs no escaping, which s3_sign relies on. */
#define PLAIN_PATH "(/[\\w-][\\w.-]*)*/?\\z"

enum {
    DEFAULT_ATTEMPTS = 7, /* with 6 to 10 s of pauses between them */
    MAX_ATTEMPTS = 100,
};

static void free_multi(void *multi) {
    curl_multi_cleanup(multi);
}

static char *endpoint_of(const char *region) {
    const char *given = s3_variable("AWS_ENDPOINT_URL_S3", s3_variable("AWS_ENDPOINT_URL", NULL));
    return given ? g_strdup(given) : g_strdup_printf("https://s3.%s.amazonaws.com", region);
}

/* A file of variables may leave quotes or a CR in a value. S3 would only answer 403. */
static bool check_variables(GError **error) {
    static const char *const names[] = {
        "AWS_ACCESS_KEY_ID",  "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",  "AWS_REGION",
        "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL",      "AWS_ENDPOINT_URL_S3"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = s3_variable(names[i], "");
        if (g_regex_match_simple("[\\r\\n]|^[\\s\"']|\\s$", value, G_REGEX_RAW, 0))
            return FAIL(error, "the value of %s has quotes, spaces or a line ending around it",
                        names[i]);
    }
    return true;
}

static bool read_attempts(int *attempts, GError **error) {
    const char *given = s3_variable("AWS_MAX_ATTEMPTS", NULL);
    gint64 number = DEFAULT_ATTEMPTS;
    if (given && !g_ascii_string_to_signed(given, 10, 1, MAX_ATTEMPTS, &number, NULL))
        return FAIL(error, "AWS_MAX_ATTEMPTS takes a number from 1 to %d", MAX_ATTEMPTS);
    *attempts = (int)number;
    return true;
}

bool bucket_init(Bucket *bucket, const char *url, GError **error) {
    if (!g_regex_match_simple("^s3://[\\w.-]+" PLAIN_PATH, url, G_REGEX_RAW, 0))
        return FAIL(error, "%s is not s3://BUCKET/PREFIX in letters, digits and \"._-\"", url);
    int attempts = 0;
    if (!check_variables(error) || !read_attempts(&attempts, error))
        return false;
    const char *region = s3_variable("AWS_REGION", s3_variable("AWS_DEFAULT_REGION", "us-east-1"));
    g_autofree char *endpoint = endpoint_of(region);
    if (!g_regex_match_simple("^https?://[\\w.:\\[\\]-]+" PLAIN_PATH, endpoint, G_REGEX_RAW, 0))
        return FAIL(error, "the S3 endpoint %s must be https://HOST or http://HOST", endpoint);
    S3Credentials *credentials = s3_credentials_new(error);
    if (!credentials)
        return false;
    g_auto(GStrv) parts = g_strsplit(url + strlen("s3://"), "/", 2);
    char *address = g_build_path("/", endpoint, parts[0], NULL);
    const char *host = strstr(address, "://") + strlen("://");
    curl_global_init(CURL_GLOBAL_DEFAULT);
    *bucket = (Bucket){
        .url = address,
        .host = g_strndup(host, strcspn(host, "/")),
        .path = g_strdup(strchr(host, '/')),
        .prefix = parts[1] && *parts[1] ? g_build_path("/", parts[1], "/", NULL) : g_strdup(""),
        .region = g_strdup(region),
        .authorities = g_strdup(s3_variable("AWS_CA_BUNDLE", NULL)),
        .attempts = attempts,
        .credentials = credentials,
        .idle = g_async_queue_new_full(free_multi),
    };
    return true;
}

void bucket_clear(Bucket *bucket) {
    g_async_queue_unref(bucket->idle);
    s3_credentials_free(bucket->credentials);
    g_free(bucket->url);
    g_free(bucket->host);
    g_free(bucket->path);
    g_free(bucket->prefix);
    g_free(bucket->region);
    g_free(bucket->authorities);
}
