/* Signing in and out of the pages, with a session cookie. */
#include "site/site_parts.h"

#include "util/access_token.h"

void page_sign_in_form(RequestContext *context) {
    answer_sign_in_form(context, HTTP_OK, NULL);
}

static void set_cookie(RequestContext *context, const char *session, int seconds) {
    reply_header(context->request, "Set-Cookie",
                 SESSION_COOKIE "=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s", session,
                 seconds, request_is_secure(context->request) ? "; Secure" : "");
}

static void start_session(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    g_autofree char *session =
        repository_add_session(context->site->repository, context->caller, &error);
    if (!session) {
        refuse_for(context, error);
        return;
    }
    answer_redirect(context, safe_return_path(request_argument(context->request, "then")));
    set_cookie(context, session, SESSION_SECONDS);
}

static void finish(void *context, const GString *text, const GError *error) {
    g_autoptr(GHashTable) form =
        g_uri_parse_params(text->str, (gssize)text->len, "&", G_URI_PARAMS_WWW_FORM, NULL);
    const char *pasted = form ? g_hash_table_lookup(form, "token") : NULL;
    g_autoptr(GError) mistake = NULL;
    g_autofree char *token = access_token_read(pasted ? pasted : "", &mistake);
    if (error)
        refuse_for(context, error);
    else if (!token)
        refuse(context, HTTP_UNAUTHORIZED, "%s", mistake->message);
    else if (access_take_token(context, token))
        start_session(context);
}

static bool is_from_this_site(RequestContext *context) {
    const char *origin = request_header(context->request, "Sec-Fetch-Site");
    if (!origin || strcmp(origin, "same-origin") == 0)
        return true;
    refuse(context, HTTP_FORBIDDEN, "this form was sent from another site");
    return false;
}

void page_sign_in(RequestContext *context) {
    if (is_from_this_site(context))
        await_text(context, finish);
}

void page_sign_out(RequestContext *context) {
    const char *session = request_cookie(context->request, SESSION_COOKIE);
    g_autoptr(GError) error = NULL;
    if (!is_from_this_site(context))
        return;
    if (session && !repository_end_session(context->site->repository, session, &error)) {
        refuse_for(context, error);
        return;
    }
    answer_redirect(context, "/");
    set_cookie(context, "", 0);
}
