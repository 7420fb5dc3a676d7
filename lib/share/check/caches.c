#include "share/check/caches.h"

#include "monitor/home/home.h"
#include "share/check/checker_parts.h"

static bool bundle_has_damage(int home G_GNUC_UNUSED, const char *home_path, const char *path) {
    g_autofree char *absolute = g_build_filename(home_path, path, NULL);
    g_autoptr(GError) error = NULL;
    /* A name with a dot is that of a file that is being written. */
    g_autoptr(TempBundle) bundle =
        strchr(path, '.') ? NULL : temp_bundle_open(home_path, absolute, &error);
    return !bundle && error_is(error, AFID_ERROR_DAMAGED);
}

const FsckCache bundle_caches[] = {
    {HOME_BUILT, build_cache_is_damaged}, {HOME_OUTBOX, bundle_has_damage}, {0}};
