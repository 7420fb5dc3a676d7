/* Extracts the members of an untrusted tar.zst file. A member is written only under one of a few
 * known names, so no path from the archive ever reaches the file system. */
#include "share/bundle/bundle_parts.h"

#include <zstd.h>

enum {
    CHUNK = 1 << 17,
    MAX_WINDOW_LOG = 24, /* twice what `zstd -19` needs */
    MAX_SPARE_ENTRIES = 16,
};

/* Feeds libarchive the decompressed bytes. Its own zstd filter would allow a window of 128 MB, and
 * would not notice a file that is cut short. */
typedef struct {
    int fd;
    int64_t most;
    int64_t unpacked;
    ZSTD_DCtx *decoder;
    ZSTD_inBuffer packed;
    bool is_in_frame;
    bool has_begun;
    GError *error;
    char in[CHUNK];
    char out[CHUNK];
} ZstdReader;

static void reader_free(ZstdReader *reader) {
    ZSTD_freeDCtx(reader->decoder);
    g_clear_error(&reader->error);
    g_free(reader);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZstdReader, reader_free)

static bool is_within(int64_t size, int64_t most, const char *what, GError **error) {
    g_autofree char *limit = size > most ? text_size(most) : NULL;
    if (limit)
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "%s to more than %s", what, limit);
    return !limit;
}

static bool refill(ZstdReader *reader) {
    ssize_t count = TEMP_FAILURE_RETRY(read(reader->fd, reader->in, sizeof reader->in));
    reader->packed = (ZSTD_inBuffer){reader->in, (size_t)MAX(count, 0), 0};
    if (count < 0)
        return FAIL_ERRNO(&reader->error, "it cannot be read");
    if (count == 0 && (reader->is_in_frame || !reader->has_begun))
        return FAIL_DAMAGED(&reader->error,
                            reader->has_begun ? "it is truncated" : "it is empty, and no bundle");
    return count > 0;
}

static la_ssize_t decode(Archive *archive, void *context, const void **bytes) {
    (void)archive;
    ZstdReader *reader = context;
    ZSTD_outBuffer out = {reader->out, sizeof reader->out, 0};
    *bytes = reader->out;
    do {
        size_t taken = reader->packed.pos;
        size_t hint = ZSTD_decompressStream(reader->decoder, &out, &reader->packed);
        if (ZSTD_isError(hint))
            error_set(&reader->error, AFID_ERROR_DAMAGED, 0,
                      reader->unpacked ? "its compressed data is damaged (%s)"
                                       : "it is no bundle: it cannot be read as zstd (%s)",
                      ZSTD_getErrorName(hint));
        if (reader->packed.pos > taken || out.pos > 0) {
            reader->is_in_frame = hint != 0;
            reader->has_begun = true;
        }
    } while (!reader->error && out.pos == 0 &&
             (reader->packed.pos < reader->packed.size || refill(reader)));
    reader->unpacked += (int64_t)out.pos;
    is_within(reader->unpacked, reader->most, "it unpacks", &reader->error);
    return reader->error ? -1 : (la_ssize_t)out.pos;
}

static bool fail_to_read(Archive *archive, const ZstdReader *reader, GError **error) {
    error_pass(error, reader->error);
    const char *cause = archive_error_string(archive);
    return FAIL_DAMAGED(error, "it is truncated or no bundle: it cannot be read as tar (%s)",
                        cause ? cause : "unknown cause");
}

/* The most that a member of that name may hold, or 0 if there is no such member. */
static int64_t limit_of(const char *name) {
    const char *content = str_after(name, BLOB_PREFIX);
    if ((content && bundle_is_uid(content)) || strcmp(name, BUNDLE_SOURCES) == 0)
        return INT64_MAX;
    if (word_list_has(BUNDLE_MANIFEST " " BUNDLE_CASES " " BUNDLE_RECIPE " ", name, strlen(name)))
        return BUNDLE_MAX_JSON;
    return word_list_has(BUNDLE_FIX " " BUNDLE_FULL_PATCH " " BUNDLE_LICENCE " ", name,
                         strlen(name))
               ? BUNDLE_MAX_PATCH
               : 0;
}

typedef struct {
    Archive *archive;
    ZstdReader *reader;
    int folder;
    GHashTable *members;
    Manifest **manifest;
    int64_t size;
} Extraction;

