/* Feeds the bundle reader, and what the server then does with a bundle that it has accepted.
 *
 * A changed byte in a real bundle only ever breaks a hash. So an input's first byte says how much
 * of the wrapping is made for it. seeds.py writes one of each form. */
#include "markup/highlight.h"
#include "metadata/metadata.h"
#include "util/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define SEPARATOR "\n--8<--\n"

typedef enum {
    FORM_FILE,
    FORM_TAR,
    FORM_MEMBERS, /* those of `names` and then blobs, with SEPARATOR between them */
    FORMS,
} Form;

enum {
    MAX_UNPACKED = 4 << 20,
    MAX_ROWS = 400,
    SHA1_SIZE = 20,
};

static const char *const names[] = {BUNDLE_MANIFEST, BUNDLE_CASES,      BUNDLE_RECIPE,
                                    BUNDLE_FIX,      BUNDLE_FULL_PATCH, BUNDLE_SOURCES};

static void add_member(struct archive *archive, const char *name, const void *bytes, size_t size) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_write_header(archive, entry);
    archive_write_data(archive, bytes, size);
    archive_entry_free(entry);
}

static void mend_pack_checksum(char *bytes, size_t size) {
    const char *pack = size > SHA1_SIZE ? memmem(bytes, size - SHA1_SIZE, "PACK", 4) : NULL;
    if (!pack)
        return;
    char *trailer = bytes + size - SHA1_SIZE;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)pack, trailer - pack);
    g_checksum_get_digest(sum, (guint8 *)trailer, &(gsize){SHA1_SIZE});
}

static void add_listed(struct archive *archive, json_t *files, const char *given, size_t size) {
    size_t index = json_array_size(files) + 1;
    g_autofree char *bytes = g_memdup2(given, size);
    if (index == G_N_ELEMENTS(names) - 1)
        mend_pack_checksum(bytes, size);
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, size);
    g_autofree char *name =
        index < G_N_ELEMENTS(names) ? g_strdup(names[index]) : g_strconcat("blobs/", hash, NULL);
    add_member(archive, name, bytes, size);
    json_array_append_new(
        files, json_pack("{sssIss}", "name", name, "size", (json_int_t)size, "sha256", hash));
}

static size_t part_size(const char *start, const char *end) {
    const char *separator = memmem(start, (size_t)(end - start), SEPARATOR, strlen(SEPARATOR));
    return (size_t)((separator ? separator : end) - start);
}

static void add_members(struct archive *archive, const char *at, const char *end) {
    size_t size = part_size(at, end);
    g_autoptr(json_t) manifest = json_loadb(at, size, 0, NULL);
    json_t *files = json_array();
    while (at + size < end) {
        at += size + strlen(SEPARATOR);
        size = part_size(at, end);
        add_listed(archive, files, at, size);
    }
    json_object_set_new(manifest, "files", files);
    g_autofree char *text = json_dumps(manifest, 0);
    if (text)
        add_member(archive, BUNDLE_MANIFEST, text, strlen(text));
}

static void write_bundle(int fd, Form form, const char *bytes, size_t size) {
    struct archive *archive = archive_write_new();
    if (form != FORM_FILE)
        archive_write_add_filter_zstd(archive);
    archive_write_set_format(archive,
                             form == FORM_MEMBERS ? ARCHIVE_FORMAT_TAR_USTAR : ARCHIVE_FORMAT_RAW);
    archive_write_set_filter_option(archive, NULL, "compression-level", "1");
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_fd(archive, fd);
    if (form == FORM_MEMBERS)
        add_members(archive, bytes, bytes + size);
    else
        add_member(archive, "raw", bytes, size);
    archive_write_free(archive);
    lseek(fd, 0, SEEK_SET);
}

static void present(const Bundle *bundle) {
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) fault = metadata_of_bundle(bundle, "owner", &error);
    g_assert_no_error(error);
    g_autoptr(json_t) record = json_loads(field_text(fault, "record"), 0, NULL);
    g_assert(record && field_text(fault, "terms") && field_text(fault, "summary"));
    const char *patch = field_text(fault, "patch");
    json_decref(highlight_patch(patch ? patch : field_text(record, "patch_start"), MAX_ROWS,
                                &(bool){false}));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0)
        return 0;
    g_auto(Fd) fd = memfd_create("bundle", MFD_CLOEXEC);
    write_bundle(fd, bytes[0] % FORMS, (const char *)bytes + 1, size - 1);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Bundle) bundle = bundle_unpack(fd, folder, MAX_UNPACKED, &error);
    /* A refusal blames the file, and never this machine. */
    if (!bundle && error->code == AFID_ERROR_FAILED)
        g_error("%s", error->message);
    if (bundle)
        present(bundle);
    /* So a run over the seeds shows that they still reach the end. */
    if (g_getenv("AFID_FUZZ_SOUND"))
        g_assert_no_error(error);
    tree_remove(AT_FDCWD, folder);
    return 0;
}
