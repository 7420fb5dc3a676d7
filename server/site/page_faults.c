/* The first page: search, filters and paging. */
#include "site/site_parts.h"

enum {
    PAGE_SIZE = 25,
    MAX_CHOICES = 30,
};

/* Adds the choices of one filter's menu. The chosen value is always among them. */
static bool add_choices(RequestContext *context, json_t *page, const char *facet, GError **error) {
    const char *chosen = request_argument(context->request, facet);
    json_t *choices = repository_tallies(context->site->repository, context_owner(context), facet,
                                         MAX_CHOICES, error);
    bool is_listed = !chosen || !*chosen;
    FOR_EACH_JSON (choice, choices) {
        bool is_chosen = g_strcmp0(field_text(choice, "label"), chosen) == 0;
        json_object_set_new(choice, "chosen", json_boolean(is_chosen));
        is_listed |= is_chosen;
    }
    if (!is_listed)
        json_array_append_new(choices, json_pack("{sssb}", "label", chosen, "chosen", true));
    return json_object_set_new(json_object_get(page, "choices"), facet, choices) == 0;
}

void page_faults(RequestContext *context) {
    g_autoptr(json_t) page = records_list(context, PAGE_SIZE);
    if (!page)
        return;
    const Request *request = context->request;
    g_autofree char *query = context_search_query(context);
    json_object_update_new(page, json_pack("{ss sb ss ss? ss? ss? ss? s{}}", "title", "Faults",
                                           "at_faults", true, "query", query, "q",
                                           request_argument(request, "q"), "in_project",
                                           request_argument(request, "project"), "after",
                                           request_argument(request, "after"), "limit",
                                           request_argument(request, "limit"), "choices"));
    g_autoptr(GError) error = NULL;
    if (add_choices(context, page, "kind", &error) &&
        add_choices(context, page, "language", &error))
        answer_page(context, HTTP_OK, PAGE_FAULTS, g_steal_pointer(&page));
    else
        refuse_for(context, error);
}
