/* Deletes the rows of faults and projects, and the files that are named after them. */
#include "faults/life/life.h"

#include "monitor/home/home.h"
#include "monitor/home/notices.h"
#include "monitor/home/passes.h"

void forget_fault(FaultLife *life, const Fault *fault, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(GPtrArray) cases = store_case_heads(store, fault->id, error);
    FOR_EACH (const CaseRow, row, cases) {
        store_erase_run(store, row, error);
        store_delete_case(store, row->id, error);
    }
    store_delete_fault(store, fault->id, error);
}

/* This also finishes the work of a daemon that was killed after it had deleted a project's rows. */
void forget_orphaned_histories(FaultLife *life, GError **error) {
    g_auto(Fd) folder =
        openat(life->storage.home, HOME_HISTORIES, O_PATH | O_DIRECTORY | O_CLOEXEC);
    FOR_EACH_IN_FOLDER (name, folder, ".") {
        g_autoptr(Project) project =
            store_project(life->storage.store, g_ascii_strtoll(name, NULL, 10), error);
        if (!project && !*error)
            tree_remove(folder, name);
    }
}

bool forget_project(FaultLife *life, const char *root, GError **error) {
    Store *store = life->storage.store;
    int home = life->storage.home;
    life_begin(life, error);
    g_autoptr(Project) project = store_project_at(store, root, error);
    g_autoptr(GPtrArray) faults = store_faults(store, project ? project->id : 0, error);
    FOR_EACH (const Fault, fault, faults)
        notices_withdraw(home, fault->id);
    if (project)
        store_delete_project(store, project, error);
    if (!life_commit(life, error))
        return false;
    forget_orphaned_histories(life, error);
    /* The files in these folders do not say which project they belong to. No other project loses
     * anything that it needs if they all go. */
    folder_empty(home, PASSES_FOLDER);
    folder_empty(home, HOME_DAMAGED);
    folder_empty(home, HOME_OUTBOX);
    return !*error;
}
