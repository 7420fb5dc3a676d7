/* Takes one bundle in: receives it within the quota and the room on the disk, checks it, and
 * stores it. */
#include "repository/repository_parts.h"

#include "metadata/metadata.h"

enum {
    STEM_RANDOM_BYTES = 6,
    /* So much is received even past the quota. It may be a bundle that is stored already, and that
     * is sent again because the answer was lost. */
    ALWAYS_RECEIVED = 1 << 20,
    DISK_CHECK_BYTES = 256 << 10, /* are received between two looks at the free space */
};

struct Upload {
    Repository *repository;
    char *owner;
    int64_t quota;
    int64_t max_unpacked;
    Uploader *uploader;
    int64_t stored;  /* what the owner's faults took at the start */
    int64_t claimed; /* with uploader_claim */
    int64_t size;    /* so far */
    WorkDir *work_dir;
    int file;
};

static bool fail_for_quota(const Upload *upload, int64_t stored, int64_t needed, GError **error) {
    g_autofree char *quota = text_size(upload->quota);
    g_autofree char *taken = text_size(stored);
    g_autofree char *wanted = text_size(needed);
    g_set_error(error, REPOSITORY_ERROR, REPOSITORY_ERROR_QUOTA,
                "this upload would pass your quota of %s: it needs %s, and your faults here take "
                "%s; %sask the server's operator for a larger quota",
                quota, wanted, taken, needed <= upload->quota ? "delete some of them, or " : "");
    return false;
}

/* Whether the quota allows the bundle `size` bytes, beside its owner's other uploads under way. */
static bool claim(Upload *upload, int64_t size, GError **error) {
    int64_t most = MAX(upload->quota - upload->stored, ALWAYS_RECEIVED);
    if (size <= upload->claimed)
        return true;
    if (size > most)
        return fail_for_quota(upload, upload->stored, size, error);
    if (!uploader_claim(upload->uploader, size - upload->claimed, most, error))
        return false;
    upload->claimed = size;
    return true;
}

static bool fail_to_write(const Upload *upload, GError **error) {
    health_note_write(upload->repository, false);
    return FAIL_ERRNO(error, "cannot write an upload into %s", upload->repository->incoming);
}

