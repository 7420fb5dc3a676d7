/* The page of statistics. */
#include "site/site_parts.h"

/* Gives each bar its `length` in hundredths of the longest, and the `rest` of a hundred. */
static json_t *chart(const json_t *statistics, const char *facet, const char *heading,
                     const char *unit) {
    json_t *bars = json_object_get(statistics, facet);
    json_int_t longest = 1;
    FOR_EACH_JSON (bar, bars)
        longest = MAX(longest, field_number(bar, "total"));
    FOR_EACH_JSON (bar, bars) {
        json_int_t length = (100 * field_number(bar, "total") + longest - 1) / longest;
        field_set_number(bar, "length", length);
        field_set_number(bar, "rest", 100 - length);
    }
    return json_pack("{ssssss?sO}", "facet", facet, "heading", heading, "unit", unit, "bars", bars);
}

void page_statistics(RequestContext *context) {
    json_t *page = records_statistics(context);
    if (!page)
        return;
    json_object_update_new(
        page,
        json_pack("{ss sb s[ooo] s[ooo]}", "title", "Statistics", "at_statistics", true, "rankings",
                  chart(page, "kind", "Kinds", NULL), chart(page, "language", "Languages", NULL),
                  chart(page, "project", "Projects", NULL), "histograms",
                  chart(page, "lines", "Fix size", "lines added and removed"),
                  chart(page, "builds", "Builds to fix", "builds after the first that failed"),
                  chart(page, "time", "Time to fix", "from the first failing build, at most")));
    answer_page(context, HTTP_OK, PAGE_STATISTICS, page);
}
