/* The statistics. Faults are counted in the table `tallies` as they come and go, so that no page
 * has to read them all. */
#include "repository/repository_parts.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    TOP_LABELS = 10,
    LATEST_REPORTS = 10,
};

/* One bar of a histogram. The labels are stored, so changing the bins needs a migration. */
typedef struct {
    int64_t most;
    const char *label;
} Bin;

static const Bin line_bins[] = {{1, "1"},           {2, "2"},           {5, "3\u20135"},
                                {10, "6\u201310"},  {20, "11\u201320"}, {100, "21\u2013100"},
                                {INT64_MAX, "more"}};
static const Bin build_bins[] = {{1, "1"},           {2, "2"},          {3, "3"},
                                 {5, "4\u20135"},    {10, "6\u201310"}, {20, "11\u201320"},
                                 {INT64_MAX, "more"}};
static const Bin time_bins[] = {{MINUTE, "1 min"},  {5 * MINUTE, "5 min"}, {15 * MINUTE, "15 min"},
                                {HOUR, "1 hour"},   {DAY, "1 day"},        {7 * DAY, "1 week"},
                                {INT64_MAX, "more"}};

static const char *label_of(const Bin *bin, int64_t value) {
    while (value > bin->most)
        bin++;
    return bin->label;
}

int64_t fault_bytes(const json_t *fault) {
    return field_number(fault, "size") + field_number(fault, "patch_size") +
           (int64_t)json_string_length(json_object_get(fault, "terms")) +
           (int64_t)json_string_length(json_object_get(fault, "record"));
}

int64_t tally_fault(Sql *sql, const json_t *fault, int step) {
    json_t *values = json_pack("{si ss ss ss}", "step", step, "lines",
                               label_of(line_bins, field_number(fault, "lines_added") +
                                                       field_number(fault, "lines_removed")),
                               "builds", label_of(build_bins, field_number(fault, "builds_to_fix")),
                               "time", label_of(time_bins, field_number(fault, "seconds_to_fix")));
    json_object_update(values, (json_t *)fault);
    field_set_number(values, "bytes", fault_bytes(fault));
    g_autoptr(json_t) tallies = sql_all(sql, "tally", values);
    if (step < 0)
        sql_run(sql, "trim_tallies", json_incref((json_t *)fault));
    FOR_EACH_JSON (tally, tallies)
        if (*field_text(tally, "owner") && strcmp(field_text(tally, "facet"), "bytes") == 0)
            return field_number(tally, "total");
    return 0;
}

static json_t *facet_parameters(const char *owner, const char *facet, int limit) {
    return json_pack("{sssssi}", "owner", owner, "facet", facet, "limit", limit);
}

json_t *repository_tallies(Repository *repository, const char *owner, const char *facet, int limit,
                           GError **error) {
    return database_ask(repository->database, SQL_READ, "get_tallies",
                        facet_parameters(owner, facet, limit), error);
}

int64_t repository_stored_bytes(Repository *repository, const char *owner, GError **error) {
    g_autoptr(json_t) tallies = repository_tallies(repository, owner, "bytes", 1, error);
    return tallies ? field_number(json_array_get(tallies, 0), "total") : -1;
}

static json_int_t total_of(const json_t *tallies, const char *label) {
    FOR_EACH_JSON (tally, tallies)
        if (strcmp(field_text(tally, "label"), label) == 0)
            return field_number(tally, "total");
    return 0;
}

static json_t *histogram(Sql *sql, const char *owner, const char *facet, const Bin *bin) {
    g_autoptr(json_t) tallies =
        sql_all(sql, "get_tallies", facet_parameters(owner, facet, TOP_LABELS));
    json_t *columns = json_array();
    do
        json_array_append_new(columns, json_pack("{sssI}", "label", bin->label, "total",
                                                 total_of(tallies, bin->label)));
    while (bin++->most < INT64_MAX);
    return columns;
}

static json_int_t count(Sql *sql, const char *statement, const char *owner, const char *facet) {
    g_autoptr(json_t) row = sql_first(sql, statement, facet_parameters(owner, facet, 1));
    return field_number(row, "total");
}

json_t *repository_statistics(Repository *repository, const char *owner, GError **error) {
    Sql *sql = sql_begin(repository->database, SQL_SNAPSHOT);
    g_autoptr(json_t) statistics = json_pack(
        "{sI sI sI so so so so so so so}", "faults", count(sql, "get_tallies", owner, "all"),
        "project_count", count(sql, "count_labels", owner, "project"), "reproduced",
        count(sql, "count_reproduced", owner, ""), "kind",
        sql_all(sql, "get_tallies", facet_parameters(owner, "kind", TOP_LABELS)), "language",
        sql_all(sql, "get_tallies", facet_parameters(owner, "language", TOP_LABELS)), "project",
        sql_all(sql, "get_tallies", facet_parameters(owner, "project", TOP_LABELS)), "lines",
        histogram(sql, owner, "lines", line_bins), "builds",
        histogram(sql, owner, "builds", build_bins), "time",
        histogram(sql, owner, "time", time_bins), "reports",
        sql_all(sql, "latest_verifications", facet_parameters(owner, "", LATEST_REPORTS)));
    return sql_end(sql, error) ? g_steal_pointer(&statistics) : NULL;
}
