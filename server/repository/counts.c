/* Counts the faults that a filter finds, in all and for each kind and language. */
#include "repository/repository_parts.h"

enum {
    MAX_CHOICES = 30,
    MAX_PROJECTS = 10000, /* whose names are compared with a part of one */
};

/* Returns {kind, language, total} for each such pair among the matches. Of over MAX_COUNTED, only
 * the sum of the totals tells anything. */
static json_t *count_pairs(Repository *repository, Filter filter, GError **error) {
    filter.before = INT64_MAX;
    filter.limit = MAX_COUNTED + 1;
    json_t *parameters = filter_parameters(&filter, error);
    return parameters
               ? database_ask(repository->database, SQL_READ, "count_found", parameters, error)
               : NULL;
}

/* The same from a list of faults, with a row for each. */
static json_t *pairs_of(const json_t *faults) {
    json_t *pairs = json_array();
    FOR_EACH_JSON (fault, faults)
        json_array_append_new(pairs,
                              json_pack("{ss ss si}", "kind", field_text(fault, "kind"), "language",
                                        field_text(fault, "language"), "total", 1));
    return pairs;
}

/* Adds up the rows whose `column` is `value`, or with NULL all rows. */
static json_int_t sum_of(const json_t *rows, const char *column, const char *value) {
    json_int_t sum = 0;
    FOR_EACH_JSON (row, rows)
        if (!value || g_strcmp0(field_text(row, column), value) == 0)
            sum += field_number(row, "total");
    return sum;
}

static bool is_complete(const json_t *pairs) {
    return sum_of(pairs, NULL, NULL) <= MAX_COUNTED;
}

/* Returns what each label of the facet would find together with the `others` of the filter. `pairs`
 * are those of the whole filter, and serve as they are unless that has a `chosen` label. */
static json_t *count_choices(Repository *repository, const Filter *others, const char *facet,
                             const char *chosen, json_t *pairs, GError **error) {
    g_autoptr(json_t) choices =
        repository_tallies(repository, others->owner, facet, MAX_CHOICES, error);
    if (!choices || !filter_narrows(others))
        return g_steal_pointer(&choices);
    g_autoptr(json_t) wider =
        chosen && is_complete(pairs) ? count_pairs(repository, *others, error) : json_incref(pairs);
    if (!wider)
        return NULL;
    FOR_EACH_JSON (choice, choices)
        json_object_set_new(choice, "total",
                            is_complete(wider)
                                ? json_integer(sum_of(wider, facet, field_text(choice, "label")))
                                : json_null());
    return g_steal_pointer(&choices);
}

json_t *repository_count(Repository *repository, const Filter *filter, const json_t *all,
                         GError **error) {
    Filter any_kind = *filter;
    Filter any_language = *filter;
    any_kind.kind = NULL;
    any_language.language = NULL;
    g_autoptr(json_t) pairs =
        all || !filter_narrows(filter) ? pairs_of(all) : count_pairs(repository, *filter, error);
    g_autoptr(json_t) kinds =
        pairs ? count_choices(repository, &any_kind, "kind", filter->kind, pairs, error) : NULL;
    g_autoptr(json_t) languages =
        kinds ? count_choices(repository, &any_language, "language", filter->language, pairs, error)
              : NULL;
    if (!languages)
        return NULL;
    /* The pairs stop at MAX_COUNTED, but a menu that comes from the tallies knows the total. */
    json_int_t by_menu =
        MAX(sum_of(kinds, "label", filter->kind), sum_of(languages, "label", filter->language));
    json_int_t total = MAX(by_menu, sum_of(pairs, NULL, NULL));
    bool is_exact = is_complete(pairs) || by_menu > 0;
    return json_pack("{sI sb sO sO}", "total", is_exact ? total : MAX_COUNTED, "is_more", !is_exact,
                     "kind", kinds, "language", languages);
}

static char *folded(const char *text) {
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    return g_strstrip(g_utf8_casefold(normal, -1));
}

json_t *repository_projects_like(Repository *repository, const char *owner, const char *part,
                                 GError **error) {
    g_autoptr(json_t) exact =
        database_ask(repository->database, SQL_READ, "find_project",
                     json_pack("{ssss}", "owner", owner, "project", part), error);
    if (!exact || json_array_size(exact) > 0)
        return exact ? json_array() : NULL;
    g_autoptr(json_t) all = repository_tallies(repository, owner, "project", MAX_PROJECTS, error);
    g_autofree char *wanted = folded(part);
    json_t *found = all ? json_array() : NULL;
    FOR_EACH_JSON (project, all) {
        g_autofree char *name = folded(field_text(project, "label"));
        if (strstr(name, wanted))
            json_array_append(found, project);
    }
    return found;
}
