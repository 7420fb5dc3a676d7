/* The first page: search, filters and paging. */
#include "site/site_parts.h"

enum {
    PAGE_SIZE = 25,
    MAX_PROJECT_CHOICES = 30,
};

/* Returns the start of an address with the request's filters but that one, which a last parameter
 * is to follow. */
static char *address_without(const RequestContext *context, const char *filter) {
    g_autofree char *query = context_search_query(context, filter);
    return g_strconcat("/?", query, *query ? "&" : "", NULL);
}

/* The same with all filters, and with the size of a page if the request has one. */
static char *paging_address(const RequestContext *context, const Filter *filter) {
    g_autofree char *start = address_without(context, NULL);
    return filter->limit == PAGE_SIZE ? g_steal_pointer(&start)
                                      : g_strdup_printf("%slimit=%d&", start, filter->limit);
}

/* Leads to the page before the one that has `after=CURSOR`. Finding it can be slow, so a page only
 * links to `before=CURSOR`. */
static bool turn_back(RequestContext *context, Filter filter, const char *cursor, GError **error) {
    if (!g_ascii_string_to_signed(cursor, 10, 1, INT64_MAX, &filter.before, NULL))
        return FAIL_DAMAGED(error, "`before` must be the `after` of a page");
    int64_t after = repository_page_before(context->site->repository, &filter, error);
    if (after < 0)
        return false;
    g_autofree char *start = paging_address(context, &filter);
    g_autofree char *address = after < INT64_MAX ? g_strdup_printf("%safter=%" PRId64, start, after)
                                                 : g_strndup(start, strlen(start) - 1);
    answer_redirect(context, address);
    return true;
}

static void go_to_project(RequestContext *context, const char *name) {
    g_autofree char *start = address_without(context, "project");
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    g_autofree char *address = g_strconcat(start, "project=", escaped, NULL);
    answer_redirect(context, address);
}

/* Marks the chosen value in one filter's menu, and adds it if it is not there. */
static void prepare_menu(json_t *choices, const char *chosen) {
    bool is_listed = !chosen;
    FOR_EACH_JSON (choice, choices) {
        bool is_chosen = g_strcmp0(field_text(choice, "label"), chosen) == 0;
        json_object_set_new(choice, "chosen", json_boolean(is_chosen));
        json_object_set_new(choice, "is_counted",
                            json_boolean(json_is_integer(json_object_get(choice, "total"))));
        is_listed |= is_chosen;
    }
    if (!is_listed)
        json_array_append_new(choices, json_pack("{sssb}", "label", chosen, "chosen", true));
}

static void add_addresses(json_t *page, const RequestContext *context, const Filter *filter) {
    static const char *const facets[] = {"project", "kind", "language"};
    json_t *others = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(facets); i++) {
        g_autofree char *address = address_without(context, facets[i]);
        field_set_text(others, facets[i], address);
    }
    g_autofree char *query = context_search_query(context, NULL);
    g_autofree char *paging = paging_address(context, filter);
    json_object_update_new(
        page, json_pack("{so ss ss}", "without", others, "query", query, "paging", paging));
}

/* `projects` are those that the filter's project may stand for. */
static bool answer_list(RequestContext *context, const Filter *filter, json_t *page,
                        json_t *projects, GError **error) {
    const json_t *faults = json_object_get(page, "faults");
    bool has_all = filter->before == INT64_MAX && !field_text(page, "next") &&
                   json_array_size(faults) <= MAX_COUNTED;
    json_t *counts =
        repository_count(context->site->repository, filter, has_all ? faults : NULL, error);
    if (!counts)
        return false;
    prepare_menu(json_object_get(counts, "kind"), filter->kind);
    prepare_menu(json_object_get(counts, "language"), filter->language);
    add_addresses(page, context, filter);
    json_int_t more_projects = 0;
    while (json_array_remove(projects, MAX_PROJECT_CHOICES) == 0)
        more_projects++;
    json_object_update_new(
        page, json_pack("{ss sb ss? ss? sI so sO sI}", "title", "Faults", "at_faults", true, "q",
                        filter->text, "in_project", filter->project, "after",
                        (json_int_t)(filter->before < INT64_MAX ? filter->before : 0), "counts",
                        counts, "projects", projects, "more_projects", more_projects));
    answer_page(context, HTTP_OK, PAGE_FAULTS, json_incref(page));
    return true;
}

static bool answer(RequestContext *context, const Filter *filter, json_t *page, GError **error) {
    const char *before = request_argument(context->request, "before");
    if (before)
        return turn_back(context, *filter, before, error);
    g_autoptr(json_t) projects =
        filter->project && json_array_size(json_object_get(page, "faults")) == 0
            ? repository_projects_like(context->site->repository, filter->owner, filter->project,
                                       error)
            : json_array();
    if (json_array_size(projects) != 1)
        return projects && answer_list(context, filter, page, projects, error);
    go_to_project(context, field_text(json_array_get(projects, 0), "label"));
    return true;
}

void page_faults(RequestContext *context) {
    Filter filter = {.limit = PAGE_SIZE};
    g_autoptr(json_t) page =
        records_read_filter(context, &filter) ? records_list(context, PAGE_SIZE) : NULL;
    filter.limit = MIN(filter.limit, MAX_LIMIT);
    g_autoptr(GError) error = NULL;
    if (page && !answer(context, &filter, page, &error))
        refuse_for(context, error);
}
