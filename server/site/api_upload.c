/* POST /api/v1/faults: streams the body to the repository, and answers with the result. */
#include "site/site_parts.h"

static void store(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    bool is_new = false;
    g_autofree char *uid = upload_finish(context->upload, &is_new, &error);
    if (!uid) {
        if (error->domain != REPOSITORY_ERROR)
            g_prefix_error(&error, error_blames_data(error) ? "the bundle is refused: "
                                                            : "an upload failed: ");
        refuse_for(context, error);
        return;
    }
    answer_json(context, is_new ? HTTP_CREATED : HTTP_OK, json_pack("{ss}", "uid", uid));
    reply_header(context->request, "Location", "/api/v1/faults/%s", uid);
}

static bool take(void *state, const char *bytes, size_t size, GError **error) {
    RequestContext *context = state;
    if (upload_write(context->upload, bytes, size, error))
        return true;
    /* The rest of the body may take long to arrive, so the upload's space is freed now. */
    g_clear_pointer(&context->upload, upload_free);
    return false;
}

static void finish(void *state, const GString *text G_GNUC_UNUSED, const GError *error) {
    RequestContext *context = state;
    if (error)
        refuse_for(context, error);
    else if (access_take_token(context, context_token(context))) /* it may be revoked by now */
        store(context);
    g_clear_pointer(&context->upload, upload_free);
}

void api_upload(RequestContext *context) {
    const SiteOptions *options = &context->site->options;
    UploadParameters parameters = {context->caller->pseudonym,
                                   request_announced_size(context->request), options->quota,
                                   options->max_unpacked};
    g_autoptr(GError) error = NULL;
    if (request_fits(context->request, options->max_upload, &error) &&
        (context->upload = upload_new(context->site->repository, &parameters, &error)))
        request_take_body(context->request, &(BodyHandler){options->max_upload, take, finish});
    else
        refuse_for(context, error);
}
