/* Signs a request by AWS Signature Version 4. libcurl can do that for S3 only from 7.87 on.
 *
 * A request has no query, and its path has no character that needs escaping, so both are in
 * canonical form already. */
#include "filestore/s3.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

enum {
    CHUNK = 1 << 16,
    DIGEST_SIZE = 32,
};

char *s3_body_hash(const S3Request *request) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree guchar *chunk = g_malloc(CHUNK);
    ssize_t count = 0;
    for (off_t at = 0;
         s3_request_has_body(request) && (count = pread(request->body, chunk, CHUNK, at)) > 0;
         at += count)
        g_checksum_update(sum, chunk, count);
    return g_strdup(g_checksum_get_string(sum));
}

/* The key is the secret, hashed with each part of the scope in turn. */
static char *signature_of(const char *text, const char *secret, const char *scope) {
    g_autofree char *first = g_strconcat("AWS4", secret, NULL);
    g_auto(GStrv) parts = g_strsplit(scope, "/", -1);
    guchar digest[DIGEST_SIZE];
    const guchar *key = (const guchar *)first;
    gsize size = strlen(first);
    for (char **part = parts; *part; part++, key = digest) {
        g_autoptr(GHmac) mac = g_hmac_new(G_CHECKSUM_SHA256, key, size);
        g_hmac_update(mac, (const guchar *)*part, -1);
        size = sizeof digest;
        g_hmac_get_digest(mac, digest, &size);
    }
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, size, text, -1);
}

GPtrArray *s3_sign(const Bucket *bucket, const S3Request *request, const char *body_hash,
                   const json_t *keys) {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    /* In the order of their names. */
    const char *const headers[][2] = {{"host", bucket->host},
                                      {"x-amz-content-sha256", body_hash},
                                      {"x-amz-date", time},
                                      {"x-amz-security-token", field_text(keys, KEY_SESSION)}};
    GPtrArray *lines = strings_new();
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) canonical = g_string_new(NULL);
    g_string_printf(canonical, "%s\n%s/%s%s\n\n", request->method, bucket->path, bucket->prefix,
                    request->name);
    for (size_t i = 0; i < G_N_ELEMENTS(headers) && headers[i][1]; i++) {
        g_string_append_printf(canonical, "%s:%s\n", headers[i][0], headers[i][1]);
        g_string_append_printf(names, "%s%s", i ? ";" : "", headers[i][0]);
        g_ptr_array_add(lines, g_strconcat(headers[i][0], ": ", headers[i][1], NULL));
    }
    g_string_append_printf(canonical, "\n%s\n%s", names->str, body_hash);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical->str, -1);
    g_autofree char *scope = g_strdup_printf("%.8s/%s/s3/aws4_request", time, bucket->region);
    g_autofree char *text = g_strjoin("\n", ALGORITHM, time, scope, hash, NULL);
    g_autofree char *signature = signature_of(text, field_text(keys, KEY_SECRET), scope);
    g_ptr_array_add(lines, g_strdup_printf("Authorization: " ALGORITHM
                                           " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                                           field_text(keys, KEY_ID), scope, names->str, signature));
    return lines;
}
