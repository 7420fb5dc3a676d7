/* Where the bundles are kept: a folder, or a bucket that speaks S3. For any number of threads.
 *
 * A name is made of letters, digits, dots and dashes. A file is read only once it has been put. */
#pragma once

#include "util/util.h"

typedef struct Shelf Shelf;
typedef struct ShelfReader ShelfReader;

/* `place` is s3://BUCKET/PREFIX, file:///PATH, or the path of a folder. */
Shelf *shelf_open(const char *place, GError **error);
void shelf_close(Shelf *shelf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_close)

bool shelf_is_same(const Shelf *one, const Shelf *other);

/* Its path, or NULL for a bucket. */
const char *shelf_folder(const Shelf *shelf);

/* Whether it can be reached now. */
bool shelf_check(Shelf *shelf, GError **error);

/* Stores all of a regular file, durably. After a failure a part may be left under that name. */
bool shelf_put(Shelf *shelf, const char *name, int fd, GError **error);

/* It is no failure if there is none. */
bool shelf_remove(Shelf *shelf, const char *name, GError **error);

/* `offset` lies within the file. */
ShelfReader *shelf_read(Shelf *shelf, const char *name, int64_t offset, GError **error);
/* The count of bytes, 0 at the end, or -1. */
ssize_t shelf_reader_take(ShelfReader *reader, char *bytes, size_t size, GError **error);
void shelf_reader_free(ShelfReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShelfReader, shelf_reader_free)
