#include "filestore/backend.h"

static FileStore *file_store_new(const char *place, GError **error) {
    if (g_str_has_prefix(place, "s3://"))
        return s3_store_new(place, error);
    if (place[0] == '/' || !strstr(place, "://"))
        return folder_store_new(place, error);
    g_autofree char *path = g_filename_from_uri(place, NULL, NULL);
    if (!path)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "the place for bundles must be s3://BUCKET/PREFIX or a folder");
    return path ? folder_store_new(path, error) : NULL;
}

FileStore *file_store_open(const char *place, GError **error) {
    g_autoptr(FileStore) files = file_store_new(place, error);
    return files && file_store_check(files, error) ? g_steal_pointer(&files) : NULL;
}

void file_store_close(FileStore *files) {
    files->clear(files);
    g_free(files->place);
    g_free(files);
}

bool file_store_is_same(const FileStore *one, const FileStore *other) {
    return strcmp(one->place, other->place) == 0;
}

const char *file_store_folder(const FileStore *files) {
    return files->place[0] == '/' ? files->place : NULL;
}

bool file_store_check(FileStore *files, GError **error) {
    return files->check(files, error);
}

bool file_store_put(FileStore *files, const char *name, int fd, GError **error) {
    return files->put(files, name, fd, error);
}

bool file_store_remove(FileStore *files, const char *name, GError **error) {
    return files->remove(files, name, error);
}

FileStoreReader *file_store_read(FileStore *files, const char *name, int64_t offset,
                                 GError **error) {
    return files->read(files, name, offset, error);
}

ssize_t file_store_reader_take(FileStoreReader *reader, char *bytes, size_t size, GError **error) {
    return reader->take(reader, bytes, size, error);
}

void file_store_reader_free(FileStoreReader *reader) {
    reader->clear(reader);
    g_free(reader);
}
