/* Brings new objects and references onto the disk, so that no power cut leaves a name without its
 * content. They are written into HISTORY_STAGE and synced there together. Then the objects get
 * their names, and once those are synced, the references get theirs.
 *
 * That is three rounds of syncs for a revision of any size, where libgit2 would take two for each
 * object. */
#include "store/history/history_parts.h"

#include "util/sync.h"

/* A writer that was killed may have named objects without syncing their folders. It has then left
 * its references in the stage. */
static bool prepare(History *history) {
    if (history->has_stage)
        return true;
    g_autoptr(GPtrArray) leftovers = folder_names(history->folder, HISTORY_STAGE);
    if (leftovers->len > 0 && !sync_file_system(history->folder))
        return false;
    folder_empty(history->folder, HISTORY_STAGE);
    history->has_stage = mkdirat(history->folder, HISTORY_STAGE, 0700) == 0 || errno == EEXIST;
    return history->has_stage;
}

/* Makes the folder for a file if need be, and adds the folders that must be synced to `changed`. */
static bool make_folder_for(const History *history, const char *path, GHashTable *changed) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!set_add(changed, folder))
        return true;
    if (mkdirat(history->folder, folder, 0700) < 0)
        return errno == EEXIST;
    g_hash_table_add(changed, g_path_get_dirname(folder));
    return true;
}

bool stage_object(History *history, const char *id, const LooseObject *object) {
    if (history->access == HISTORY_TEMPORARY) {
        g_autofree char *path = loose_path(id);
        g_autoptr(GHashTable) changed = table_new(NULL);
        return make_folder_for(history, path, changed) &&
               loose_write(history->folder, path, object);
    }
    g_autofree char *path = g_strconcat(HISTORY_STAGE "/", id, NULL);
    if (!prepare(history) || !loose_write(history->folder, path, object))
        return false;
    LooseObject header = {object->type, object->size, NULL};
    g_hash_table_replace(history->staged, g_strdup(id), g_memdup2(&header, sizeof header));
    return true;
}

static bool stage_reference(History *history, const char *path, const char *id) {
    g_autofree char *line = g_strconcat(id, "\n", NULL);
    g_auto(Fd) fd = prepare(history) ? openat(history->folder, path,
                                              O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)
                                     : -1;
    return fd >= 0 && file_write_all(fd, line, strlen(line));
}

/* Renames the files from index `first` up to `end`, and syncs their new folders. */
static bool give_names(const History *history, const GPtrArray *staged, const GPtrArray *names,
                       guint first, guint end) {
    g_autoptr(GHashTable) changed = table_new(NULL);
    for (guint i = first; i < end; i++)
        if (!make_folder_for(history, names->pdata[i], changed) ||
            renameat(history->folder, staged->pdata[i], history->folder, names->pdata[i]) < 0)
            return false;
    g_autoptr(GPtrArray) folders = table_sorted_keys(changed);
    return sync_paths(history->folder, folders);
}

bool stage_publish(History *history, const GPtrArray *references, GError **error) {
    g_autoptr(GPtrArray) staged = strings_new();
    g_autoptr(GPtrArray) names = strings_new();
    FOR_EACH_ENTRY (id, void, value, history->staged) {
        g_ptr_array_add(staged, g_strconcat(HISTORY_STAGE "/", id, NULL));
        g_ptr_array_add(names, loose_path(id));
    }
    guint objects = staged->len;
    for (guint i = 0; references && i < references->len; i += 2) {
        char *path = g_strdup_printf(HISTORY_STAGE "/reference-%u", i / 2);
        g_ptr_array_add(staged, path);
        g_ptr_array_add(names, g_strdup(references->pdata[i]));
        if (!stage_reference(history, path, references->pdata[i + 1]))
            return history_fails(history, error);
    }
    /* After a failure the stage stays, as a sign to the next writer. */
    history->has_stage = false;
    g_hash_table_remove_all(history->staged);
    return (sync_paths(history->folder, staged) && give_names(history, staged, names, 0, objects) &&
            give_names(history, staged, names, objects, staged->len)) ||
           history_fails(history, error);
}

void stage_drop(History *history) {
    if (history->has_stage)
        folder_empty(history->folder, HISTORY_STAGE);
}
