#include "s3.h"
#include "shelf_parts.h"

typedef struct {
    Shelf shelf;
    Bucket bucket;
} S3Shelf;

typedef struct {
    ShelfReader reader;
    S3Call *call;
} S3Reader;

static bool carry_out(Shelf *shelf, S3Order order, GError **error) {
    g_autoptr(S3Call) call = s3_call(&((S3Shelf *)shelf)->bucket, &order, error);
    return call != NULL;
}

static bool check(Shelf *shelf, GError **error) {
    return carry_out(shelf, (S3Order){.method = "HEAD"}, error);
}

static bool put(Shelf *shelf, const char *name, int fd, GError **error) {
    return carry_out(shelf, (S3Order){"PUT", name, .body = fd}, error);
}

static bool remove_object(Shelf *shelf, const char *name, GError **error) {
    return carry_out(shelf, (S3Order){"DELETE", .name = name}, error);
}

static ssize_t take(ShelfReader *reader, char *bytes, size_t size, GError **error) {
    return s3_call_take(((S3Reader *)reader)->call, bytes, size, error);
}

static void clear_reader(ShelfReader *reader) {
    s3_call_free(((S3Reader *)reader)->call);
}

static ShelfReader *read_object(Shelf *shelf, const char *name, int64_t offset, GError **error) {
    S3Call *call =
        s3_call(&((S3Shelf *)shelf)->bucket, &(S3Order){"GET", name, .offset = offset}, error);
    return call ? g_memdup2(&(S3Reader){{take, clear_reader}, call}, sizeof(S3Reader)) : NULL;
}

static void clear(Shelf *shelf) {
    bucket_clear(&((S3Shelf *)shelf)->bucket);
}

Shelf *s3_shelf_new(const char *url, GError **error) {
    Bucket bucket;
    if (!bucket_init(&bucket, url, error))
        return NULL;
    char *place = g_strconcat(bucket.url, "/", bucket.prefix, NULL);
    return g_memdup2(&(S3Shelf){{place, check, put, remove_object, read_object, clear}, bucket},
                     sizeof(S3Shelf));
}
