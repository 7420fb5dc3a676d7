/* The transactions in which faults change, and the debug log's lines about them. */
#include "faults/life/life.h"

#include "store/blobs.h"

FaultLife *life_new(const Storage *storage, LifeListener listener, GError **error) {
    FaultLife *life = g_new0(FaultLife, 1);
    *life = (FaultLife){.storage = *storage,
                        .listener = listener,
                        .has_unwatched_code = true,
                        .changed = g_array_new(FALSE, FALSE, sizeof(ChangedFault))};
    if (!changed_faults_track(storage->store, life->changed, error))
        g_clear_pointer(&life, life_free);
    return life;
}

void life_free(FaultLife *life) {
    g_array_unref(life->changed);
    g_free(life);
}

void life_begin(FaultLife *life, GError **error) {
    g_array_set_size(life->changed, 0);
    store_begin(life->storage.store, error);
}

bool life_commit(FaultLife *life, GError **error) {
    if (life->changed->len > 0)
        store_delete_unused_suites(life->storage.store, error);
    if (!store_commit(life->storage.store, error))
        return false;
    changed_faults_drop_repeats(life->changed);
    if (life->changed->len > 0 && life->listener.committed)
        life->listener.committed(life->listener.context, life->changed);
    return true;
}

bool life_commit_with_blobs(FaultLife *life, GError **error) {
    if (!*error)
        blobs_sync(life->storage.home, error);
    return life_commit(life, error);
}

void life_explain(const Fault *fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (fault->number)
        g_debug("fault %" PRId64 " of %s: %s", fault->number, fault->program, text);
    else
        g_debug("a new fault of %s: %s", fault->program, text);
}
