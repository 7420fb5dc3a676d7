/* Requests to an S3 bucket.
 *
 * s3_send is what the file store uses. It repeats an S3Call, which is one signed HTTP request whose
 * answer is read as it comes, until that succeeds or another try would not help. */
#pragma once

#include "filestore/s3_credentials.h"

typedef struct {
    char *url;    /* ENDPOINT/BUCKET */
    char *host;   /* of the URL, with any port */
    char *path;   /* of the URL */
    char *prefix; /* empty, or ending with a slash */
    char *region;
    char *authorities; /* a file of certificates, or NULL for the system's */
    int attempts;      /* for one request */
    S3Credentials *credentials;
    GAsyncQueue *idle; /* curl's multi handles, each with its open connections */
} Bucket;

/* s3_bucket.c: takes the endpoint, the region and the keys from the environment. */
bool bucket_init(Bucket *bucket, const char *url, GError **error);
void bucket_clear(Bucket *bucket);

typedef struct {
    const char *method; /* GET, PUT or DELETE */
    const char *name;   /* of the object, below the prefix */
    int body;           /* a regular file, for PUT */
    int64_t offset;     /* for GET */
    bool is_urgent;     /* a quick failure is better than many tries */
} S3Request;

static inline bool s3_request_has_body(const S3Request *request) {
    return strcmp(request->method, "PUT") == 0;
}

/* s3_sign.c: returns the SHA-256 of the request's body, in hexadecimal. */
char *s3_body_hash(const S3Request *request);
/* Returns the header lines that authenticate the request, at this time. */
GPtrArray *s3_sign(const Bucket *bucket, const S3Request *request, const char *body_hash,
                   const json_t *keys);

/* s3_call.c */

typedef struct S3Call S3Call;

typedef struct {
    const char *trouble; /* why no whole answer came, or NULL */
    bool is_untrusted;   /* that trouble is with a certificate */
    long status;
    int64_t retry_after; /* seconds, or 0 */
    char *code;          /* of an error, such as "NoSuchKey"; or NULL */
    char *region;        /* where the bucket is, or NULL if the answer does not tell */
} S3Answer;

/* Returns once a successful answer has begun, or any other has ended. */
S3Call *s3_call(Bucket *bucket, const S3Request *request, const GPtrArray *headers);
const S3Answer *s3_call_answer(const S3Call *call);
/* As file_store_reader_take. */
ssize_t s3_call_take(S3Call *call, char *bytes, size_t size, GError **error);
void s3_call_free(S3Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(S3Call, s3_call_free)

/* s3_send.c: returns the call that has succeeded. If the bucket has refused the request with an
 * error code, and `code` is not NULL, *code gets that. */
S3Call *s3_send(Bucket *bucket, const S3Request *request, char **code, GError **error);
