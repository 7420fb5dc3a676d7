/* Health, and counts in Prometheus's text format. They are open to all, so they hold no name. */
#include "site/site_parts.h"

static const int bounds_ms[] = {1, 5, 10, 25, 50, 100, 250, 1000, 10000};

struct Metrics {
    GMutex lock;
    GHashTable *requests; /* their count by their labels */
    int64_t within[G_N_ELEMENTS(bounds_ms)];
    int64_t count;
    int64_t microseconds;
};

Metrics *metrics_new(void) {
    Metrics *metrics = g_new0(Metrics, 1);
    g_mutex_init(&metrics->lock);
    metrics->requests = table_new(NULL);
    return metrics;
}

void metrics_free(Metrics *metrics) {
    g_mutex_clear(&metrics->lock);
    g_hash_table_unref(metrics->requests);
    g_free(metrics);
}

void metrics_count(Metrics *metrics, const Route *route, unsigned status, int64_t microseconds) {
    char *labels = g_strdup_printf("method=\"%s\",route=\"%s\",status=\"%u\"",
                                   route ? route->method : "", route ? route->path : "", status);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&metrics->lock);
    gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(metrics->requests, labels));
    g_hash_table_insert(metrics->requests, labels, GSIZE_TO_POINTER(count + 1));
    for (size_t i = 0; i < G_N_ELEMENTS(bounds_ms); i++)
        metrics->within[i] += microseconds <= bounds_ms[i] * 1000;
    metrics->count++;
    metrics->microseconds += microseconds;
}

static void describe(GString *text, const char *name, const char *type, const char *help) {
    g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void append_gauge(GString *text, const char *name, const char *help, int64_t value) {
    describe(text, name, "gauge", help);
    g_string_append_printf(text, "%s %" PRId64 "\n", name, value);
}

static void append_requests(GString *text, Metrics *metrics) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&metrics->lock);
    describe(text, "afid_requests_total", "counter", "Requests; status 0 was broken off.");
    FOR_EACH_ENTRY (labels, void, count, metrics->requests)
        g_string_append_printf(text, "afid_requests_total{%s} %zu\n", labels,
                               GPOINTER_TO_SIZE(count));
    describe(text, "afid_request_seconds", "histogram", "From a request's head to its last byte.");
    for (size_t i = 0; i < G_N_ELEMENTS(bounds_ms); i++)
        g_string_append_printf(text, "afid_request_seconds_bucket{le=\"%g\"} %" PRId64 "\n",
                               bounds_ms[i] / 1000.0, metrics->within[i]);
    g_string_append_printf(text,
                           "afid_request_seconds_bucket{le=\"+Inf\"} %" PRId64 "\n"
                           "afid_request_seconds_sum %f\n"
                           "afid_request_seconds_count %" PRId64 "\n",
                           metrics->count, (double)metrics->microseconds / G_USEC_PER_SEC,
                           metrics->count);
}

void api_metrics(RequestContext *context) {
    Site *site = context->site;
    g_autoptr(json_t) all = repository_tallies(site->repository, ANY_OWNER, "all", 1, NULL);
    GString *text = g_string_new(NULL);
    append_gauge(text, "afid_database_up", "Whether the database answers.", all != NULL);
    if (all)
        append_gauge(text, "afid_faults", "Faults in the repository.",
                     field_number(json_array_get(all, 0), "total"));
    append_gauge(text, "afid_uploads_under_way", "In this process.",
                 repository_uploads_under_way(site->repository));
    append_requests(text, site->metrics);
    reply_text(context->request, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text);
}

void api_health(RequestContext *context) {
    g_autoptr(GError) error = NULL;
    if (repository_takes_uploads(context->site->repository, &error))
        answer_json(context, HTTP_OK, json_pack("{ss}", "status", "ok"));
    else
        refuse_for(context, error);
}
