/* Sends answers and refusals, as JSON or as pages. */
#include "site/site_parts.h"

#include <float.h>

enum {
    MAX_TEXT_BODY = 64 << 10,
    RETRY_SECONDS = 10,
    FULL_RETRY_SECONDS = 600, /* a full disk stays full until the operator acts */
    SMALL_ANSWER = 128 << 10,
    MAX_RESERVED = 256 << 20,
};

bool answer_reserve(RequestContext *context, size_t size) {
    context->reserved += size;
    if (atomic_fetch_add(&context->site->reserved, size) + size <= MAX_RESERVED)
        return true;
    refuse(context, HTTP_UNAVAILABLE, "too many large answers are under way; try again later");
    return false;
}

bool answer_text(RequestContext *context, Status status, const char *type, GString *text) {
    bool has_room = text->len <= SMALL_ANSWER || answer_reserve(context, text->len);
    if (has_room)
        reply_text(context->request, status, type, text);
    else
        g_string_free(text, TRUE);
    return has_room;
}

static int append(const char *bytes, size_t size, void *text) {
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

void answer_json(RequestContext *context, Status status, json_t *values) {
    GString *text = g_string_new(NULL);
    json_dump_callback(values, append, text, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DBL_DIG));
    json_decref(values);
    answer_text(context, status, "application/json", g_string_append_c(text, '\n'));
}

void answer_page(RequestContext *context, Status status, Page page, json_t *values) {
    const Caller *caller = context->caller;
    if (caller)
        json_object_set_new(
            values, "caller",
            json_pack("{ssss}", "name", caller->name, "role", role_names[caller->role]));
    json_object_set_new(values, "only_own", json_boolean(*context_owner(context)));
    answer_text(context, status, "text/html; charset=utf-8",
                template_fill(context->site->pages[page], values));
    json_decref(values);
}

void answer_redirect(RequestContext *context, const char *path) {
    reply_text(context->request, HTTP_SEE_OTHER, NULL, NULL);
    reply_header(context->request, "Location", "%s", path);
}

/* Signing in is the only POST whose answer can be this form. */
static bool is_submission(const RequestContext *context) {
    return strcmp(context->route->method, "POST") == 0;
}

/* Returns the page that was asked for. For a download, it is the page that links to that. */
static char *page_asked_for(const RequestContext *context) {
    if (context->path_argument)
        return g_strconcat("/faults/", context->path_argument, NULL);
    g_autofree char *query = context_search_query(context, NULL);
    return g_strconcat(context->route->is_page ? request_path(context->request) : "/",
                       *query ? "?" : NULL, query, NULL);
}

void answer_sign_in_form(RequestContext *context, Status status, const char *message) {
    g_autofree char *here = page_asked_for(context);
    const char *target = is_submission(context) ? request_argument(context->request, "then") : here;
    bool has_ended =
        status == HTTP_UNAUTHORIZED && request_cookie(context->request, SESSION_COOKIE);
    const char *shown = is_submission(context) ? message
                        : has_ended ? "your sign-in has expired, or its token was revoked"
                                    : NULL;
    answer_page(context, status, PAGE_SIGN_IN,
                json_pack("{ss ss ss? sb}", "title", "Sign in", "then", safe_return_path(target),
                          "message", shown, "signing_in", true));
}

/* Some HTTP libraries accept text/html by default, but only browsers ask for XHTML as well. */
static bool wants_page(const RequestContext *context) {
    const Route *route = context->route;
    const char *accepted = request_header(context->request, "Accept");
    bool is_link = accepted && strstr(accepted, "application/xhtml+xml") &&
                   !context_token(context) && (!route || strcmp(route->method, "GET") == 0);
    return is_link || (route && route->is_page);
}

void refuse(RequestContext *context, Status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = text_printable_format(format, values);
    va_end(values);
    if (!wants_page(context))
        answer_json(context, status, json_pack("{ss}", "error", message));
    else if (status == HTTP_UNAUTHORIZED)
        answer_sign_in_form(context, status, message);
    else
        answer_page(context, status, PAGE_ERROR,
                    json_pack("{sssiss}", "title", "Error", "status", status, "message", message));
    if (status == HTTP_UNAUTHORIZED)
        reply_header(context->request, "WWW-Authenticate", "Bearer");
    if (status == HTTP_UNAVAILABLE || status == HTTP_TOO_MANY)
        reply_header(context->request, "Retry-After", "%d", RETRY_SECONDS);
}

void refuse_for(RequestContext *context, const GError *error) {
    if (!error) {
        refuse(context, HTTP_NOT_FOUND, "there is no such fault");
    } else if (g_error_matches(error, REPOSITORY_ERROR, REPOSITORY_ERROR_FULL)) {
        log_failure(error->message);
        refuse(context, HTTP_UNAVAILABLE, "%s", error->message);
        reply_header(context->request, "Retry-After", "%d", FULL_RETRY_SECONDS);
    } else if (error->domain == REPOSITORY_ERROR) {
        refuse(context, error->code == REPOSITORY_ERROR_QUOTA ? HTTP_TOO_LARGE : HTTP_TOO_MANY,
               "%s", error->message);
    } else if (error_is(error, AFID_ERROR_FAILED) || error_is_storage(error)) {
        log_failure(error->message);
        refuse(context, HTTP_UNAVAILABLE,
               "the server cannot use its storage; its log has the cause");
    } else {
        refuse(context, error_is(error, AFID_ERROR_TOO_LARGE) ? HTTP_TOO_LARGE : HTTP_BAD_REQUEST,
               "%s", error->message);
    }
}

void await_text(RequestContext *context,
                void (*then)(void *context, const GString *text, const GError *error)) {
    g_autoptr(GError) error = NULL;
    if (request_fits(context->request, MAX_TEXT_BODY, &error))
        request_take_body(context->request, &(BodyHandler){MAX_TEXT_BODY, NULL, then});
    else
        refuse_for(context, error);
}
