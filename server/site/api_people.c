#include "site_parts.h"

void api_whoami(Visit *visit) {
    const Caller *caller = visit->caller;
    answer_json(visit, HTTP_OK,
                json_pack("{ssssss}", "name", caller->name, "role", role_names[caller->role],
                          "pseudonym", caller->pseudonym));
}

void api_erase(Visit *visit) {
    g_autoptr(GError) error = NULL;
    json_int_t count = repository_erase(visit->site->repository, visit->subject, &error);
    if (count >= 0)
        answer_json(visit, HTTP_OK, json_pack("{sI}", "faults", count));
    else if (error)
        refuse_for(visit, error);
    else
        refuse(visit, HTTP_NOT_FOUND, "there is no such participant");
}
