/* The routes that tell who a token belongs to, and that erase a participant. */
#include "site/site_parts.h"

void api_whoami(RequestContext *context) {
    const Caller *caller = context->caller;
    int64_t quota = context->site->options.quota;
    g_autoptr(GError) error = NULL;
    json_int_t stored =
        repository_stored_bytes(context->site->repository, caller->pseudonym, &error);
    if (stored < 0)
        refuse_for(context, error);
    else
        answer_json(context, HTTP_OK,
                    json_pack("{ss ss ss sI so}", "name", caller->name, "role",
                              role_names[caller->role], "pseudonym", caller->pseudonym, "bytes",
                              stored, "quota",
                              quota == NO_QUOTA ? json_null() : json_integer(quota)));
}

void api_erase(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    json_int_t count = repository_erase(context->site->repository, context->path_argument, &error);
    if (count >= 0)
        answer_json(context, HTTP_OK, json_pack("{sI}", "faults", count));
    else if (error)
        refuse_for(context, error);
    else
        refuse(context, HTTP_NOT_FOUND, "there is no such participant");
}
