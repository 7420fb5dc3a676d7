#include "site_parts.h"

enum {
    MAX_UPLOADS = 256 /* under way */
};

static void store(Visit *visit) {
    g_autoptr(GError) error = NULL;
    bool is_new = false;
    g_autofree char *uid = upload_finish(visit->upload, visit->caller->pseudonym,
                                         visit->site->options.max_unpacked, &is_new, &error);
    if (!uid) {
        g_prefix_error(&error, error->code == AFID_ERROR_FAILED ? "an upload failed: "
                                                                : "the bundle is refused: ");
        refuse_for(visit, error);
        return;
    }
    answer_json(visit, is_new ? HTTP_CREATED : HTTP_OK, json_pack("{ss}", "uid", uid));
    reply_header(visit->request, "Location", "/api/v1/faults/%s", uid);
}

static void finish(void *state, const GString *text, const GError *error) {
    (void)text;
    Visit *visit = state;
    if (error)
        refuse_for(visit, error);
    else if (access_take_token(visit, access_token(visit))) /* it may be revoked by now */
        store(visit);
    api_upload_end(visit);
}

void api_upload(Visit *visit) {
    Site *site = visit->site;
    g_autoptr(GError) error = NULL;
    if (++site->uploads > MAX_UPLOADS)
        refuse(visit, HTTP_UNAVAILABLE, "%d uploads are under way; try again later", MAX_UPLOADS);
    else if (!request_fits(visit->request, site->options.max_upload, &error) ||
             !(visit->upload = upload_new(site->repository, &error)))
        refuse_for(visit, error);
    else
        request_take_body(visit->request, &(BodyOrder){site->options.max_upload,
                                                       upload_file(visit->upload), finish});
    site->uploads -= !visit->upload;
}

void api_upload_end(Visit *visit) {
    if (!visit->upload)
        return;
    g_clear_pointer(&visit->upload, upload_free);
    visit->site->uploads--;
}
