/* Who is asking, whether they may, and whether they ask too often. */
#include "site_parts.h"

#include "util/access_token.h"

#define BEARER "Bearer "

const char *access_token(const Visit *visit) {
    const char *header = request_header(visit->request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return NULL;
    return header + strlen(BEARER) + strspn(header + strlen(BEARER), " ");
}

const char *access_owner(const Visit *visit) {
    const Caller *caller = visit->caller;
    return caller && caller->role == ROLE_UPLOADER && !visit->site->options.is_public
               ? caller->pseudonym
               : ANY_OWNER;
}

static bool is_within_rate(Visit *visit, Throttle *throttle) {
    g_autofree char *address = visit->caller ? NULL : request_client(visit->request);
    int seconds = throttle_take(throttle, visit->caller ? visit->caller->pseudonym : address);
    if (seconds == 0)
        return true;
    refuse(visit, HTTP_TOO_MANY, "too many requests%s; try again in %d s",
           throttle == visit->site->bad_tokens ? " with a token that is not valid" : "", seconds);
    reply_header(visit->request, "Retry-After", "%d", seconds);
    return false;
}

bool access_take_token(Visit *visit, const char *token) {
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&visit->caller, caller_free);
    visit->caller = repository_token_caller(visit->site->repository, token, &error);
    if (error)
        refuse_for(visit, error);
    else if (!visit->caller && is_within_rate(visit, visit->site->bad_tokens))
        refuse(visit, HTTP_UNAUTHORIZED, "the token is not valid%s",
               access_token_is_well_formed(token)
                   ? ", or was revoked"
                   : ": it must be " TOKEN_PREFIX
                     " and " G_STRINGIFY(TOKEN_DIGITS) " hex digits in lower case, with no quotes "
                                                       "or other text around it");
    return visit->caller != NULL;
}

/* A cookie only ever reads, so another site gains nothing by making a browser send it. */
static bool identify(Visit *visit) {
    const Route *route = visit->route;
    if (route->audience == FOR_ANYONE)
        return true;
    if (access_token(visit))
        return access_take_token(visit, access_token(visit));
    const char *session = request_cookie(visit->request, SESSION_COOKIE);
    g_autoptr(GError) error = NULL;
    if (session && strcmp(route->method, "GET") == 0)
        visit->caller = repository_session_caller(visit->site->repository, session, &error);
    if (error)
        refuse_for(visit, error);
    return !error;
}

static bool is_allowed(Visit *visit) {
    Audience audience = visit->route->audience;
    if (audience == FOR_ANYONE || (audience == FOR_READERS && visit->site->options.is_public))
        return true;
    if (!visit->caller) {
        refuse(visit, HTTP_UNAUTHORIZED, "this needs a token");
        return false;
    }
    Role role = visit->caller->role;
    Role needed = audience == FOR_UPLOADERS   ? ROLE_UPLOADER
                  : audience == FOR_VERIFIERS ? ROLE_VERIFIER
                  : audience == FOR_ADMINS    ? ROLE_ADMIN
                                              : role;
    if (role == needed || role == ROLE_ADMIN)
        return true;
    refuse(visit, HTTP_FORBIDDEN, "this needs the role %s, and the token has the role %s",
           role_names[needed], role_names[role]);
    return false;
}

bool access_admit(Visit *visit) {
    return identify(visit) && is_within_rate(visit, visit->site->requests) && is_allowed(visit);
}
