/* A fault's uploads, as `show` tells of them. */
#include "cli.h"

#include "util/text.h"

GPtrArray *fault_uploads(const Context *context, const Fault *fault) {
    GPtrArray *uploads = store_uploads(context->store, fault->id, store_pending(context->store));
    g_autoptr(Settings) settings = uploads->len ? settings_load(context->project->root) : NULL;
    for (guint i = uploads->len; i-- > 0;) {
        Upload *upload = uploads->pdata[i];
        if (upload->state == UPLOAD_WAITING)
            upload->due = store_upload_time(context->store, upload, settings->upload_delay,
                                            store_pending(context->store));
        if (upload->state < UPLOAD_SENT && !settings->uploads)
            g_ptr_array_remove_index(uploads, i);
    }
    return uploads;
}

char *upload_describe(const Upload *upload) {
    g_autofree char *due = text_time(upload->due);
    const char *reason = upload->reason ? upload->reason : "";
    const char *gap = upload->reason ? "; " : "";
    switch (upload->state) {
    case UPLOAD_WAITING:
        return g_strdup_printf("waits until %s%s%s", due, gap, reason);
    case UPLOAD_HELD:
        return g_strdup_printf("is held for you to review with `afid push`: %s", reason);
    case UPLOAD_SENT:
        return g_strdup_printf("is at %s/faults/%s", upload->server, upload->uid);
    case UPLOAD_WITHDRAWING:
        return g_strdup_printf("is yet to be withdrawn from %s%s%s", upload->server, gap, reason);
    default:
        return g_strdup_printf("was withdrawn from %s", upload->server);
    }
}

json_t *upload_to_json(const Upload *upload) {
    bool is_pending = upload->state == UPLOAD_WAITING || upload->state == UPLOAD_WITHDRAWING;
    return json_pack("{sssosososIso}", "state", upload_state_names[upload->state], "server",
                     shown_text(upload->server), "uid", shown_text(upload->uid), "reason",
                     shown_text(upload->reason), "attempts", (json_int_t)upload->attempts, "due",
                     is_pending && upload->due ? shown_time(upload->due) : json_null());
}
