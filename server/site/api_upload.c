/* POST /api/v1/faults: hands the body to the repository as it comes, and answers for that. */
#include "site_parts.h"

static void store(Visit *visit) {
    g_autoptr(GError) error = NULL;
    bool is_new = false;
    g_autofree char *uid = upload_finish(visit->upload, &is_new, &error);
    if (!uid) {
        if (error->domain == AFID_ERROR)
            g_prefix_error(&error, error->code == AFID_ERROR_FAILED ? "an upload failed: "
                                                                    : "the bundle is refused: ");
        refuse_for(visit, error);
        return;
    }
    answer_json(visit, is_new ? HTTP_CREATED : HTTP_OK, json_pack("{ss}", "uid", uid));
    reply_header(visit->request, "Location", "/api/v1/faults/%s", uid);
}

static bool take(void *state, const char *bytes, size_t size, GError **error) {
    Visit *visit = state;
    if (upload_write(visit->upload, bytes, size, error))
        return true;
    /* The rest of the body may take long, and what has come so far need not wait for it. */
    g_clear_pointer(&visit->upload, upload_free);
    return false;
}

static void finish(void *state, const GString *text, const GError *error) {
    (void)text;
    Visit *visit = state;
    if (error)
        refuse_for(visit, error);
    else if (access_take_token(visit, access_token(visit))) /* it may be revoked by now */
        store(visit);
    g_clear_pointer(&visit->upload, upload_free);
}

void api_upload(Visit *visit) {
    const SiteOptions *options = &visit->site->options;
    UploadOrder order = {visit->caller->pseudonym, request_announced_size(visit->request),
                         options->quota, options->max_unpacked};
    g_autoptr(GError) error = NULL;
    if (request_fits(visit->request, options->max_upload, &error) &&
        (visit->upload = upload_new(visit->site->repository, &order, &error)))
        request_take_body(visit->request, &(BodyOrder){options->max_upload, take, finish});
    else
        refuse_for(visit, error);
}
