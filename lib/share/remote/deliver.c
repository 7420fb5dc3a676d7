/* Takes an automatic upload one step further. The daemon runs this in `afid-full`, so that it need
 * not load libcurl itself. A bundle waits in the outbox, so that each attempt sends the same one.
 */
#include "share/remote/transfer.h"

#include "monitor/home/home.h"
#include "share/tasks.h"

enum {
    /* So many original bytes of an anonymized input may leave without review. That is enough for
     * the keywords and punctuation of a format. */
    MAX_UNREVIEWED_BYTES = 64
};

/* Returns why the user must review the bundle before it leaves, or NULL. */
static char *reason_to_hold(const ExportResult *bundle) {
    const Inventory *inventory = bundle->inventory;
    if (bundle->anonymity && bundle->anonymity->remaining > MAX_UNREVIEWED_BYTES)
        return g_strdup_printf("%" PRId64 " original bytes remain in its anonymized input",
                               bundle->anonymity->remaining);
    const GPtrArray *leaks = inventory->secrets->len ? inventory->secrets : inventory->mentions;
    return leaks->len                 ? leak_describe(leaks->pdata[0])
           : inventory->concerns->len ? g_strdup(inventory->concerns->pdata[0])
                                      : NULL;
}

/* Returns false without an error if the upload is now held, or has to wait for the next attempt. */
static bool make_bundle(const AfidHome *home, Effort effort, const Remote *remote, Upload *upload,
                        const char *path, GError **error) {
    g_autoptr(FaultJob) job = fault_job_new(home->fd, home->path, upload->fault, effort, error);
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions options = {.token = remote->token, .anonymizes = settings->anonymizes};
    g_autoptr(ExportResult) bundle = job ? export_fault(job, &options, NULL, error) : NULL;
    if (effort_is_cancelled(effort) || error_is_storage(*error) ||
        (bundle && !triple_is(&bundle->triple, upload->triple)))
        return false;
    char *reason = bundle ? reason_to_hold(bundle) : g_strdup((*error)->message);
    if (!bundle || reason) {
        g_debug("upload %" PRId64 " is held: %s", upload->id,
                bundle ? "its bundle needs a review" : "no bundle can be made");
        upload->state = UPLOAD_HELD;
        string_replace(&upload->reason, reason);
        g_clear_error(error);
        return false;
    }
    string_replace(&upload->uid, g_strdup(bundle->uid));
    mkdirat(home->fd, HOME_OUTBOX, 0700);
    return file_save(path, bundle->bytes, 0600, error);
}

/* While the bundle was made, the user may have rejected the fix or turned uploads off. */
static bool is_still_due(const char *home_path, int64_t id, GError **error) {
    g_autoptr(Store) store = store_open(home_path, STORE_READ, error);
    g_autoptr(Upload) upload = store ? store_upload(store, id, error) : NULL;
    g_autoptr(Project) project = upload ? store_project(store, upload->project, error) : NULL;
    g_autoptr(Settings) settings = project ? settings_load(project->root) : NULL;
    return settings && settings->uploads && upload->state == UPLOAD_WAITING;
}

/* A bundle in the outbox is made again if it is damaged, has unmasked credentials, or is older than
 * the setting that asks for anonymizing. */
static bool is_ready_in_outbox(const char *home_path, const Upload *upload, const char *path) {
    g_autoptr(Settings) settings = settings_load(NULL);
    g_autoptr(TempBundle) bundle = upload->uid ? temp_bundle_open(home_path, path, NULL) : NULL;
    return bundle && strcmp(bundle->uid, upload->uid) == 0 && bundle->manifest->masked &&
           (!settings->anonymizes || bundle->manifest->anonymized);
}

static void send_bundle(const AfidHome *home, Effort effort, Remote *remote, Upload *upload,
                        GError **error) {
    g_autofree char *path = g_strdup_printf("%s/" HOME_OUTBOX "/%" PRId64, home->path, upload->id);
    if (!is_ready_in_outbox(home->path, upload, path) &&
        !make_bundle(home, effort, remote, upload, path, error))
        return;
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GBytes) bytes = file_map(fd);
    if (!bytes)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read %s", path);
    if (!bytes || !is_still_due(home->path, upload->id, error))
        return;
    if (remote_upload(remote, bytes, error)) {
        upload->state = UPLOAD_SENT;
        upload->server = g_strdup(remote->url);
    } else if (!remote_may_recover(remote)) {
        g_debug("upload %" PRId64 " is held: the server answers %d", upload->id, remote->status);
        upload->state = UPLOAD_HELD;
    }
}

static Upload *read_upload(const AfidHome *home, int64_t id, GError **error) {
    g_autoptr(Store) store = store_open(home->path, STORE_READ, error);
    Upload *upload = store ? store_upload(store, id, error) : NULL;
    if (!upload)
        error_set(error, AFID_ERROR_FAILED, 0, "there is no upload %" PRId64, id);
    return upload;
}

Upload *transfer_deliver(const AfidHome *home, int64_t id, Effort effort, GError **error) {
    Upload *upload = read_upload(home, id, error);
    if (!upload)
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Remote) remote = remote_new(upload->server, &failure);
    string_replace(&upload->reason, NULL);
    if (remote && upload->state == UPLOAD_WITHDRAWING &&
        remote_withdraw(remote, upload->uid, &failure))
        upload->state = UPLOAD_WITHDRAWN;
    if (remote && upload->state == UPLOAD_WAITING && remote_needs_token(remote, &failure))
        send_bundle(home, effort, remote, upload, &failure);
    if (failure)
        string_replace(&upload->reason, g_strdup(failure->message));
    upload->due = remote && remote->retry_after
                      ? clock_now(CLOCK_REALTIME) + remote->retry_after * NS_PER_S
                      : 0;
    return upload;
}
