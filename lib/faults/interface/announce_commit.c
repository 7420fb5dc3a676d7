/* Tells the daemon of a commit, by an entry in the spool. */
#include "faults/faults.h"

#include "capture/spool/spool.h"
#include "faults/control/control.h"
#include "monitor/home/running.h"
#include "project/vcs.h"

bool faults_announce_commit(const char *folder, GError **error) {
    g_auto(AfidHome) home = {0};
    g_autoptr(Entry) entry = entry_new();
    g_autofree char *branch = NULL;
    vcs_read_head(folder, &branch, &entry->commit);
    entry->cwd = g_strdup(folder);
    entry->started = clock_now(CLOCK_REALTIME);
    g_autofree char *run_name = g_strdup_printf("%020" PRId64 "-%d", entry->started, getpid());
    if (!afid_home_open(&home, error))
        return false;
    G_GNUC_UNUSED g_auto(Fd) lock = running_announce(home.fd, entry->started);
    g_autoptr(SpoolWriter) writer = spool_writer_new(home.fd, run_name, error);
    return writer && spool_publish(writer, entry, SPOOL_SYNC_LATER, error) &&
           control_start_daemon(home.fd, home.path, error);
}