static bool open_file(Upload *upload, GError **error) {
    upload->work_dir = work_dir_new(upload->repository, error);
    if (upload->work_dir)
        upload->file =
            openat(upload->work_dir->folder, "upload", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return upload->file >= 0 || fail_to_write(upload, error);
}

Upload *upload_new(Repository *repository, const UploadParameters *parameters, GError **error) {
    g_autoptr(Upload) upload = g_new(Upload, 1);
    *upload = (Upload){repository, g_strdup(parameters->owner), parameters->quota,
                       parameters->max_unpacked, .file = -1};
    reserve_top_up(repository);
    bool is_open =
        (upload->uploader = uploader_enter(repository->uploaders, upload->owner, error)) &&
        (upload->stored = repository_stored_bytes(repository, upload->owner, error)) >= 0 &&
        claim(upload, parameters->announced, error) &&
        disk_has_room(repository, parameters->announced, error) && open_file(upload, error);
    return is_open ? g_steal_pointer(&upload) : NULL;
}

/* Disk space is not set aside for what is announced, since a stalled upload would keep it. */
bool upload_write(Upload *upload, const char *bytes, size_t size, GError **error) {
    bool is_check_due = upload->size % DISK_CHECK_BYTES + (int64_t)size >= DISK_CHECK_BYTES;
    upload->size += (int64_t)size;
    return claim(upload, upload->size, error) &&
           (!is_check_due || disk_has_room(upload->repository, 0, error)) &&
           (file_write_all(upload->file, bytes, size) || fail_to_write(upload, error));
}

void upload_free(Upload *upload) {
    fd_clear(&upload->file);
    g_clear_pointer(&upload->work_dir, work_dir_free);
    if (upload->uploader)
        uploader_leave(upload->uploader, upload->claimed);
    g_free(upload->owner);
    g_free(upload);
}

static json_t *unpack_and_check(Upload *upload, GError **error) {
    uploader_begin_check(upload->uploader);
    int64_t space = disk_room_to_unpack(upload->repository, upload->size);
    lseek(upload->file, 0, SEEK_SET);
    Bundle *bundle = bundle_unpack(upload->file, upload->work_dir->path,
                                   MIN(upload->max_unpacked, space), error);
    json_t *fault = bundle ? metadata_of_bundle(bundle, upload->owner, error) : NULL;
    g_clear_pointer(&bundle, bundle_free);
    uploader_end_check(upload->uploader);
    if (space < upload->max_unpacked && error_is(*error, AFID_ERROR_TOO_LARGE)) {
        g_autofree char *most = text_size(space);
        string_replace(&(*error)->message,
                       g_strdup_printf("%s (the server's disk has room to unpack %s)",
                                       (*error)->message, most));
    }
    return fault;
}

static bool store_files(Upload *upload, const json_t *fault, GError **error) {
    FileStore *files = upload->repository->files;
    const char *stem = field_text(fault, "stem");
    g_autofree char *bundle = file_name(stem, FILE_BUNDLE);
    if (!work_dir_mark(upload->work_dir, stem, error) ||
        !file_store_put(files, bundle, upload->file, error))
        return false;
    if (field_text(fault, "patch"))
        return true;
    g_autofree char *patch = file_name(stem, FILE_PATCH);
    g_auto(Fd) fd = openat(upload->work_dir->folder, BUNDLE_FIX, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? FAIL_ERRNO(error, "cannot read the unpacked bundle")
                  : file_store_put(files, patch, fd, error);
}

bool fault_insert(Sql *sql, json_t *fault) {
    g_autoptr(json_t) row = sql_first(sql, "add_fault", json_incref(fault));
    if (!row)
        return false;
    json_object_update(fault, row);
    sql_run(sql, "add_details", json_incref(fault));
    return true;
}

/* An early check, so that no files are stored for a fault that insert_rows would refuse. */
static bool may_fit_quota(const Upload *upload, int64_t needed, GError **error) {
    if (needed <= upload->quota - upload->stored)
        return true;
    int64_t stored = repository_stored_bytes(upload->repository, upload->owner, error);
    return stored >= 0 &&
           (needed <= upload->quota - stored || fail_for_quota(upload, stored, needed, error));
}

/* The quota is checked in the transaction, so that uploads at once cannot pass it together. */
static bool insert_rows(const Upload *upload, json_t *fault, bool *is_new, GError **error) {
    Sql *sql = sql_begin(upload->repository->database, SQL_WRITE);
    field_set_number(fault, "created", seconds_now());
    *is_new = fault_insert(sql, fault);
    int64_t total = *is_new ? tally_fault(sql, fault, 1) : 0;
    if (total <= upload->quota)
        return sql_end(sql, error);
    sql_cancel(sql);
    return fail_for_quota(upload, total - fault_bytes(fault), fault_bytes(fault), error);
}

static bool store(Upload *upload, json_t *fault, bool *is_new, GError **error) {
    g_autofree char *random = random_hex(STEM_RANDOM_BYTES);
    json_object_set_new(fault, "stem", json_sprintf("%s-%s", field_text(fault, "uid"), random));
    field_set_number(fault, "size", upload->size);
    if (!may_fit_quota(upload, fault_bytes(fault), error) || !store_files(upload, fault, error) ||
        !insert_rows(upload, fault, is_new, error))
        return false;
    if (*is_new)
        work_dir_unmark(upload->work_dir, field_text(fault, "stem"));
    health_note_write(upload->repository, true);
    return true;
}

char *upload_finish(Upload *upload, bool *is_new, GError **error) {
    *is_new = false;
    g_autoptr(json_t) fault = unpack_and_check(upload, error);
    const char *uid = field_text(fault, "uid");
    g_autoptr(json_t) duplicates =
        fault ? database_ask(upload->repository->database, SQL_READ, "find_fault",
                             json_pack("{ssss}", "uid", uid, "owner", ANY_OWNER), error)
              : NULL;
    if (json_array_size(duplicates) > 0)
        g_debug("the upload %.8s is not stored: the repository has that fault already", uid);
    if (duplicates && (json_array_size(duplicates) > 0 || store(upload, fault, is_new, error)))
        return g_strdup(uid);
    if (error_is(*error, AFID_ERROR_FAILED) || error_is_storage(*error))
        health_note_write(upload->repository, false);
    return NULL;
}
