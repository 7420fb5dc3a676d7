/* Delivering takes libcurl and rebuilds, so `afid deliver` does it. That prints the Upload as it is
 * afterwards; when to try again is decided here. */
#include "daemon.h"

#include "monitor/home/home.h"
#include "util/files.h"

#include <sys/mman.h>
#include <sys/wait.h>

enum {
    FIRST_PAUSE_S = 5,
    MAX_DOUBLINGS = 10,
    LOOK_AGAIN_S = 3600, /* a timer stands still while the machine sleeps */
};

static int64_t time_of_upload(Store *store, const Upload *upload) {
    g_autoptr(Project) project = store_project(store, upload->project, store_pending(store));
    g_autoptr(Settings) settings = project ? settings_load(project->root) : NULL;
    return settings && settings->uploads
               ? store_upload_time(store, upload, settings->upload_delay, store_pending(store))
               : INT64_MAX;
}

/* The id of one that is due, or 0. */
static int64_t find_due(Daemon *daemon) {
    Store *store = daemon->storage.store;
    g_autoptr(GPtrArray) uploads =
        store_uploads_in(store, UPLOAD_WITHDRAWING, store_pending(store));
    g_ptr_array_extend_and_steal(uploads, store_next_uploads(store, store_pending(store)));
    int64_t now = clock_now(CLOCK_REALTIME);
    FOR_EACH (const Upload, upload, uploads) {
        int64_t time =
            upload->state == UPLOAD_WAITING ? time_of_upload(store, upload) : upload->due;
        if (time <= now)
            return upload->id;
        if (time != INT64_MAX)
            daemon_advance_later(
                daemon, (unsigned)(MIN(time - now, LOOK_AGAIN_S * NS_PER_S) / NS_PER_MS) + 1);
    }
    return 0;
}

/* Up to half as long again, so that a class does not come back all at once. */
static void put_off(Upload *upload) {
    int64_t pause = (FIRST_PAUSE_S * NS_PER_S) << MIN(upload->attempts, MAX_DOUBLINGS);
    int64_t now = clock_now(CLOCK_REALTIME);
    upload->attempts++;
    upload->is_told = upload->due > now;
    if (!upload->is_told)
        upload->due = now + (int64_t)((double)pause * g_random_double_range(1, 1.5));
}

static Upload *read_report(Daemon *daemon) {
    g_autoptr(GBytes) bytes = file_map(daemon->courier.report);
    g_autofree char *text = bytes_as_string(bytes);
    Upload *upload = text ? record_from_text(&upload_schema, text, NULL) : NULL;
    if (!upload && (upload = store_upload(daemon->storage.store, daemon->courier.upload,
                                          store_pending(daemon->storage.store))))
        string_replace(&upload->reason, g_strdup("the delivery broke off; see daemon.log"));
    return upload;
}

static void conclude(Daemon *daemon) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StoreUpdate) update = store_update_new();
    Upload *upload = update->upload = read_report(daemon);
    fd_clear(&daemon->courier.report);
    daemon->courier.pid = 0;
    update->kind = UPDATE_UPLOAD;
    if (upload && (upload->state == UPLOAD_WAITING || upload->state == UPLOAD_WITHDRAWING))
        put_off(upload);
    if (upload && !store_update_apply(daemon, update, &error))
        daemon_meet_trouble(daemon, error);
    else
        daemon_advance_later(daemon, 0);
}

static void on_delivered(GPid pid, int status, gpointer daemon) {
    (void)pid, (void)status;
    conclude(daemon);
}

void courier_start(Daemon *daemon) {
    Courier *courier = &daemon->courier;
    if (courier->pid || !(courier->upload = find_due(daemon)))
        return;
    char program[PATH_MAX] = "";
    home_helper(HOME_FULL_PROGRAM, program);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, courier->upload);
    g_autoptr(GError) error = NULL;
    courier->report = memfd_create("afid-delivery", MFD_CLOEXEC);
    if (g_spawn_async_with_fds("/", (char *[]){program, "deliver", id, NULL}, NULL,
                               G_SPAWN_DO_NOT_REAP_CHILD, idle_step_back, NULL, &courier->pid, -1,
                               courier->report, -1, &error)) {
        g_child_watch_add(courier->pid, on_delivered, daemon);
        return;
    }
    daemon_log("%s", error->message);
    conclude(daemon);
}

bool courier_has_work(Daemon *daemon) {
    return daemon->courier.pid || find_due(daemon);
}

void courier_stop(const Daemon *daemon) {
    if (daemon->courier.pid && kill(-daemon->courier.pid, SIGKILL) == 0)
        waitpid(daemon->courier.pid, NULL, 0);
}
