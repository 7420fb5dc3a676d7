#include "repository_parts.h"

#include "digest.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    STEM_RANDOM_BYTES = 6
};

struct Upload {
    Desk *desk;
    int file;
};

Upload *upload_new(Repository *repository, GError **error) {
    g_autoptr(Desk) desk = desk_new(repository, error);
    int file = desk ? openat(desk->folder, "upload", O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file >= 0)
        return g_memdup2(&(Upload){g_steal_pointer(&desk), file}, sizeof(Upload));
    error_set(error, AFID_ERROR_FAILED, errno, "cannot write into %s", repository->incoming);
    return NULL;
}

int upload_file(const Upload *upload) {
    return upload->file;
}

void upload_free(Upload *upload) {
    close(upload->file);
    desk_free(upload->desk);
    g_free(upload);
}

/* Checking is what takes memory, so only a few uploads do it at a time. */
static json_t *examine(Upload *upload, const char *owner, int64_t most, GError **error) {
    sem_t *checks = &upload->desk->repository->checks;
    TEMP_FAILURE_RETRY(sem_wait(checks));
    lseek(upload->file, 0, SEEK_SET);
    Bundle *bundle = bundle_unpack(upload->file, upload->desk->path, most, error);
    json_t *fault = bundle ? digest_bundle(bundle, owner, error) : NULL;
    g_clear_pointer(&bundle, bundle_free);
    sem_post(checks);
    return fault;
}

static bool shelve(Upload *upload, const json_t *fault, GError **error) {
    Shelf *shelf = upload->desk->repository->shelf;
    const char *stem = field_text(fault, "stem");
    g_autofree char *bundle = file_name(stem, FILE_BUNDLE);
    if (!desk_doubt(upload->desk, stem, error) || !shelf_put(shelf, bundle, upload->file, error))
        return false;
    if (field_text(fault, "patch"))
        return true;
    g_autofree char *patch = file_name(stem, FILE_PATCH);
    g_auto(Fd) fd = openat(upload->desk->folder, BUNDLE_FIX, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? FAIL_ERRNO(error, "cannot read the unpacked bundle")
                  : shelf_put(shelf, patch, fd, error);
}

bool fault_insert(Sql *sql, json_t *fault) {
    g_autoptr(json_t) row = sql_first(sql, "add_fault", json_incref(fault));
    if (!row)
        return false;
    json_object_update(fault, row);
    sql_run(sql, "add_details", json_incref(fault));
    return true;
}

static bool store(Upload *upload, json_t *fault, bool *is_new, GError **error) {
    g_autofree char *random = random_hex(STEM_RANDOM_BYTES);
    json_object_set_new(fault, "stem", json_sprintf("%s-%s", field_text(fault, "uid"), random));
    field_set_number(fault, "size", stamp_of_fd(upload->file).size);
    if (!shelve(upload, fault, error))
        return false;
    Sql *sql = sql_begin(upload->desk->repository->database, SQL_WRITE);
    field_set_number(fault, "created", seconds_now());
    *is_new = fault_insert(sql, fault);
    if (*is_new)
        tally_fault(sql, fault, 1);
    if (!sql_end(sql, error))
        return false;
    if (*is_new)
        desk_confirm(upload->desk, field_text(fault, "stem"));
    return true;
}

char *upload_finish(Upload *upload, const char *owner, int64_t most, bool *is_new, GError **error) {
    *is_new = false;
    g_autoptr(json_t) fault = examine(upload, owner, most, error);
    const char *uid = field_text(fault, "uid");
    g_autoptr(json_t) twins =
        fault ? database_ask(upload->desk->repository->database, SQL_READ, "find_fault",
                             json_pack("{ssss}", "uid", uid, "owner", ANY_OWNER), error)
              : NULL;
    return twins && (json_array_size(twins) > 0 || store(upload, fault, is_new, error))
               ? g_strdup(uid)
               : NULL;
}
