/* The routes for verifiers: leasing a fault, and reporting on it. */
#include "site/site_parts.h"

enum {
    MAX_REASON = 2000, /* characters; the rest is dropped */
    MAX_SYSTEM = 200,
};

static const char *const results[] = {"verified", "failed", "missing-environment", NULL};

void api_lease(RequestContext *context) {
    int seconds = context->site->options.lease;
    g_autoptr(GError) error = NULL;
    g_autofree char *uid =
        repository_lease(context->site->repository, context->caller->pseudonym, seconds, &error);
    if (uid)
        answer_json(context, HTTP_OK, json_pack("{sssi}", "uid", uid, "expires_in", seconds));
    else if (error)
        refuse_for(context, error);
    else
        reply_text(context->request, HTTP_NO_CONTENT, NULL, NULL);
}

/* Empty if it is absent or null; NULL if it is no string. */
static char *optional_text(const json_t *body, const char *name, long most) {
    const json_t *value = json_object_get(body, name);
    const char *text = !value || json_is_null(value) ? "" : json_string_value(value);
    return text ? g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), most)) : NULL;
}

static void record(RequestContext *context, const json_t *body) {
    g_autofree char *reason = optional_text(body, "reason", MAX_REASON);
    g_autofree char *system = optional_text(body, "system", MAX_SYSTEM);
    Report report = {context->caller->pseudonym, field_text(body, "result"), reason, system};
    g_autoptr(GError) error = NULL;
    if (choice_find(results, report.result) < 0)
        refuse(context, HTTP_BAD_REQUEST,
               "`result` must be verified, failed or missing-environment");
    else if (!reason || !system)
        refuse(context, HTTP_BAD_REQUEST, "`reason` and `system` must be strings");
    else if (repository_report(context->site->repository, context->path_argument, &report, &error))
        answer_json(context, HTTP_CREATED,
                    json_pack("{ssss}", "uid", context->path_argument, "result", report.result));
    else
        refuse_for(context, error);
}

static void finish(void *context, const GString *text, const GError *error) {
    json_error_t mistake;
    g_autoptr(json_t) body = json_loadb(text->str, text->len, 0, &mistake);
    if (error)
        refuse_for(context, error);
    else if (!body)
        refuse(context, HTTP_BAD_REQUEST, "the body is not JSON: %s", mistake.text);
    else
        record(context, body);
}

void api_report(RequestContext *context) {
    await_text(context, finish);
}
