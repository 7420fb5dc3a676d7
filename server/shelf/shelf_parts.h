/* Each kind of shelf has structs of its own that start with these. */
#pragma once

#include "shelf.h"

struct Shelf {
    char *place; /* the same text for the same place */
    bool (*check)(Shelf *shelf, GError **error);
    bool (*put)(Shelf *shelf, const char *name, int fd, GError **error);
    bool (*remove)(Shelf *shelf, const char *name, GError **error);
    ShelfReader *(*read)(Shelf *shelf, const char *name, int64_t offset, GError **error);
    void (*clear)(Shelf *shelf);
};

struct ShelfReader {
    ssize_t (*take)(ShelfReader *reader, char *bytes, size_t size, GError **error);
    void (*clear)(ShelfReader *reader);
};

Shelf *folder_shelf_new(const char *path, GError **error);
Shelf *s3_shelf_new(const char *url, GError **error);
