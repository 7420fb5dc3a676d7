/* git's format for an object in a file of its own: "TYPE SIZE", a NUL and the bytes, all in one
 * zlib stream. The reader of libgit2 1.5 never returns from a file that is cut short. */
#include "store/history/history_parts.h"

#include <zlib.h>

enum {
    MAX_HEADER = 32,
    MAX_RATIO = 1040, /* zlib compresses no better */
    CHUNK = 1 << 16,
};

char *loose_path(const char *id) {
    return g_strdup_printf("objects/%.2s/%s", id, id + 2);
}

/* Returns its length with the NUL, or 0. */
static size_t read_header(const Bytef *packed, size_t size, LooseObject *object) {
    char header[MAX_HEADER + 1] = "";
    uLongf length = MAX_HEADER;
    uncompress((Bytef *)header, &length, packed, size);
    size_t end = strlen(header);
    char *space = strchr(header, ' ');
    guint64 announced = 0;
    if (end >= length || !space ||
        !g_ascii_string_to_unsigned(space + 1, 10, 0, size * MAX_RATIO, &announced, NULL))
        return 0;
    *space = '\0';
    *object = (LooseObject){git_object_string2type(header), announced, NULL};
    return git_object_typeisloose(object->type) ? end + 1 : 0;
}

int loose_read(int dir, const char *path, LoosePart part, LooseObject *object) {
    errno = EIO;
    g_autoptr(GBytes) file = file_read_steady(dir, path, &(Stamp){0});
    if (!file)
        return errno;
    gsize size = 0;
    const Bytef *packed = g_bytes_get_data(file, &size);
    size_t header = size > 0 ? read_header(packed, size, object) : 0;
    if (header == 0 || part == LOOSE_HEADER)
        return header == 0 ? EBADMSG : 0;
    uLongf length = header + object->size;
    g_autofree Bytef *data = g_try_malloc(length);
    if (!data)
        return ENOMEM;
    int result = uncompress(data, &length, packed, size);
    if (result != Z_OK || length != header + object->size)
        return result == Z_MEM_ERROR ? ENOMEM : EBADMSG;
    memmove(data, data + header, object->size);
    data[object->size] = '\0';
    object->data = g_steal_pointer(&data);
    return 0;
}

static bool deflate_into(int fd, z_stream *stream, const void *bytes, size_t size, int last_flush) {
    Bytef chunk[CHUNK];
    stream->next_in = (Bytef *)bytes;
    do {
        uInt offered = stream->avail_in = (uInt)MIN(size, G_MAXINT);
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        deflate(stream, offered == size ? last_flush : Z_NO_FLUSH);
        size -= offered - stream->avail_in;
        if (!file_write_all(fd, chunk, sizeof chunk - stream->avail_out))
            return false;
    } while (size > 0 || stream->avail_out == 0);
    return true;
}

bool loose_write(int dir, const char *path, const LooseObject *object) {
    g_auto(Fd) fd = openat(dir, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    z_stream stream = {0};
    if (fd < 0 || deflateInit(&stream, Z_BEST_SPEED) != Z_OK)
        return false;
    char header[MAX_HEADER];
    g_snprintf(header, sizeof header, "%s %zu", git_object_type2string(object->type), object->size);
    bool is_written = deflate_into(fd, &stream, header, strlen(header) + 1, Z_NO_FLUSH) &&
                      deflate_into(fd, &stream, object->data, object->size, Z_FINISH);
    deflateEnd(&stream);
    return is_written;
}
