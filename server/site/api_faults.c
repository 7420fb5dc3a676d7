/* The routes that list, show and delete faults, and the statistics. */
#include "site/site_parts.h"

enum {
    DEFAULT_LIMIT = 50
};

static void answer_unless_refused(RequestContext *context, json_t *values) {
    if (values)
        answer_json(context, HTTP_OK, values);
}

void api_list(RequestContext *context) {
    answer_unless_refused(context, records_list(context, DEFAULT_LIMIT));
}

void api_fault(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    char *uid = repository_full_uid(context->site->repository, context->path_argument,
                                    context_owner(context), &error);
    if (!uid) {
        refuse_for(context, error);
        return;
    }
    string_replace(&context->path_argument, uid);
    answer_unless_refused(context, records_fault(context));
}

void api_statistics(RequestContext *context) {
    answer_unless_refused(context, records_statistics(context));
}

void api_delete(RequestContext *context) {
    const char *owner =
        context->caller->role == ROLE_ADMIN ? ANY_OWNER : context->caller->pseudonym;
    g_autoptr(GError) error = NULL;
    if (repository_remove(context->site->repository, context->path_argument, owner, &error))
        answer_json(context, HTTP_OK, json_pack("{ss}", "uid", context->path_argument));
    else if (error || !*owner)
        refuse_for(context, error);
    else
        refuse(context, HTTP_NOT_FOUND, "there is no such fault among your uploads");
}
