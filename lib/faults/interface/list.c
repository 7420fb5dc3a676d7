/* Lists a project's faults and builds, and counts them for its status. */
#include "faults/faults.h"

#include "capture/spool/spool.h"
#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "project/quota.h"
#include "store/fsck/damage.h"

GPtrArray *faults_list(const Faults *faults, FaultFilter filter, GError **error) {
    g_autoptr(GPtrArray) all = store_faults(faults->store, faults_project_id(faults), error);
    GPtrArray *listed = g_ptr_array_new_with_free_func((GDestroyNotify)fault_free);
    FOR_EACH (const Fault, fault, all)
        if (filter.with_dismissed || fault->state != STATE_DISMISSED)
            g_ptr_array_add(listed, g_steal_pointer(&all->pdata[fault_index]));
    return listed;
}

GPtrArray *faults_builds(const Faults *faults, GError **error) {
    return store_builds(faults->store, faults_project_id(faults), error);
}

BuildRow *faults_first_build_of(const Faults *faults, const char *revision, GError **error) {
    int64_t id = store_first_build_of(faults->store, faults_project_id(faults), revision, error);
    return store_build(faults->store, id, error);
}

GPtrArray *faults_missing_projects(const AfidHome *home, GError **error) {
    GPtrArray *roots = strings_new();
    g_autoptr(Store) store = store_open(home->path, STORE_READ, error);
    g_autoptr(GPtrArray) projects = store ? store_projects(store, error) : g_ptr_array_new();
    FOR_EACH (const Project, project, projects)
        if (!g_file_test(project->root, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(roots, g_strdup(project->root));
    return roots;
}

static void count_rows(FaultsStatus *status, const Faults *faults, GError **error) {
    g_autoptr(GPtrArray) all = faults_list(faults, (FaultFilter){.with_dismissed = true}, error);
    FOR_EACH (const Fault, fault, all) {
        status->faults[fault->state]++;
        status->test_changed +=
            fault_is_hidden(fault) && fault->resolution == RESOLUTION_TEST_CHANGED;
        status->suppressed += fault_is_hidden(fault) && fault->resolution == RESOLUTION_SUPPRESSED;
    }
    /* A waiting or held upload exists only for the case that automatic uploads are turned on. */
    for (UploadState state = status->uploads_automatically ? UPLOAD_WAITING : UPLOAD_SENT;
         state < UPLOAD_WITHDRAWN; state++)
        status->uploads[state] =
            store_count_uploads(faults->store, faults_project_id(faults), state, error);
    g_autoptr(GPtrArray) revoked =
        store_faults_with_revoked_upload(faults->store, faults_project_id(faults), error);
    FOR_EACH (const Fault, fault, revoked)
        g_ptr_array_add(status->problems,
                        g_strdup_printf("the fix of fault %" PRId64
                                        " was uploaded, and is no longer "
                                        "verified; `afid reject %" PRId64 "` withdraws it",
                                        fault->number, fault->number));
    status->waiting_replays = store_count_waiting(faults->store, error);
    status->waiting_proofs = store_count_unproven(faults->store, error);
}

static void examine_home(FaultsStatus *status, int home, const Settings *settings) {
    status->daemon_pid = control_daemon_pid(home);
    g_autoptr(GPtrArray) entries = spool_list(home);
    status->spooled = entries->len;
    FOR_EACH_IN_FOLDER (name, home, HOME_DAMAGED)
        status->damaged_entries += recovery_time_of(name) == 0;
    status->disk_bytes = quota_measure(home);
    status->quota_bytes = settings->quota;
    status->pause_reason =
        quota_shortage(home, settings, (DiskUsage){status->disk_bytes, quota_usage(home).refused});
    if (damage_is_unexplained(home))
        g_ptr_array_add(status->problems, g_strdup(DAMAGE_BARS_GC));
    strings_add_all(status->problems, settings->problems);
}

FaultsStatus *faults_status(const Faults *faults, GError **error) {
    g_autoptr(Settings) settings = settings_load(faults->project ? faults->project->root : NULL);
    g_autoptr(FaultsStatus) status = g_new0(FaultsStatus, 1);
    status->problems = strings_new();
    status->uploads_automatically = settings->uploads;
    examine_home(status, faults->home.fd, settings);
    count_rows(status, faults, error);
    return *error ? NULL : g_steal_pointer(&status);
}

void faults_status_free(FaultsStatus *status) {
    g_free(status->pause_reason);
    g_ptr_array_unref(status->problems);
    g_free(status);
}
