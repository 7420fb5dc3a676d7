/* Reads one fault with its record. A record that an earlier release has stored is made anew from
 * the bundle. That is done when it is first read, since an upgrade that unpacked all could take
 * hours. */
#include "repository/repository_parts.h"

#include "metadata/metadata.h"

/* Returns what metadata_of_bundle does. */
static json_t *read_bundle(Repository *repository, const json_t *fault, GError **error) {
    g_autoptr(StoredFile) file =
        repository_file(repository, field_text(fault, "uid"), ANY_OWNER, FILE_BUNDLE, error);
    g_autoptr(WorkDir) work_dir = file && disk_has_room(repository, file->size, error)
                                      ? work_dir_new(repository, error)
                                      : NULL;
    g_auto(Fd) fd = work_dir ? work_dir_fetch(work_dir, repository->files, file->name, error) : -1;
    if (fd < 0)
        return NULL;
    g_autoptr(Bundle) bundle =
        bundle_unpack(fd, work_dir->path,
                      MIN(BUNDLE_MAX_UNPACKED, disk_room_to_unpack(repository, file->size)), error);
    return bundle ? metadata_of_bundle(bundle, field_text(fault, "owner"), error) : NULL;
}

/* Does nothing if another process has renewed or deleted the fault meanwhile. */
static bool replace_record(Repository *repository, const json_t *fault, const char *record,
                           GError **error) {
    g_autoptr(json_t) renewed = json_copy((json_t *)fault);
    field_set_text(renewed, "record", record);
    field_set_text(renewed, "old", field_text(fault, "record"));
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    if (sql_run(sql, "replace_record", json_incref(renewed))) {
        tally_fault(sql, renewed, 1);
        tally_fault(sql, fault, -1);
    }
    return sql_end(sql, error);
}

/* Replaces the `record` of a row of `get_fault`, there and in the database. False with no error if
 * the fault has been deleted meanwhile. */
static bool renew(Repository *repository, json_t *fault, GError **error) {
    /* One bundle at a time is unpacked, and those who wait for the same one take its result. */
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&repository->renewal_lock);
    g_autoptr(json_t) newest =
        repository_find(repository, "get_details", json_incref(fault), error);
    if (!newest)
        return false;
    if (json_equal(json_object_get(newest, "record"), json_object_get(fault, "record"))) {
        json_decref(newest);
        newest = read_bundle(repository, fault, error);
        if (!newest || !replace_record(repository, fault, field_text(newest, "record"), error))
            return false;
    }
    json_object_set(fault, "record", json_object_get(newest, "record"));
    return true;
}

static bool is_outdated(const json_t *record) {
    return field_number(record, "version") < METADATA_VERSION;
}

/* An old record that cannot be renewed now, as on a full disk, is still better than none. */
static json_t *load_record(Repository *repository, json_t *fault) {
    json_t *record = json_loads(field_text(fault, "record"), 0, NULL);
    g_autoptr(GError) cause = NULL;
    if (record && is_outdated(record) && renew(repository, fault, &cause)) {
        json_decref(record);
        record = json_loads(field_text(fault, "record"), 0, NULL);
    }
    if (cause)
        g_debug("the record of %.8s is not renewed: %s", field_text(fault, "uid"), cause->message);
    json_object_set_new(record, "outdated", json_boolean(is_outdated(record)));
    json_object_del(record, "version");
    return record;
}

json_t *repository_fault(Repository *repository, const char *uid, const char *owner,
                         GError **error) {
    g_autoptr(json_t) fault = repository_find(
        repository, "get_fault", json_pack("{ssss}", "uid", uid, "owner", owner), error);
    json_t *record = fault ? load_record(repository, fault) : NULL;
    if (fault && !record)
        error_set(error, AFID_ERROR_FAILED, 0, "the record of fault %s is damaged", uid);
    json_object_del(fault, "record");
    return json_object_update_new(fault, record) == 0 ? g_steal_pointer(&fault) : NULL;
}
