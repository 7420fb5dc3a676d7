#include "share/export/data_set.h"

#include "share/bundle/instance.h"
#include "share/check/checker.h"

DataSet *data_set_new(const char *home_path, const char *folder, GError **error) {
    if (!folder_make_empty(folder, error))
        return NULL;
    g_autoptr(DataSet) set = g_new(DataSet, 1);
    *set = (DataSet){home_path, g_strdup(folder), g_build_filename(folder, "instances.jsonl", NULL),
                     g_build_filename(folder, ".incoming", NULL), -1};
    set->fd = open(set->index, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    return set->fd >= 0 ? g_steal_pointer(&set)
                        : FAIL_ERRNO_WITH(NULL, error, "cannot write %s", set->index);
}

void data_set_free(DataSet *set) {
    unlink(set->incoming);
    fd_clear(&set->fd);
    g_free(set->folder);
    g_free(set->index);
    g_free(set->incoming);
    g_free(set);
}

/* Half a line, as on a full disk, would keep the whole file from loading. */
static bool append_line(const DataSet *set, const json_t *instance, GError **error) {
    g_autofree char *text = json_dumps(instance, INSTANCE_FORMAT);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    off_t size = lseek(set->fd, 0, SEEK_END);
    if (file_write_all(set->fd, line, strlen(line)))
        return true;
    int cause = errno;
    error_set(error, AFID_ERROR_FAILED, cause, "cannot write %s%s", set->index,
              ftruncate(set->fd, size) < 0 ? ", whose last line is cut" : "");
    return false;
}

json_t *data_set_add(const DataSet *set, GError **error) {
    g_autoptr(TempBundle) bundle = temp_bundle_open(set->home_path, set->incoming, error);
    g_autoptr(json_t) instance = bundle ? bundle_instance(bundle, error) : NULL;
    if (!instance)
        return NULL;
    g_autofree char *path = g_strconcat(set->folder, "/", bundle->uid, BUNDLE_EXTENSION, NULL);
    if (rename(set->incoming, path) < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot write %s", path);
    return append_line(set, instance, error) ? g_steal_pointer(&instance) : NULL;
}
