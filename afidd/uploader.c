#include "uploader.h"

#include "job.h"

#include "monitor/home/home.h"

#include <sys/mman.h>

enum {
    MAX_SLEEP_S = 3600, /* because a timer stands still while the machine is suspended */
};

/* Returns the id of an upload that is due, or 0. */
static int64_t find_due(Worker *worker, GError **error) {
    int64_t now = clock_now(CLOCK_REALTIME);
    int64_t next = 0;
    int64_t id = upload_queue_find_due(worker->store, now, &next, error);
    if (!id && next != INT64_MAX)
        worker_wake(worker, MIN(next - now, MAX_SLEEP_S * NS_PER_S));
    return id;
}

static Upload *read_result(const Uploader *uploader, GError **error) {
    g_autoptr(GBytes) bytes = file_map(uploader->output);
    g_autofree char *text = bytes_as_string(bytes);
    Upload *upload = text ? record_from_text(&upload_schema, text, NULL) : NULL;
    if (!upload && (upload = store_upload(uploader->worker->store, uploader->upload, error)))
        string_replace(&upload->reason, g_strdup("the delivery broke off; see daemon.log"));
    return upload;
}

static void store_result(Uploader *uploader) {
    Worker *worker = uploader->worker;
    g_autoptr(GError) error = NULL;
    g_autoptr(Upload) upload = read_result(uploader, &error);
    fd_clear(&uploader->output);
    uploader->pid = 0;
    if (upload && (upload->state == UPLOAD_WAITING || upload->state == UPLOAD_WITHDRAWING))
        upload_queue_put_off(upload, clock_now(CLOCK_REALTIME));
    if (upload)
        updates_apply(worker->life, &(StoreUpdate){.kind = UPDATE_UPLOAD, .upload = upload},
                      &error);
    worker->must_measure = true;
    if (error)
        worker_fail(worker, error);
    else
        worker_wake(worker, 0);
}

static void on_child_ended(GPid pid G_GNUC_UNUSED, int status G_GNUC_UNUSED, gpointer uploader) {
    store_result(uploader);
}

void uploader_start(Uploader *uploader, GError **error) {
    if (uploader->pid || !(uploader->upload = find_due(uploader->worker, error)))
        return;
    char program[PATH_MAX] = "";
    home_helper(HOME_FULL_PROGRAM, program);
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, uploader->upload);
    g_autoptr(GError) spawn_error = NULL;
    uploader->output = memfd_create("afid-delivery", MFD_CLOEXEC);
    if (g_spawn_async_with_fds("/", (char *[]){program, "deliver", id, NULL}, NULL,
                               G_SPAWN_DO_NOT_REAP_CHILD, job_set_up_child, NULL, &uploader->pid,
                               -1, uploader->output, -1, &spawn_error)) {
        g_child_watch_add(uploader->pid, on_child_ended, uploader);
        return;
    }
    g_message("%s", spawn_error->message);
    store_result(uploader); /* which counts as a failed attempt */
}

bool uploader_has_work(const Uploader *uploader, GError **error) {
    return uploader->pid || find_due(uploader->worker, error);
}

void uploader_stop(const Uploader *uploader) {
    if (uploader->pid)
        job_kill_child(uploader->pid);
}
