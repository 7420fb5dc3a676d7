/* Decides when keys are read anew: shortly before they expire, and when the bucket refuses them. */
#include "filestore/s3_credentials.h"

#define EARLY (5 * G_TIME_SPAN_MINUTE)
/* After a renewal that brought nothing, so that not each request starts a process. */
#define REST G_TIME_SPAN_SECOND

struct S3Credentials {
    GMutex lock;
    json_t *keys;
    int64_t renew_at;    /* by g_get_real_time, as an expiry is */
    int64_t rests_until; /* by g_get_monotonic_time */
    GError *failure;     /* why the last renewal brought no new keys, or NULL */
};

/* Keys that are about to expire are renewed after half of the time that they have left. */
static int64_t renewal_time(const json_t *keys) {
    const char *text = field_text(keys, "Expiration");
    g_autoptr(GDateTime) expiry = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    if (!expiry)
        return INT64_MAX;
    int64_t end = g_date_time_to_unix(expiry) * G_TIME_SPAN_SECOND;
    return end - CLAMP((end - g_get_real_time()) / 2, 0, EARLY);
}

static void renew(S3Credentials *credentials) {
    if (g_get_monotonic_time() < credentials->rests_until)
        return;
    g_clear_error(&credentials->failure);
    g_autofree char *source = NULL;
    json_t *keys = s3_keys_load(&source, &credentials->failure);
    if (json_equal(keys, credentials->keys))
        error_set(&credentials->failure, AFID_ERROR_FAILED, 0, "%s has no other keys", source);
    if (keys) {
        json_decref(credentials->keys);
        credentials->keys = keys;
    }
    credentials->renew_at = renewal_time(credentials->keys);
    if (credentials->failure)
        credentials->rests_until = g_get_monotonic_time() + REST;
}

S3Credentials *s3_credentials_new(GError **error) {
    S3Credentials *credentials = g_new0(S3Credentials, 1);
    g_mutex_init(&credentials->lock);
    renew(credentials);
    error_pass(error, credentials->failure);
    if (!credentials->keys)
        g_clear_pointer(&credentials, s3_credentials_free);
    return credentials;
}

void s3_credentials_free(S3Credentials *credentials) {
    json_decref(credentials->keys);
    g_clear_error(&credentials->failure);
    g_mutex_clear(&credentials->lock);
    g_free(credentials);
}

json_t *s3_credentials_keys(S3Credentials *credentials) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&credentials->lock);
    if (g_get_real_time() >= credentials->renew_at)
        renew(credentials);
    return json_incref(credentials->keys);
}

bool s3_credentials_replace(S3Credentials *credentials, const json_t *refused, GError **error) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&credentials->lock);
    if (json_equal(refused, credentials->keys))
        renew(credentials);
    if (!json_equal(refused, credentials->keys))
        return true;
    error_pass(error, credentials->failure);
    return false;
}
