#include "share/check/caches.h"

#include "monitor/home/home.h"
#include "share/check/lab.h"

static bool build_has_damage(int home, const char *home_path G_GNUC_UNUSED, const char *path) {
    return attempt_cache_is_damaged(home, path);
}

static bool bundle_has_damage(int home G_GNUC_UNUSED, const char *home_path, const char *path) {
    g_autofree char *absolute = g_build_filename(home_path, path, NULL);
    g_autoptr(GError) error = NULL;
    /* A name with a dot is that of a file that is being written. */
    g_autoptr(Crate) crate = strchr(path, '.') ? NULL : crate_open(home_path, absolute, &error);
    return !crate && error && error->code == AFID_ERROR_DAMAGED;
}

const FsckCache bundle_caches[] = {
    {HOME_BUILT, build_has_damage}, {HOME_OUTBOX, bundle_has_damage}, {0}};
