/* Stores the faults that `afid mine` has found. They have no cases, so nothing replays them. */
#include "faults/life/life.h"

#include "store/history/history.h"

static Project *open_project(const Storage *storage, const char *root, GError **error) {
    Project *project = store_project_at(storage->store, root, error);
    if (project)
        return project;
    project = project_new();
    project->root = g_strdup(root);
    G_GNUC_UNUSED g_autoptr(History) history =
        store_save_project(storage->store, project, error)
            ? history_open(storage->home_path, project->id, HISTORY_WRITE, error)
            : NULL;
    return project;
}

void mined_add(FaultLife *life, const char *root, const GPtrArray *faults, GError **error) {
    Store *store = life->storage.store;
    const char *commit = NULL;
    FOR_EACH (const Fault, fault, faults) {
        if (!fault->mined || !fault->fixed_commit || !fault->failure) {
            error_set(error, AFID_ERROR_FAILED, 0, "a mined fault lacks its bundle or its commit");
            return;
        }
        commit = fault->fixed_commit->id;
    }
    if (!commit)
        return;
    g_autoptr(Project) project = open_project(&life->storage, root, error);
    /* Another run may have mined the same commit meanwhile. */
    g_autoptr(GPtrArray) known = store_faults_mined_from(store, project->id, commit, error);
    for (guint i = 0; known->len == 0 && i < faults->len; i++) {
        g_autoptr(Fault) fault = record_copy(&fault_schema, faults->pdata[i]);
        fault->id = 0;
        fault->project = project->id;
        fault->number = ++project->faults;
        store_save_fault(store, fault, error);
    }
    store_save_project(store, project, error);
}
