/* For the daemon alone: takes one Upload a step further, and prints it as it is then. A bundle
 * waits in the outbox, so that each attempt sends the same one. */
#include "sharing.h"

#include "util/files.h"

#include <fcntl.h>
#include <stdio.h>

enum {
    MAX_UNSEEN_BYTES = 64 /* enough for the keywords and punctuation of a format */
};

static void hold(Upload *upload, char *reason) {
    upload->state = UPLOAD_HELD;
    string_replace(&upload->reason, reason);
}

static char *reason_to_hold(const ExportResult *parcel) {
    const Inventory *inventory = parcel->inventory;
    if (parcel->anonymity && parcel->anonymity->remaining > MAX_UNSEEN_BYTES)
        return g_strdup_printf("%" G_GINT64_FORMAT " original bytes remain in its anonymized input",
                               parcel->anonymity->remaining);
    const GPtrArray *flaws = inventory->secrets->len ? inventory->secrets : inventory->mentions;
    return flaws->len                 ? flaw_describe(flaws->pdata[0])
           : inventory->concerns->len ? g_strdup(inventory->concerns->pdata[0])
                                      : NULL;
}

static bool make_bundle(const Labour *labour, const Remote *remote, Upload *upload,
                        const char *path, GError **error) {
    const Context *context = &labour->context;
    g_autoptr(FaultJob) job = fault_job_new(context->home, context->home_path, upload->fault,
                                            labour_effort(labour), error);
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions order = {.token = remote->token, .anonymizes = settings->anonymizes};
    g_autoptr(ExportResult) parcel = job ? export_fault(job, &order, NULL, error) : NULL;
    if (progress_was_interrupted() || (parcel && !triple_is(&parcel->triple, upload->triple)))
        return false;
    char *reason = parcel ? reason_to_hold(parcel) : g_strdup((*error)->message);
    if (!parcel || reason) {
        hold(upload, reason);
        g_clear_error(error);
        return false;
    }
    string_replace(&upload->uid, g_strdup(parcel->uid));
    mkdirat(context->home, HOME_OUTBOX, 0700);
    return file_save(path, parcel->bytes, 0600, error);
}

/* Making the bundle has taken a while. */
static bool is_still_due(const char *home_path, int64_t id) {
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Store) store = store_open(home_path, STORE_READ, &trouble);
    g_autoptr(Upload) upload = store ? store_upload(store, id, store_pending(store)) : NULL;
    g_autoptr(Project) project =
        upload ? store_project(store, upload->project, store_pending(store)) : NULL;
    g_autoptr(Settings) settings = project ? settings_load(project->root) : NULL;
    return settings && settings->uploads && upload->state == UPLOAD_WAITING;
}

/* It may have been damaged, or been made before a setting or by the first release. */
static bool is_in_outbox(const char *home_path, const Upload *upload, const char *path) {
    g_autoptr(Settings) settings = settings_load(NULL);
    g_autoptr(Crate) crate = upload->uid ? crate_open(home_path, path, NULL) : NULL;
    return crate && strcmp(crate->uid, upload->uid) == 0 && crate->manifest->masked &&
           (!settings->anonymizes || crate->manifest->anonymized);
}

static void send_bundle(const Labour *labour, Remote *remote, Upload *upload, GError **error) {
    const char *home_path = labour->context.home_path;
    g_autofree char *path =
        g_strdup_printf("%s/" HOME_OUTBOX "/%" G_GINT64_FORMAT, home_path, upload->id);
    if (!is_in_outbox(home_path, upload, path) && !make_bundle(labour, remote, upload, path, error))
        return;
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(GBytes) bytes = file_map(fd);
    if (!bytes || !is_still_due(home_path, upload->id))
        return;
    if (remote_upload(remote, bytes, error)) {
        upload->state = UPLOAD_SENT;
        upload->server = g_strdup(remote->url);
    } else if (!remote_may_recover(remote)) {
        upload->state = UPLOAD_HELD;
    }
}

static void deliver(const Labour *labour, Upload *upload) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Remote) remote = remote_new(upload->server, &error);
    string_replace(&upload->reason, NULL);
    if (remote && upload->state == UPLOAD_WITHDRAWING &&
        remote_withdraw(remote, upload->uid, &error))
        upload->state = UPLOAD_WITHDRAWN;
    if (remote && upload->state == UPLOAD_WAITING && remote_needs_token(remote, &error))
        send_bundle(labour, remote, upload, &error);
    if (error)
        string_replace(&upload->reason, g_strdup(error->message));
    upload->due = remote && remote->retry_after
                      ? clock_now(CLOCK_REALTIME) + remote->retry_after * NS_PER_S
                      : 0;
}

static Exit run(char **arguments, GError **error) {
    g_auto(Labour) labour = {0};
    if (!labour_start(&labour, PROVE_BUDGET_S, error))
        return EXIT_TROUBLE;
    g_autoptr(Store) store = store_open(labour.context.home_path, STORE_READ, error);
    g_autoptr(Upload) upload =
        store && arguments[1]
            ? store_upload(store, g_ascii_strtoll(arguments[1], NULL, 10), store_pending(store))
            : NULL;
    g_clear_pointer(&store, store_close);
    if (!upload)
        return EXIT_TROUBLE;
    deliver(&labour, upload);
    g_autofree char *text = record_to_text(&upload_schema, upload);
    puts(text);
    return EXIT_DONE;
}

const Command deliver_command = {"deliver", "UPLOAD", "", "", run};
