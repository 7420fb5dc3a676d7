#include "site_parts.h"

enum {
    DEFAULT_LIMIT = 50
};

static void answer_unless_refused(Visit *visit, json_t *values) {
    if (values)
        answer_json(visit, HTTP_OK, values);
}

void api_list(Visit *visit) {
    answer_unless_refused(visit, records_list(visit, DEFAULT_LIMIT));
}

void api_fault(Visit *visit) {
    answer_unless_refused(visit, records_fault(visit));
}

void api_statistics(Visit *visit) {
    answer_unless_refused(visit, records_statistics(visit));
}

void api_delete(Visit *visit) {
    const char *owner = visit->caller->role == ROLE_ADMIN ? ANY_OWNER : visit->caller->pseudonym;
    g_autoptr(GError) error = NULL;
    if (repository_remove(visit->site->repository, visit->subject, owner, &error))
        answer_json(visit, HTTP_OK, json_pack("{ss}", "uid", visit->subject));
    else if (error || !*owner)
        refuse_for(visit, error);
    else
        refuse(visit, HTTP_NOT_FOUND, "there is no such fault among your uploads");
}
