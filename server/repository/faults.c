/* Searches for faults, and reads a fault's files. */
#include "repository/repository_parts.h"

#include "metadata/metadata.h"

static char *text_of(const Filter *filter) {
    return g_strstrip(g_strdup(filter->text ? filter->text : ""));
}

bool filter_narrows(const Filter *filter) {
    g_autofree char *text = text_of(filter);
    return *text || filter->project || filter->kind || filter->language;
}

/* Returns the start of a uid if the text is one, or is an instance ID. Otherwise NULL. */
static char *short_uid_in(const char *text) {
    static GRegex *pattern;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(text_pattern(&pattern, "\\A(?:[\\w-]*__)?([0-9a-f]{6,63})\\z"), lower, 0,
                         &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static const char *or_any(const char *label) {
    return label ? label : "";
}

json_t *filter_parameters(const Filter *filter, GError **error) {
    g_autoptr(Terms) terms = table_new(NULL);
    g_autofree char *text = text_of(filter);
    terms_add_query(terms, text);
    if (g_hash_table_size(terms) > METADATA_MAX_QUERY_WORDS) {
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "a search has at most %d words",
                  METADATA_MAX_QUERY_WORDS);
        return NULL;
    }
    /* No fault has this label, so a text without words finds nothing. */
    if (g_hash_table_size(terms) == 0)
        terms_add_label(terms, "wordless", text);
    terms_add_label(terms, "project", filter->project);
    terms_add_label(terms, "kind", filter->kind);
    terms_add_label(terms, "language", filter->language);
    terms_add_label(terms, "owner", filter->owner);
    g_autofree char *joined = terms_join(terms);
    g_autofree char *uid = short_uid_in(text);
    return json_pack("{ss ss? ss ss ss ss sI si}", "terms", joined, "uid", uid, "project",
                     or_any(filter->project), "kind", or_any(filter->kind), "language",
                     or_any(filter->language), "owner", or_any(filter->owner), "before",
                     (json_int_t)filter->before, "limit", filter->limit);
}

json_t *repository_search(Repository *repository, const Filter *filter, GError **error) {
    json_t *parameters = filter_parameters(filter, error);
    if (!parameters)
        return NULL;
    const char *statement = field_text(parameters, "uid")      ? "search_faults_and_uids"
                            : *field_text(parameters, "terms") ? "search_faults"
                                                               : "list_faults";
    return database_ask(repository->database, SQL_READ, statement, parameters, error);
}

int64_t repository_page_before(Repository *repository, const Filter *filter, GError **error) {
    Filter all = *filter;
    all.before = INT64_MAX;
    all.limit = G_MAXINT;
    json_t *parameters = filter_parameters(&all, error);
    if (!parameters)
        return -1;
    field_set_number(parameters, "from", filter->before);
    field_set_number(parameters, "skipped", filter->limit);
    const char *statement = *field_text(parameters, "terms") ? "newer_found" : "newer_listed";
    g_autoptr(json_t) rows =
        database_ask(repository->database, SQL_READ, statement, parameters, error);
    if (json_array_size(rows) == 0)
        return rows ? INT64_MAX : -1;
    return field_number(json_array_get(rows, 0), "id");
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
