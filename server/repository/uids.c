/* Finds a fault by the start of its uid. */
#include "repository/repository_parts.h"

#include "share/bundle/bundle.h"

char *repository_full_uid(Repository *repository, const char *start, const char *owner,
                          GError **error) {
    if (bundle_is_uid(start))
        return g_strdup(start);
    if (strlen(start) < MIN_SHORT_UID)
        return NULL;
    g_autoptr(json_t) rows =
        database_ask(repository->database, SQL_READ, "uids_starting",
                     json_pack("{ssss}", "start", start, "owner", owner), error);
    if (json_array_size(rows) <= 1)
        return g_strdup(field_text(json_array_get(rows, 0), "uid"));
    error_set(error, AFID_ERROR_NO_RESULT, 0, "several uids start with %s; give more of its digits",
              start);
    return NULL;
}
