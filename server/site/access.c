/* Who is asking, whether they may, and whether they ask too often. */
#include "site/site_parts.h"

#include "util/access_token.h"

static bool is_within_rate(RequestContext *context, Throttle *throttle) {
    g_autofree char *address = context->caller ? NULL : request_client(context->request);
    int seconds = throttle_take(throttle, context->caller ? context->caller->pseudonym : address);
    if (seconds == 0)
        return true;
    refuse(context, HTTP_TOO_MANY, "too many requests%s; try again in %d s",
           throttle == context->site->bad_tokens ? " with a token that is not valid" : "", seconds);
    reply_header(context->request, "Retry-After", "%d", seconds);
    return false;
}

bool access_take_token(RequestContext *context, const char *token) {
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&context->caller, caller_free);
    context->caller = repository_token_caller(context->site->repository, token, &error);
    if (error)
        refuse_for(context, error);
    else if (!context->caller && is_within_rate(context, context->site->bad_tokens))
        refuse(context, HTTP_UNAUTHORIZED, "the token is not valid%s",
               access_token_is_well_formed(token)
                   ? ", or was revoked"
                   : ": it must be " TOKEN_PREFIX
                     " and " G_STRINGIFY(TOKEN_DIGITS) " hex digits in lower case, with no quotes "
                                                       "or other text around it");
    return context->caller != NULL;
}

/* A cookie only ever reads, so another site gains nothing by making a browser send it. */
static bool identify(RequestContext *context) {
    const Route *route = context->route;
    if (route->audience == FOR_ANYONE)
        return true;
    if (context_token(context))
        return access_take_token(context, context_token(context));
    const char *session = request_cookie(context->request, SESSION_COOKIE);
    g_autoptr(GError) error = NULL;
    if (session && strcmp(route->method, "GET") == 0)
        context->caller = repository_session_caller(context->site->repository, session, &error);
    if (error)
        refuse_for(context, error);
    return !error;
}

static bool is_allowed(RequestContext *context) {
    Audience audience = context->route->audience;
    if (audience == FOR_ANYONE || (audience == FOR_READERS && context->site->options.is_public))
        return true;
    if (!context->caller) {
        refuse(context, HTTP_UNAUTHORIZED, "this needs a token");
        return false;
    }
    Role role = context->caller->role;
    Role needed = audience == FOR_UPLOADERS   ? ROLE_UPLOADER
                  : audience == FOR_VERIFIERS ? ROLE_VERIFIER
                  : audience == FOR_ADMINS    ? ROLE_ADMIN
                                              : role;
    if (role == needed || role == ROLE_ADMIN)
        return true;
    refuse(context, HTTP_FORBIDDEN, "this needs the role %s, and the token has the role %s",
           role_names[needed], role_names[role]);
    return false;
}

bool access_admit(RequestContext *context) {
    return identify(context) && is_within_rate(context, context->site->requests) &&
           is_allowed(context);
}
