#include "shelf_parts.h"

static Shelf *shelf_new(const char *place, GError **error) {
    if (g_str_has_prefix(place, "s3://"))
        return s3_shelf_new(place, error);
    if (place[0] == '/' || !strstr(place, "://"))
        return folder_shelf_new(place, error);
    g_autofree char *path = g_filename_from_uri(place, NULL, NULL);
    if (!path)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "the place for bundles must be s3://BUCKET/PREFIX or a folder");
    return path ? folder_shelf_new(path, error) : NULL;
}

Shelf *shelf_open(const char *place, GError **error) {
    g_autoptr(Shelf) shelf = shelf_new(place, error);
    return shelf && shelf_check(shelf, error) ? g_steal_pointer(&shelf) : NULL;
}

void shelf_close(Shelf *shelf) {
    shelf->clear(shelf);
    g_free(shelf->place);
    g_free(shelf);
}

bool shelf_is_same(const Shelf *one, const Shelf *other) {
    return strcmp(one->place, other->place) == 0;
}

const char *shelf_folder(const Shelf *shelf) {
    return shelf->place[0] == '/' ? shelf->place : NULL;
}

bool shelf_check(Shelf *shelf, GError **error) {
    return shelf->check(shelf, error);
}

bool shelf_put(Shelf *shelf, const char *name, int fd, GError **error) {
    return shelf->put(shelf, name, fd, error);
}

bool shelf_remove(Shelf *shelf, const char *name, GError **error) {
    return shelf->remove(shelf, name, error);
}

ShelfReader *shelf_read(Shelf *shelf, const char *name, int64_t offset, GError **error) {
    return shelf->read(shelf, name, offset, error);
}

ssize_t shelf_reader_take(ShelfReader *reader, char *bytes, size_t size, GError **error) {
    return reader->take(reader, bytes, size, error);
}

void shelf_reader_free(ShelfReader *reader) {
    reader->clear(reader);
    g_free(reader);
}
