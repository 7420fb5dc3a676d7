/* Finds the bundles of a data set. A file's name plays no part: its ID comes from its manifest. */
#include "share/score/score.h"

#include "faults/task.h"
#include "share/bundle/instance.h"
#include "share/check/checker.h"

enum {
    INSTANCE_UID_LENGTH = 16
};

static void instance_free(Instance *instance) {
    g_free(instance->id);
    g_free(instance->uid);
    g_free(instance->file);
    g_free(instance);
}

static void find_files(const char *folder, GPtrArray *files) {
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, folder) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] == '.')
            continue;
        if (S_ISDIR(stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode))
            find_files(path, files);
        else if (g_str_has_suffix(name, BUNDLE_EXTENSION))
            g_ptr_array_add(files, g_steal_pointer(&path));
    }
}

static bool add_instance(GHashTable *instances, const char *file, const char *home_path,
                         GPtrArray *problems, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(TempBundle) bundle = temp_bundle_open(home_path, file, &cause);
    if (!bundle) {
        g_ptr_array_add(problems, g_strconcat("a bundle is left out: ", cause->message, NULL));
        return !error_pass_storage(error, cause);
    }
    Instance *instance = g_new(Instance, 1);
    *instance = (Instance){bundle_instance_id(bundle), g_strdup(bundle->uid), g_strdup(file)};
    g_hash_table_insert(instances, g_strdup(instance->id), instance);
    return true;
}

GHashTable *instances_find(const char *folder, const char *home_path, Effort effort,
                           GPtrArray *problems, GError **error) {
    g_auto(Fd) readable = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (readable < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot read the folder %s", folder);
    g_autoptr(GPtrArray) files = strings_new();
    find_files(folder, files);
    g_ptr_array_sort(files, strings_compare);
    g_autoptr(GHashTable) instances = table_new((GDestroyNotify)instance_free);
    FOR_EACH (const char, file, files) {
        g_autofree char *step =
            g_strdup_printf("reading bundle %u of %u", file_index + 1, files->len);
        if (effort_is_cancelled(effort))
            return FAIL_WITH(NULL, error, "it was interrupted");
        if (effort.report)
            effort.report(step);
        if (!add_instance(instances, file, home_path, problems, error))
            return NULL;
    }
    return g_hash_table_size(instances) > 0
               ? g_steal_pointer(&instances)
               : FAIL_WITH(NULL, error, "%s has no usable bundle (*" BUNDLE_EXTENSION ")", folder);
}
