/* The file store in an S3 bucket. */
#include "filestore/backend.h"
#include "filestore/s3.h"

typedef struct {
    FileStore files;
    Bucket bucket;
} S3Store;

typedef struct {
    FileStoreReader reader;
    S3Call *call;
} S3Reader;

/* An error with one of the `harmless` codes counts as success. */
static bool send_request(FileStore *files, S3Request request, const char *const *harmless,
                         GError **error) {
    g_autofree char *code = NULL;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(S3Call) call = s3_send(&((S3Store *)files)->bucket, &request, &code, &refusal);
    if (call || (code && harmless && g_strv_contains(harmless, code)))
        return true;
    error_pass(error, refusal);
    return false;
}

/* Asks for an object that is not there, because asking about the bucket itself needs s3:ListBucket.
 * Keys without that right get AccessDenied, where wrong keys, buckets and regions have other codes.
 */
static bool check(FileStore *files, GError **error) {
    return send_request(files, (S3Request){"GET", "probe", .is_urgent = true},
                        (const char *const[]){"NoSuchKey", "AccessDenied", NULL}, error);
}

static bool put(FileStore *files, const char *name, int fd, GError **error) {
    return send_request(files, (S3Request){"PUT", name, .body = fd}, NULL, error);
}

static bool remove_object(FileStore *files, const char *name, GError **error) {
    return send_request(files, (S3Request){"DELETE", .name = name},
                        (const char *const[]){"NoSuchKey", NULL}, error);
}

static ssize_t take(FileStoreReader *reader, char *bytes, size_t size, GError **error) {
    return s3_call_take(((S3Reader *)reader)->call, bytes, size, error);
}

static void clear_reader(FileStoreReader *reader) {
    s3_call_free(((S3Reader *)reader)->call);
}

static FileStoreReader *read_object(FileStore *files, const char *name, int64_t offset,
                                    GError **error) {
    S3Call *call = s3_send(&((S3Store *)files)->bucket, &(S3Request){"GET", name, .offset = offset},
                           NULL, error);
    return call ? g_memdup2(&(S3Reader){{take, clear_reader}, call}, sizeof(S3Reader)) : NULL;
}

static void clear(FileStore *files) {
    bucket_clear(&((S3Store *)files)->bucket);
}

FileStore *s3_store_new(const char *url, GError **error) {
    Bucket bucket;
    if (!bucket_init(&bucket, url, error))
        return NULL;
    char *place = g_strconcat(bucket.url, "/", bucket.prefix, NULL);
    return g_memdup2(&(S3Store){{place, check, put, remove_object, read_object, clear}, bucket},
                     sizeof(S3Store));
}