static bool copy_member(Extraction *extraction, Member *member, GError **error) {
    g_auto(Fd) fd =
        openat(extraction->folder, member->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree guchar *chunk = g_malloc(CHUNK);
    la_ssize_t count = 0;
    while (fd >= 0 && (count = archive_read_data(extraction->archive, chunk, CHUNK)) > 0 &&
           file_write_all(fd, chunk, (size_t)count)) {
        g_checksum_update(sum, chunk, count);
        member->size += count;
    }
    if (fd < 0 || count > 0)
        return FAIL_ERRNO(error, "cannot unpack %s", member->name);
    member->sha256 = g_strdup(g_checksum_get_string(sum));
    return count == 0 || fail_to_read(extraction->archive, extraction->reader, error);
}

static bool take_entry(Extraction *extraction, struct archive_entry *entry, GError **error) {
    const char *given = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    const char *name = str_after(given, "./") ? str_after(given, "./") : given;
    /* tar adds these when it is given a folder. */
    if (archive_entry_filetype(entry) == AE_IFDIR && (!*name || strcmp(name, BLOB_PREFIX) == 0))
        return true;
    if (!limit_of(name))
        return FAIL_DAMAGED(error,
                            name[0] == '/' || strstr(name, "../")
                                ? "the path of its member \"%.200s\" escapes from it"
                                : "it has a member \"%.200s\", which no bundle has",
                            name);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) ||
        archive_entry_sparse_count(entry) > 0 || archive_entry_size(entry) < 0)
        return FAIL_DAMAGED(error, "its member %s is no plain file", name);
    if (g_hash_table_contains(extraction->members, name))
        return FAIL_DAMAGED(error, "it has the member %s twice", name);
    g_autofree char *what = g_strconcat("its member ", name, " unpacks", NULL);
    int64_t most = extraction->reader->most;
    extraction->size += MIN(archive_entry_size(entry), most + 1);
    if (!is_within(extraction->size, most, "it unpacks", error) ||
        !is_within(archive_entry_size(entry), limit_of(name), what, error))
        return false;
    Member *member = member_new();
    member->name = g_strdup(name);
    g_hash_table_insert(extraction->members, g_strdup(name), member);
    if (!copy_member(extraction, member, error))
        return false;
    /* The manifest is read at once, so that a newer format is refused as newer, and not for a
     * member that we do not know. */
    return strcmp(name, BUNDLE_MANIFEST) != 0 ||
           (*extraction->manifest = bundle_read_manifest(extraction->folder, error)) != NULL;
}

static bool take_entries(Extraction *extraction, GError **error) {
    struct archive_entry *entry = NULL;
    for (int count = 0; count < BUNDLE_MAX_MEMBERS + MAX_SPARE_ENTRIES; count++) {
        int result = archive_read_next_header(extraction->archive, &entry);
        if (result == ARCHIVE_EOF)
            return true;
        if (result < ARCHIVE_WARN)
            return fail_to_read(extraction->archive, extraction->reader, error);
        if (!take_entry(extraction, entry, error))
            return false;
    }
    error_set(error, AFID_ERROR_TOO_LARGE, 0, "it has more than %d members", BUNDLE_MAX_MEMBERS);
    return false;
}

GHashTable *extract_members(int fd, int folder, int64_t most, Manifest **manifest, GError **error) {
    g_autoptr(ZstdReader) reader = g_new0(ZstdReader, 1);
    reader->fd = fd;
    reader->most = most;
    reader->decoder = ZSTD_createDCtx();
    ZSTD_DCtx_setParameter(reader->decoder, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_format_tar(archive);
    g_autoptr(GHashTable) members = table_new((GDestroyNotify)member_free);
    bool is_read =
        (archive_read_open(archive, reader, NULL, decode, NULL) == ARCHIVE_OK ||
         fail_to_read(archive, reader, error)) &&
        take_entries(&(Extraction){archive, reader, folder, members, manifest, 0}, error);
    /* What follows the tar's end is read too, to notice damage there. */
    for (const void *rest; is_read && decode(archive, reader, &rest) > 0;) {
    }
    return is_read && (!reader->error || fail_to_read(archive, reader, error))
               ? g_steal_pointer(&members)
               : NULL;
}
