/* Loads faults and statistics in the form that both the API and the pages show. */
#include "site/site_parts.h"

#include "model/failure.h"
#include "util/shown.h"

/* An empty field of a form is no filter. */
static const char *argument(const RequestContext *context, const char *name) {
    const char *value = request_argument(context->request, name);
    return value && *value ? value : NULL;
}

static bool read_number(RequestContext *context, const char *name, const char *meaning,
                        int64_t *number) {
    const char *text = argument(context, name);
    if (!text || g_ascii_string_to_signed(text, 10, 1, INT64_MAX, number, NULL))
        return true;
    refuse(context, HTTP_BAD_REQUEST, "`%s` must be %s", name, meaning);
    return false;
}

bool records_read_filter(RequestContext *context, Filter *filter) {
    int64_t limit = filter->limit;
    *filter = (Filter){argument(context, "q"),    argument(context, "project"),
                       argument(context, "kind"), argument(context, "language"),
                       context_owner(context),    .before = INT64_MAX};
    if (filter->kind && choice_find(failure_kind_names, filter->kind) < 0) {
        g_autofree char *kinds = g_strjoinv(", ", (char **)failure_kind_names);
        refuse(context, HTTP_BAD_REQUEST, "`kind` must be one of %s", kinds);
        return false;
    }
    if (!read_number(context, "after", "the `next` of an earlier answer", &filter->before) ||
        !read_number(context, "limit", "a whole number from 1 up", &limit))
        return false;
    filter->limit = (int)MIN(limit, G_MAXINT);
    return true;
}

static void set_date(json_t *row) {
    json_object_set_new(row, "created_at", shown_time(field_number(row, "created") * NS_PER_S));
    json_object_del(row, "created");
}

static void present(json_t *fault) {
    set_date(fault);
    json_object_set(fault, "uploader", json_object_get(fault, "owner"));
    json_object_set_new(fault, "verified", json_boolean(field_number(fault, "reproductions")));
    json_object_del(fault, "owner");
    json_object_del(fault, "id");
}

json_t *records_search(RequestContext *context, const Filter *filter) {
    g_autoptr(GError) error = NULL;
    json_t *faults = repository_search(context->site->repository, filter, &error);
    if (error_is(error, AFID_ERROR_TOO_LARGE))
        refuse(context, HTTP_BAD_REQUEST, "%s", error->message);
    else if (!faults)
        refuse_for(context, error);
    return faults;
}

json_t *records_list(RequestContext *context, int default_limit) {
    Filter filter = {.limit = default_limit};
    if (!records_read_filter(context, &filter))
        return NULL;
    size_t limit = (size_t)MIN(filter.limit, MAX_LIMIT);
    filter.limit = (int)limit + 1; /* one more tells whether there is a next page */
    json_t *faults = records_search(context, &filter);
    if (!faults)
        return NULL;
    json_t *next = json_array_remove(faults, limit) < 0
                       ? json_null()
                       : json_sprintf("%" JSON_INTEGER_FORMAT,
                                      field_number(json_array_get(faults, limit - 1), "id"));
    FOR_EACH_JSON (fault, faults)
        present(fault);
    return json_pack("{soso}", "faults", faults, "next", next);
}

json_t *records_load(Repository *repository, const char *uid, const char *owner, GError **error) {
    g_autoptr(json_t) fault = repository_fault(repository, uid, owner, error);
    json_t *reports = fault ? repository_reports(repository, fault, error) : NULL;
    if (!reports)
        return NULL;
    /* A verifier is shown by name, which must not give away the pseudonym of its uploads. */
    FOR_EACH_JSON (report, reports) {
        set_date(report);
        json_object_set(report, "verifier", json_object_get(report, "name"));
        json_object_del(report, "name");
    }
    json_object_set_new(fault, "verifications", reports);
    present(fault);
    return g_steal_pointer(&fault);
}

json_t *records_fault(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    json_t *fault = records_load(context->site->repository, context->path_argument,
                                 context_owner(context), &error);
    if (!fault)
        refuse_for(context, error);
    return fault;
}

json_t *records_statistics(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    json_t *statistics =
        repository_statistics(context->site->repository, context_owner(context), &error);
    if (!statistics)
        refuse_for(context, error);
    FOR_EACH_JSON (report, json_object_get(statistics, "reports"))
        set_date(report);
    return statistics;
}
