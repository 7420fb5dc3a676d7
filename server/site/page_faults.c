/* The first page: search, filters and paging. */
#include "site_parts.h"

enum {
    PAGE_SIZE = 25,
    MAX_CHOICES = 30,
};

static const char *const filters[] = {"q", "project", "kind", "language", NULL};

char *page_search_query(const Visit *visit) {
    GString *query = g_string_new(NULL);
    for (const char *const *name = filters; *name; name++) {
        const char *value = request_argument(visit->request, *name);
        if (!value || !*value)
            continue;
        g_string_append_printf(query, "%s%s=", query->len ? "&" : "", *name);
        g_string_append_uri_escaped(query, value, NULL, FALSE);
    }
    return g_string_free(query, FALSE);
}

/* The one that is chosen is always among them. */
static bool add_choices(Visit *visit, json_t *page, const char *facet, GError **error) {
    const char *chosen = request_argument(visit->request, facet);
    json_t *choices =
        repository_tallies(visit->site->repository, access_owner(visit), facet, MAX_CHOICES, error);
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

void page_faults(Visit *visit) {
    g_autoptr(json_t) page = records_list(visit, PAGE_SIZE);
    if (!page)
        return;
    const Request *request = visit->request;
    g_autofree char *query = page_search_query(visit);
    json_object_update_new(page, json_pack("{ss sb ss ss? ss? ss? ss? s{}}", "title", "Faults",
                                           "at_faults", true, "query", query, "q",
                                           request_argument(request, "q"), "in_project",
                                           request_argument(request, "project"), "after",
                                           request_argument(request, "after"), "limit",
                                           request_argument(request, "limit"), "choices"));
    g_autoptr(GError) error = NULL;
    if (add_choices(visit, page, "kind", &error) && add_choices(visit, page, "language", &error))
        answer_page(visit, HTTP_OK, PAGE_FAULTS, g_steal_pointer(&page));
    else
        refuse_for(visit, error);
}
