/* One signed request to a bucket, whose answer is read as it comes. */
#pragma once

#include "util/util.h"

typedef struct {
    char *url;    /* ENDPOINT/BUCKET */
    char *prefix; /* empty, or ending with a slash */
    char *scope;  /* for CURLOPT_AWS_SIGV4 */
    char *key;
    char *secret;
    char *session;     /* a header line, or NULL */
    char *authorities; /* a file of certificates, or NULL for the system's */
    GAsyncQueue *idle; /* curl's multi handles, each with its open connections */
} Bucket;

/* Takes the endpoint, the region and the keys from the environment. */
bool bucket_init(Bucket *bucket, const char *url, GError **error);
void bucket_clear(Bucket *bucket);

typedef struct {
    const char *method;
    const char *name; /* NULL for the bucket itself */
    int body;         /* a regular file, for PUT */
    int64_t offset;   /* for GET */
} S3Request;

typedef struct S3Call S3Call;

/* Returns once a successful answer has begun. A failure that may be temporary is retried. */
S3Call *s3_call(Bucket *bucket, const S3Request *request, GError **error);
/* As file_store_reader_take. */
ssize_t s3_call_take(S3Call *call, char *bytes, size_t size, GError **error);
void s3_call_free(S3Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(S3Call, s3_call_free)
