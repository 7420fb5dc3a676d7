#include "share/export/archives.h"

#include <archive.h>
#include <archive_entry.h>
#define ZLIB_CONST
#include <zlib.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

enum {
    CHUNK = 64 << 10,
    GZIP_HEADER = 16, /* added to the window bits, it makes zlib expect one */
};

typedef struct {
    MemberVisit visit;
    void *context;
    int64_t bytes_left;
    int members_left;
    ArchiveReading reading;
} Walk;

/* Enables only the filters that are built into libarchive: for the others it would start a program.
 * With `is_raw` it only decompresses, and without it only reads archive formats. */
static Archive *open_archive(GBytes *bytes, bool is_raw) {
    static int (*const filters[])(Archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_lzma,
        archive_read_support_filter_lzip, archive_read_support_filter_lz4,
        archive_read_support_filter_zstd, archive_read_support_filter_compress,
        archive_read_support_filter_rpm,  archive_read_support_filter_uu};
    static int (*const formats[])(Archive *) = {
        archive_read_support_format_tar,  archive_read_support_format_zip,
        archive_read_support_format_7zip, archive_read_support_format_cpio,
        archive_read_support_format_ar,   archive_read_support_format_rar,
        archive_read_support_format_rar5, archive_read_support_format_cab};
    g_autoptr(Archive) archive = archive_read_new();
    for (size_t i = 0; is_raw && i < G_N_ELEMENTS(filters); i++)
        filters[i](archive);
    for (size_t i = 0; !is_raw && i < G_N_ELEMENTS(formats); i++)
        formats[i](archive);
    if (is_raw)
        archive_read_support_format_raw(archive);
    archive_read_open_memory(archive, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_steal_pointer(&archive);
}

static void note(Walk *walk, ArchiveReading reading) {
    walk->reading = MAX(walk->reading, reading);
}

static GBytes *read_member(Walk *walk, Archive *archive) {
    GByteArray *bytes = g_byte_array_new();
    g_autofree guint8 *chunk = g_malloc(CHUNK);
    la_ssize_t count = 0;
    while (walk->bytes_left >= 0 && (count = archive_read_data(archive, chunk, CHUNK)) > 0) {
        g_byte_array_append(bytes, chunk, (guint)count);
        walk->bytes_left -= count;
    }
    note(walk, walk->bytes_left < 0 ? ARCHIVE_OVER_LIMIT
               : count < 0          ? ARCHIVE_UNREADABLE
                                    : ARCHIVE_FULLY_READ);
    return g_byte_array_free_to_bytes(bytes);
}

static void look_inside(Walk *walk, const char *name, GBytes *bytes, int depth);

/* Takes `bytes`. */
static void take_member(Walk *walk, const char *name, GBytes *bytes, int depth) {
    g_autoptr(GBytes) member = bytes;
    if (depth >= ARCHIVES_MAX_DEPTH || --walk->members_left < 0) {
        note(walk, ARCHIVE_OVER_LIMIT);
        return;
    }
    walk->visit(name, member, walk->context);
    look_inside(walk, name, member, depth + 1);
}

/* A gzip file that is cut short is a common input of a crash. libarchive gives up on its last
 * block, while zcat would show it. */
static GBytes *inflate_all(Walk *walk, GBytes *bytes) {
    GByteArray *result = g_byte_array_new();
    g_autofree guint8 *chunk = g_malloc(CHUNK);
    z_stream stream = {.next_in = g_bytes_get_data(bytes, NULL),
                       .avail_in = (uInt)g_bytes_get_size(bytes)};
    int status = inflateInit2(&stream, MAX_WBITS + GZIP_HEADER);
    while (status == Z_OK && walk->bytes_left >= 0) {
        stream.next_out = chunk;
        stream.avail_out = CHUNK;
        status = inflate(&stream, Z_SYNC_FLUSH);
        g_byte_array_append(result, chunk, CHUNK - stream.avail_out);
        walk->bytes_left -= CHUNK - stream.avail_out;
        status = status == Z_STREAM_END ? inflateReset(&stream) : status;
    }
    inflateEnd(&stream);
    note(walk, walk->bytes_left < 0 ? ARCHIVE_OVER_LIMIT : ARCHIVE_FULLY_READ);
    return g_byte_array_free_to_bytes(result);
}

/* Visits the decompressed bytes. Returns false if they are not compressed. */
static bool decompress(Walk *walk, const char *name, GBytes *bytes, int depth) {
    if (g_bytes_get_size(bytes) > 2 && memcmp(g_bytes_get_data(bytes, NULL), "\x1f\x8b", 2) == 0) {
        take_member(walk, name, inflate_all(walk, bytes), depth);
        return true;
    }
    g_autoptr(Archive) archive = open_archive(bytes, true);
    struct archive_entry *entry = NULL;
    bool has_header = archive_read_next_header(archive, &entry) == ARCHIVE_OK;
    /* Reading raw data fails only if a filter has recognized it and found it damaged. */
    if (!has_header)
        note(walk, ARCHIVE_UNREADABLE);
    else if (archive_filter_count(archive) > 1)
        take_member(walk, name, read_member(walk, archive), depth);
    return !has_header || archive_filter_count(archive) > 1;
}

static void look_inside(Walk *walk, const char *name, GBytes *bytes, int depth) {
    if (g_bytes_get_size(bytes) == 0 || decompress(walk, name, bytes, depth))
        return;
    g_autoptr(Archive) archive = open_archive(bytes, false);
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    bool is_archive = false;
    while (walk->reading != ARCHIVE_OVER_LIMIT &&
           ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
            status == ARCHIVE_WARN)) {
        is_archive = true;
        const char *member = archive_entry_pathname(entry);
        take_member(walk, member ? member : name, read_member(walk, archive), depth);
    }
    if (is_archive && status < ARCHIVE_WARN)
        note(walk, ARCHIVE_UNREADABLE);
}

ArchiveReading archives_visit(GBytes *bytes, MemberVisit visit, void *context) {
    Walk walk = {visit, context, ARCHIVES_MAX_BYTES, ARCHIVES_MAX_MEMBERS, ARCHIVE_FULLY_READ};
    look_inside(&walk, NULL, bytes, 0);
    return walk.reading;
}
