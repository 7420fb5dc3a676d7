/* Reads a request's token, its search filters, and whose faults it may see. */
#include "site/site_parts.h"

#define BEARER "Bearer "

const char *context_token(const RequestContext *context) {
    const char *header = request_header(context->request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return NULL;
    return header + strlen(BEARER) + strspn(header + strlen(BEARER), " ");
}

const char *context_owner(const RequestContext *context) {
    const Caller *caller = context->caller;
    return caller && caller->role == ROLE_UPLOADER && !context->site->options.is_public
               ? caller->pseudonym
               : ANY_OWNER;
}

static const char *const filters[] = {"q", "project", "kind", "language", NULL};

char *context_search_query(const RequestContext *context, const char *left_out) {
    GString *query = g_string_new(NULL);
    for (const char *const *name = filters; *name; name++) {
        const char *value = request_argument(context->request, *name);
        if (!value || !*value || g_strcmp0(*name, left_out) == 0)
            continue;
        g_string_append_printf(query, "%s%s=", query->len ? "&" : "", *name);
        g_string_append_uri_escaped(query, value, NULL, FALSE);
    }
    return g_string_free(query, FALSE);
}

const char *safe_return_path(const char *path) {
    return path && g_regex_match_simple("^/(stats|faults/[0-9a-f]+)?(\\?[\\w%&=.~-]*)?\\z", path,
                                        G_REGEX_RAW, 0)
               ? path
               : "/";
}
