#include "share/bundle/bundle.h"

#include "monitor/home/home.h"
#include "store/blobs.h"

Bundle *bundle_new(const char *path, GError **error) {
    g_autoptr(Bundle) bundle = g_new0(Bundle, 1);
    *bundle = (Bundle){.path = g_strdup(path),
                       .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                       .manifest = manifest_new(),
                       .suite = suite_new(),
                       .recipes = recipe_list_new()};
    bundle->manifest->version = BUNDLE_VERSION;
    bool is_made = (mkdirat(bundle->folder, HOME_BLOBS, 0700) == 0 &&
                    history_make_empty(bundle->folder, BUNDLE_PROJECT)) ||
                   FAIL_ERRNO(error, "cannot write into %s", path);
    return is_made ? g_steal_pointer(&bundle) : NULL;
}

void bundle_free(Bundle *bundle) {
    fd_clear(&bundle->folder);
    manifest_free(bundle->manifest);
    suite_free(bundle->suite);
    recipe_list_free(bundle->recipes);
    g_free(bundle->path);
    g_free(bundle->uid);
    g_free(bundle);
}

GBytes *bundle_member(const Bundle *bundle, const char *name) {
    g_auto(Fd) fd = openat(bundle->folder, name, O_RDONLY | O_CLOEXEC);
    return file_map(fd);
}

GBytes *bundle_blob(const Bundle *bundle, const char *content) {
    return content ? blobs_read(bundle->folder, content, NULL) : NULL;
}

History *bundle_history(const Bundle *bundle, HistoryAccess access, GError **error) {
    return history_open(bundle->path, BUNDLE_PROJECT, access, error);
}

bool bundle_is_uid(const char *text) {
    return strlen(text) == BUNDLE_UID_LENGTH &&
           strspn(text, "0123456789abcdef") == BUNDLE_UID_LENGTH;
}
