/* The table of routes, and the way of a request through it. */
#include "site/site_parts.h"

enum {
    BURST_SECONDS = 10,
    BAD_TOKENS_PER_SECOND = 1,
    BAD_TOKEN_BURST_SECONDS = 60,
};

static const Route routes[] = {
    {"GET", "/api/v1/faults", FOR_READERS, false, api_list},
    {"POST", "/api/v1/faults", FOR_UPLOADERS, false, api_upload},
    {"GET", "/api/v1/faults/*", FOR_READERS, false, api_fault},
    {"DELETE", "/api/v1/faults/*", FOR_UPLOADERS, false, api_delete},
    {"GET", "/api/v1/faults/*/bundle", FOR_READERS, false, api_bundle},
    {"GET", "/api/v1/faults/*/patch", FOR_READERS, false, api_patch},
    {"POST", "/api/v1/faults/*/verifications", FOR_VERIFIERS, false, api_report},
    {"POST", "/api/v1/leases", FOR_VERIFIERS, false, api_lease},
    {"GET", "/api/v1/export.jsonl", FOR_READERS, false, api_export},
    {"GET", "/api/v1/stats", FOR_READERS, false, api_statistics},
    {"GET", "/api/v1/whoami", FOR_TOKENS, false, api_whoami},
    {"DELETE", PARTICIPANTS_PATH "*", FOR_ADMINS, false, api_erase},
    {"GET", "/healthz", FOR_ANYONE, false, api_health},
    {"GET", "/metrics", FOR_ANYONE, false, api_metrics},
    {"GET", "/", FOR_READERS, true, page_faults},
    {"GET", "/faults/*", FOR_READERS, true, page_fault},
    {"GET", "/stats", FOR_READERS, true, page_statistics},
    {"GET", "/sign-in", FOR_ANYONE, true, page_sign_in_form},
    {"POST", "/sign-in", FOR_ANYONE, true, page_sign_in},
    {"POST", "/sign-out", FOR_ANYONE, true, page_sign_out},
    {"GET", "/style.css", FOR_ANYONE, false, asset_style},
    {"GET", "/search.js", FOR_ANYONE, false, asset_script},
    {"GET", "/icon.svg", FOR_ANYONE, false, asset_icon},
};

Site *site_new(Repository *repository, const SiteOptions *options) {
    Site *site = g_new0(Site, 1);
    site->repository = repository;
    site->options = *options;
    site->requests = throttle_new(options->rate, BURST_SECONDS);
    site->bad_tokens = throttle_new(BAD_TOKENS_PER_SECOND, BAD_TOKEN_BURST_SECONDS);
    site->readers = fair_semaphore_new(2 * g_get_num_processors());
    site->metrics = metrics_new();
    pages_load(site->pages);
    return site;
}

void site_free(Site *site) {
    for (int page = 0; page < PAGES; page++)
        template_free(site->pages[page]);
    throttle_free(site->requests);
    throttle_free(site->bad_tokens);
    fair_semaphore_free(site->readers);
    metrics_free(site->metrics);
    g_free(site);
}

static bool matches(const char *pattern, const char *path, char **path_argument) {
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(pattern, path) == 0;
    size_t start = (size_t)(star - pattern);
    size_t length = strncmp(pattern, path, start) == 0 ? strcspn(path + start, "/") : 0;
    if (length == 0 || strcmp(star + 1, path + start + length) != 0)
        return false;
    *path_argument = g_strndup(path + start, length);
    return true;
}

/* Returns the other methods that the path has. */
static GString *find_route(RequestContext *context) {
    const char *method = request_method(context->request);
    GString *others = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(routes) && !context->route; i++) {
        g_clear_pointer(&context->path_argument, g_free);
        if (!matches(routes[i].path, request_path(context->request), &context->path_argument))
            continue;
        if (strcmp(routes[i].method, strcmp(method, "HEAD") == 0 ? "GET" : method) == 0)
            context->route = &routes[i];
        else
            g_string_append_printf(others, "%s%s", others->len ? ", " : "", routes[i].method);
    }
    return others;
}

/* Whether the route needs a place among the `readers`. A download takes none, since it may have to
 * wait long for the file store. */
static bool takes_turns(const Route *route) {
    return route->audience == FOR_READERS && route->answer != api_bundle &&
           route->answer != api_patch;
}

static void answer(RequestContext *context) {
    if (takes_turns(context->route))
        fair_semaphore_acquire(context->site->readers);
    if (access_admit(context))
        context->route->answer(context);
    if (takes_turns(context->route))
        fair_semaphore_release(context->site->readers);
}

void *site_begin(Request *request, void *site) {
    RequestContext *context = g_new0(RequestContext, 1);
    *context = (RequestContext){site, request, .started = g_get_monotonic_time()};
    context->description = context->site->options.logs_requests ? log_describe(context) : NULL;
    g_autoptr(GString) others = find_route(context);
    if (!request_is_text(request)) {
        refuse(context, HTTP_BAD_REQUEST, "the address is not UTF-8 text");
    } else if (!context->route && others->len == 0) {
        refuse(context, HTTP_NOT_FOUND, "there is nothing at this address");
    } else if (!context->route) {
        refuse(context, HTTP_BAD_METHOD, "this address takes only %s", others->str);
        reply_header(request, "Allow", "%s", others->str);
    } else {
        answer(context);
    }
    return context;
}

void site_end(void *state, unsigned status) {
    g_autofree RequestContext *context = state;
    int64_t microseconds = g_get_monotonic_time() - context->started;
    metrics_count(context->site->metrics, context->route, status, microseconds);
    if (context->description)
        log_request(context, status, microseconds);
    g_clear_pointer(&context->upload, upload_free);
    context->site->reserved -= context->reserved;
    g_clear_pointer(&context->caller, caller_free);
    g_free(context->path_argument);
    g_free(context->description);
}
