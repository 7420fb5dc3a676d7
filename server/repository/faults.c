/* Searches for faults, and reads one fault and its files. */
#include "repository/repository_parts.h"

#include "metadata/metadata.h"

json_t *repository_search(Repository *repository, const Filter *filter, GError **error) {
    g_autoptr(Terms) terms = table_new(NULL);
    g_autofree char *text = g_strstrip(g_strdup(filter->text ? filter->text : ""));
    terms_add_query(terms, text);
    if (g_hash_table_size(terms) > METADATA_MAX_QUERY_WORDS) {
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "a search has at most %d words",
                  METADATA_MAX_QUERY_WORDS);
        return NULL;
    }
    if (*text && g_hash_table_size(terms) == 0)
        return json_array();
    terms_add_label(terms, "project", filter->project);
    terms_add_label(terms, "kind", filter->kind);
    terms_add_label(terms, "language", filter->language);
    terms_add_label(terms, "owner", filter->owner);
    g_autofree char *joined = terms_join(terms);
    return database_ask(repository->database, SQL_READ, *joined ? "search_faults" : "list_faults",
                        json_pack("{sssIsi}", "terms", joined, "before", (json_int_t)filter->before,
                                  "limit", filter->limit),
                        error);
}

json_t *repository_fault(Repository *repository, const char *uid, const char *owner,
                         GError **error) {
    g_autoptr(json_t) fault = repository_find(
        repository, "get_fault", json_pack("{ssss}", "uid", uid, "owner", owner), error);
    json_t *record = fault ? json_loads(field_text(fault, "record"), 0, NULL) : NULL;
    if (fault && !record)
        error_set(error, AFID_ERROR_FAILED, 0, "the record of fault %s is damaged", uid);
    json_object_del(fault, "record");
    return json_object_update_new(fault, record) == 0 ? g_steal_pointer(&fault) : NULL;
}

void stored_file_free(StoredFile *file) {
    g_free(file->text);
    g_free(file->name);
    g_free(file);
}

StoredFile *repository_file(Repository *repository, const char *uid, const char *owner,
                            FaultFile which, GError **error) {
    g_autoptr(json_t) row =
        repository_find(repository, which == FILE_PATCH ? "get_patch" : "find_fault",
                        json_pack("{ssss}", "uid", uid, "owner", owner), error);
    if (!row)
        return NULL;
    StoredFile *file = g_new(StoredFile, 1);
    *file = (StoredFile){field_number(row, "size"), g_strdup(field_text(row, "patch")),
                         file_name(field_text(row, "stem"), which)};
    return file;
}

FileStoreReader *repository_read(Repository *repository, const StoredFile *file, int64_t offset,
                                 GError **error) {
    return file_store_read(repository->files, file->name, offset, error);
}
