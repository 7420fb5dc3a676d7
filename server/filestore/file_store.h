/* The file store keeps the bundles and large patches, in a folder or an S3 bucket. For any number
 * of threads.
 *
 * A name is made of letters, digits, dots and dashes. A file is read only once it has been put. */
#pragma once

#include "util/util.h"

typedef struct FileStore FileStore;
typedef struct FileStoreReader FileStoreReader;

/* `place` is s3://BUCKET/PREFIX, file:///PATH, or the path of a folder. */
FileStore *file_store_open(const char *place, GError **error);
void file_store_close(FileStore *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileStore, file_store_close)

bool file_store_is_same(const FileStore *one, const FileStore *other);

/* Returns the path of the folder, or NULL for a bucket. */
const char *file_store_folder(const FileStore *files);

/* Whether it can be reached now. */
bool file_store_check(FileStore *files, GError **error);

/* Stores all of a regular file, durably. After a failure a part may be left under that name. */
bool file_store_put(FileStore *files, const char *name, int fd, GError **error);

/* Succeeds also if there is no such file. */
bool file_store_remove(FileStore *files, const char *name, GError **error);

/* `offset` lies within the file. */
FileStoreReader *file_store_read(FileStore *files, const char *name, int64_t offset,
                                 GError **error);
/* Reads the next bytes. Returns their count, 0 at the end, or -1. */
ssize_t file_store_reader_take(FileStoreReader *reader, char *bytes, size_t size, GError **error);
void file_store_reader_free(FileStoreReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileStoreReader, file_store_reader_free)
