#include "site_parts.h"

#include "util/access_token.h"

/* Only a page of this site, and nothing that could leave the header. */
static const char *safe_target(const char *path) {
    return path && g_regex_match_simple("^/(stats|faults/[0-9a-f]+)?(\\?[\\w%&=.~-]*)?\\z", path,
                                        G_REGEX_RAW, 0)
               ? path
               : "/";
}

static bool is_submission(const Visit *visit) {
    return visit->route->answer == page_sign_in;
}

void page_ask_for_token(Visit *visit, Status status, const char *message) {
    g_autofree char *query = page_search_query(visit);
    g_autofree char *here =
        g_strconcat(request_path(visit->request), *query ? "?" : NULL, query, NULL);
    const char *target = is_submission(visit) ? request_argument(visit->request, "then") : here;
    answer_page(visit, status, PAGE_SIGN_IN,
                json_pack("{ss ss ss? sb}", "title", "Sign in", "then", safe_target(target),
                          "message", is_submission(visit) ? message : NULL, "signing_in", true));
}

void page_sign_in_form(Visit *visit) {
    page_ask_for_token(visit, HTTP_OK, NULL);
}

static void set_cookie(Visit *visit, const char *session, int seconds) {
    reply_header(visit->request, "Set-Cookie",
                 SESSION_COOKIE "=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s", session,
                 seconds, request_is_secure(visit->request) ? "; Secure" : "");
}

static void start_session(Visit *visit) {
    g_autoptr(GError) error = NULL;
    g_autofree char *session =
        repository_add_session(visit->site->repository, visit->caller, &error);
    if (!session) {
        refuse_for(visit, error);
        return;
    }
    answer_redirect(visit, safe_target(request_argument(visit->request, "then")));
    set_cookie(visit, session, SESSION_SECONDS);
}

static void finish(void *visit, const GString *text, const GError *error) {
    g_autoptr(GHashTable) form =
        g_uri_parse_params(text->str, (gssize)text->len, "&", G_URI_PARAMS_WWW_FORM, NULL);
    const char *pasted = form ? g_hash_table_lookup(form, "token") : NULL;
    g_autoptr(GError) mistake = NULL;
    g_autofree char *token = access_token_read(pasted ? pasted : "", &mistake);
    if (error)
        refuse_for(visit, error);
    else if (!token)
        refuse(visit, HTTP_UNAUTHORIZED, "%s", mistake->message);
    else if (access_take_token(visit, token))
        start_session(visit);
}

static bool is_from_this_site(Visit *visit) {
    const char *origin = request_header(visit->request, "Sec-Fetch-Site");
    if (!origin || strcmp(origin, "same-origin") == 0)
        return true;
    refuse(visit, HTTP_FORBIDDEN, "this form was sent from another site");
    return false;
}

void page_sign_in(Visit *visit) {
    if (is_from_this_site(visit))
        await_text(visit, finish);
}

void page_sign_out(Visit *visit) {
    const char *session = request_cookie(visit->request, SESSION_COOKIE);
    g_autoptr(GError) error = NULL;
    if (!is_from_this_site(visit))
        return;
    if (session && !repository_end_session(visit->site->repository, session, &error)) {
        refuse_for(visit, error);
        return;
    }
    answer_redirect(visit, "/");
    set_cookie(visit, "", 0);
}
