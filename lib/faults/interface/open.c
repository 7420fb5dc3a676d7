/* Opens the store, and finds the project of a folder in it. */
#include "faults/faults.h"

#include "faults/control/control.h"
#include "project/workspace.h"
#include "store/projects.h"

char *folder_current(void) {
    char *folder = g_file_read_link("/proc/self/cwd", NULL);
    return folder ? folder : g_strdup("/");
}

static bool reopen_store(Faults *faults, GError **error) {
    g_clear_pointer(&faults->store, store_close);
    /* A FaultJob borrows the home, so that is opened again only if it did not exist. */
    if (faults->home.fd < 0)
        afid_home_clear(&faults->home);
    return (faults->home.path || afid_home_find(&faults->home, error)) &&
           (faults->store = store_open_home(faults->home.path, STORE_READ, error));
}

/* If the daemon is too slow, the folder is looked up as the store has it so far. */
static bool follow_move(Faults *faults, int64_t deadline, GError **error) {
    g_autoptr(Move) move = projects_find_move(faults->store, faults->folder, error);
    if (!move)
        return !*error;
    g_debug("%s is a project that was moved, so the daemon must update its paths", move->root);
    g_clear_pointer(&faults->store, store_close);
    afid_home_update(&(StoreUpdate){.kind = UPDATE_MOVE, .text = faults->folder}, deadline, error);
    if (deadline && error_is(*error, AFID_ERROR_TIMED_OUT))
        g_clear_error(error);
    return !*error && reopen_store(faults, error);
}

static bool load(Faults *faults, int64_t deadline, GError **error) {
    if (!reopen_store(faults, error) || !follow_move(faults, deadline, error))
        return false;
    project_free(faults->project);
    faults->project = projects_find(faults->store, faults->folder, error);
    return !*error;
}

Faults *faults_open_until(const char *folder, int64_t deadline, GError **error) {
    g_autoptr(Faults) faults = g_new0(Faults, 1);
    faults->folder = folder ? g_strdup(folder) : folder_current();
    return load(faults, deadline, error) ? g_steal_pointer(&faults) : NULL;
}

Faults *faults_open(const char *folder, GError **error) {
    return faults_open_until(folder, 0, error);
}

Faults *faults_open_unpacked(const char *path, int64_t project, const char *bundle,
                             GError **error) {
    g_autoptr(Faults) faults = g_new0(Faults, 1);
    faults->home = (AfidHome){g_strdup(path), open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    faults->bundle = g_strdup(bundle);
    faults->store = store_open(path, STORE_READ, error);
    faults->project = faults->store ? store_project(faults->store, project, error) : NULL;
    return *error ? NULL : g_steal_pointer(&faults);
}

bool faults_refresh(Faults *faults, GError **error) {
    return faults->bundle || load(faults, 0, error);
}

void faults_free(Faults *faults) {
    g_clear_pointer(&faults->store, store_close);
    afid_home_clear(&faults->home);
    project_free(faults->project);
    g_free(faults->folder);
    g_free(faults->bundle);
    g_free(faults);
}

int64_t faults_project_id(const Faults *faults) {
    return faults->project ? faults->project->id : 0;
}

bool faults_choose_project(Faults *faults, const char *root, GError **error) {
    if (root) {
        g_autofree char *absolute = g_canonicalize_filename(root, faults->folder);
        string_replace(&faults->folder, path_resolve(absolute));
        project_free(faults->project);
        faults->project = store_project_at(faults->store, faults->folder, error);
    }
    return faults->project ||
           FAIL(error, "afid has no project at %s; `afid gc` lists those that are gone",
                faults->folder);
}

char *faults_likely_root(void) {
    g_autofree char *folder = folder_current();
    char *root = workspace_marked_root(folder);
    if (root)
        return root;
    /* Settings and hooks must work even while the store cannot be read. */
    g_autoptr(GError) ignored = NULL;
    g_autoptr(Faults) faults = faults_open(folder, &ignored);
    if (faults && faults->project)
        return g_strdup(faults->project->root);
    return workspace_is_wide(folder) ? NULL : g_steal_pointer(&folder);
}

bool faults_wait(WaitFor what, int64_t deadline, GError **error) {
    static const char *const requests[] = {[WAIT_FOR_SPOOL] = CONTROL_INGEST,
                                           [WAIT_FOR_BUILDS] = CONTROL_CATCH_UP,
                                           [WAIT_FOR_REPLAYS] = CONTROL_WAIT,
                                           [WAIT_FOR_ALL] = CONTROL_WAIT_ALL};
    return afid_home_ask(requests[what], deadline, error);
}
