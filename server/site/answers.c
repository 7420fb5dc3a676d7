#include "site_parts.h"

#include "util/text.h"

#include <float.h>

enum {
    MAX_TEXT_BODY = 64 << 10,
    RETRY_SECONDS = 10,
    FULL_RETRY_SECONDS = 600, /* a full disk waits for its operator */
    SMALL_ANSWER = 128 << 10,
    MAX_RESERVED = 256 << 20,
};

bool answer_reserve(Visit *visit, size_t size) {
    visit->reserved += size;
    if (atomic_fetch_add(&visit->site->reserved, size) + size <= MAX_RESERVED)
        return true;
    refuse(visit, HTTP_UNAVAILABLE, "too many large answers are under way; try again later");
    return false;
}

bool answer_text(Visit *visit, Status status, const char *type, GString *text) {
    bool has_room = text->len <= SMALL_ANSWER || answer_reserve(visit, text->len);
    if (has_room)
        reply_text(visit->request, status, type, text);
    else
        g_string_free(text, TRUE);
    return has_room;
}

static int append(const char *bytes, size_t size, void *text) {
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

void answer_json(Visit *visit, Status status, json_t *values) {
    GString *text = g_string_new(NULL);
    json_dump_callback(values, append, text, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(values);
    answer_text(visit, status, "application/json", g_string_append_c(text, '\n'));
}

void answer_page(Visit *visit, Status status, Page page, json_t *values) {
    const Caller *caller = visit->caller;
    if (caller)
        json_object_set_new(
            values, "caller",
            json_pack("{ssss}", "name", caller->name, "role", role_names[caller->role]));
    json_object_set_new(values, "only_own", json_boolean(*access_owner(visit)));
    answer_text(visit, status, "text/html; charset=utf-8",
                template_fill(visit->site->pages[page], values));
    json_decref(values);
}

void answer_redirect(Visit *visit, const char *path) {
    reply_text(visit->request, HTTP_SEE_OTHER, NULL, NULL);
    reply_header(visit->request, "Location", "%s", path);
}

static bool wants_page(const Visit *visit) {
    const char *accepted = request_header(visit->request, "Accept");
    return visit->route ? visit->route->is_page
                        : accepted && strstr(accepted, "text/html") &&
                              !g_str_has_prefix(request_path(visit->request), "/api/");
}

void refuse(Visit *visit, Status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = text_printable_format(format, values);
    va_end(values);
    if (!wants_page(visit))
        answer_json(visit, status, json_pack("{ss}", "error", message));
    else if (status == HTTP_UNAUTHORIZED)
        page_ask_for_token(visit, status, message);
    else
        answer_page(visit, status, PAGE_ERROR,
                    json_pack("{sssiss}", "title", "Error", "status", status, "message", message));
    if (status == HTTP_UNAUTHORIZED)
        reply_header(visit->request, "WWW-Authenticate", "Bearer");
    if (status == HTTP_UNAVAILABLE || status == HTTP_TOO_MANY)
        reply_header(visit->request, "Retry-After", "%d", RETRY_SECONDS);
}

void refuse_for(Visit *visit, const GError *error) {
    if (!error) {
        refuse(visit, HTTP_NOT_FOUND, "there is no such fault");
    } else if (g_error_matches(error, REPOSITORY_ERROR, REPOSITORY_ERROR_FULL)) {
        log_failure(error->message);
        refuse(visit, HTTP_UNAVAILABLE, "%s", error->message);
        reply_header(visit->request, "Retry-After", "%d", FULL_RETRY_SECONDS);
    } else if (error->domain == REPOSITORY_ERROR) {
        refuse(visit, error->code == REPOSITORY_ERROR_QUOTA ? HTTP_TOO_LARGE : HTTP_TOO_MANY, "%s",
               error->message);
    } else if (error->code == AFID_ERROR_FAILED) {
        log_failure(error->message);
        refuse(visit, HTTP_UNAVAILABLE, "the server cannot use its storage; its log has the cause");
    } else {
        refuse(visit, error->code == AFID_ERROR_TOO_LARGE ? HTTP_TOO_LARGE : HTTP_BAD_REQUEST, "%s",
               error->message);
    }
}

void await_text(Visit *visit, void (*then)(void *visit, const GString *text, const GError *error)) {
    g_autoptr(GError) error = NULL;
    if (request_fits(visit->request, MAX_TEXT_BODY, &error))
        request_take_body(visit->request, &(BodyOrder){MAX_TEXT_BODY, NULL, then});
    else
        refuse_for(visit, error);
}
