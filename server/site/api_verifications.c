#include "site_parts.h"

enum {
    MAX_REASON = 2000, /* characters; the rest is dropped */
    MAX_SYSTEM = 200,
};

static const char *const results[] = {"verified", "failed", "missing-environment", NULL};

void api_lease(Visit *visit) {
    int seconds = visit->site->options.lease;
    g_autoptr(GError) error = NULL;
    g_autofree char *uid =
        repository_lease(visit->site->repository, visit->caller->pseudonym, seconds, &error);
    if (uid)
        answer_json(visit, HTTP_OK, json_pack("{sssi}", "uid", uid, "expires_in", seconds));
    else if (error)
        refuse_for(visit, error);
    else
        reply_text(visit->request, HTTP_NO_CONTENT, NULL, NULL);
}

/* Empty if it is absent or null; NULL if it is no string. */
static char *optional_text(const json_t *body, const char *name, long most) {
    const json_t *value = json_object_get(body, name);
    const char *text = !value || json_is_null(value) ? "" : json_string_value(value);
    return text ? g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), most)) : NULL;
}

static void record(Visit *visit, const json_t *body) {
    g_autofree char *reason = optional_text(body, "reason", MAX_REASON);
    g_autofree char *system = optional_text(body, "system", MAX_SYSTEM);
    Report report = {visit->caller->pseudonym, field_text(body, "result"), reason, system};
    g_autoptr(GError) error = NULL;
    if (choice_find(results, report.result) < 0)
        refuse(visit, HTTP_BAD_REQUEST, "`result` must be verified, failed or missing-environment");
    else if (!reason || !system)
        refuse(visit, HTTP_BAD_REQUEST, "`reason` and `system` must be strings");
    else if (repository_report(visit->site->repository, visit->subject, &report, &error))
        answer_json(visit, HTTP_CREATED,
                    json_pack("{ssss}", "uid", visit->subject, "result", report.result));
    else
        refuse_for(visit, error);
}

static void finish(void *visit, const GString *text, const GError *error) {
    json_error_t mistake;
    g_autoptr(json_t) body = json_loadb(text->str, text->len, 0, &mistake);
    if (error)
        refuse_for(visit, error);
    else if (!body)
        refuse(visit, HTTP_BAD_REQUEST, "the body is not JSON: %s", mistake.text);
    else
        record(visit, body);
}

void api_report(Visit *visit) {
    await_text(visit, finish);
}
