/* Deletes rows, and the files that are named after them. space_erase does the rest. */
#include "daemon.h"

#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "monitor/home/notices.h"
#include "monitor/home/passes.h"
#include "util/files.h"

#include <fcntl.h>
#include <unistd.h>

void forget_fault(Daemon *daemon, const Fault *fault) {
    Store *store = daemon->storage.store;
    g_autoptr(GPtrArray) cases = store_cases(store, fault->id, store_pending(store));
    FOR_EACH (const CaseRow, row, cases) {
        store_erase_run(store, row, store_pending(store));
        store_delete_case(store, row->id, store_pending(store));
    }
    store_delete_fault(store, fault->id, store_pending(store));
}

/* Also those that a daemon left behind when it was killed in the middle of this. */
void forget_histories(Daemon *daemon, GError **error) {
    g_auto(Fd) folder =
        openat(daemon->storage.home, HOME_HISTORIES, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names) {
        int64_t id = g_ascii_strtoll(name, NULL, 10);
        g_autoptr(Project) project =
            store_project(daemon->storage.store, id, store_pending(daemon->storage.store));
        if (project || !store_check(daemon->storage.store, error))
            continue;
        tree_remove(folder, name);
        g_hash_table_remove(daemon->packer.due, GSIZE_TO_POINTER(id));
    }
}

bool forget_project(Daemon *daemon, const char *root, GError **error) {
    Store *store = daemon->storage.store;
    int home = daemon->storage.home;
    packer_stop(daemon);
    store_begin(store, store_pending(store));
    g_autoptr(Project) project = store_project_at(store, root, store_pending(store));
    g_autoptr(GPtrArray) faults =
        store_faults(store, project ? project->id : 0, store_pending(store));
    FOR_EACH (const Fault, fault, faults)
        notices_withdraw(home, fault->id);
    if (project)
        store_delete_project(store, project, store_pending(store));
    if (!store_commit(store, error))
        return false;
    forget_histories(daemon, error);
    /* These do not say which project they are of, and nothing is lost with them. */
    folder_empty(home, PASSES_FOLDER);
    folder_empty(home, HOME_DAMAGED);
    folder_empty(home, HOME_OUTBOX);
    close(openat(home, CONTROL_LOG_FILE, O_WRONLY | O_TRUNC | O_CLOEXEC));
    return !*error;
}
