/* What a kind of file store implements. Each has structs of its own that start with these two. */
#pragma once

#include "filestore/file_store.h"

struct FileStore {
    char *place; /* its address, in a form that is equal for equal places */
    bool (*check)(FileStore *files, GError **error);
    bool (*put)(FileStore *files, const char *name, int fd, GError **error);
    bool (*remove)(FileStore *files, const char *name, GError **error);
    FileStoreReader *(*read)(FileStore *files, const char *name, int64_t offset, GError **error);
    void (*clear)(FileStore *files);
};

struct FileStoreReader {
    ssize_t (*take)(FileStoreReader *reader, char *bytes, size_t size, GError **error);
    void (*clear)(FileStoreReader *reader);
};

FileStore *folder_store_new(const char *path, GError **error);
FileStore *s3_store_new(const char *url, GError **error);
