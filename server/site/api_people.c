#include "site_parts.h"

void api_whoami(Visit *visit) {
    const Caller *caller = visit->caller;
    int64_t quota = visit->site->options.quota;
    g_autoptr(GError) error = NULL;
    json_int_t stored = repository_stored_bytes(visit->site->repository, caller->pseudonym, &error);
    if (stored < 0)
        refuse_for(visit, error);
    else
        answer_json(visit, HTTP_OK,
                    json_pack("{ss ss ss sI so}", "name", caller->name, "role",
                              role_names[caller->role], "pseudonym", caller->pseudonym, "bytes",
                              stored, "quota",
                              quota == NO_QUOTA ? json_null() : json_integer(quota)));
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
