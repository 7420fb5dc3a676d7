/* Uploads, withdraws and searches for faults on a server. */
#include "share/remote/remote.h"

#include "share/bundle/bundle.h"
#include "util/fields.h"

#define FAULTS "/api/v1/faults"

enum {
    PAGE = 100,
    MAX_RESULTS = 1000000,
};

bool remote_upload(Remote *remote, GBytes *bundle, GError **error) {
    g_autoptr(json_t) answer =
        remote_needs_token(remote, error) ? remote_post_bytes(remote, FAULTS, bundle, error) : NULL;
    /* A portal or a proxy may say 200 to anything. */
    return answer && (json_is_string(json_object_get(answer, "uid")) ||
                      FAIL(error, "%s does not answer as a fault repository would", remote->url));
}

bool remote_withdraw(Remote *remote, const char *uid, GError **error) {
    g_autofree char *route = g_strconcat(FAULTS "/", uid, NULL);
    if (!remote_needs_token(remote, error))
        return false;
    json_decref(remote_ask(remote, "DELETE", route, NULL, error));
    if (remote->status == 404)
        g_clear_error(error);
    return !*error;
}

char *remote_full_uid(Remote *remote, const char *name, GError **error) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *project_end = g_strrstr(lower, "__");
    const char *start = project_end ? project_end + strlen("__") : lower;
    if (bundle_is_uid(start))
        return g_strdup(start);
    if (!g_regex_match_simple("^[0-9a-f]{6,63}\\z", start, G_REGEX_RAW, 0))
        return FAIL_WITH(NULL, error,
                         "\"%s\" is neither an instance ID nor a uid, of which at least 6 digits "
                         "are needed; see `afid search`",
                         name);
    g_autofree char *route = g_strconcat(FAULTS "/", start, NULL);
    g_autoptr(json_t) fault = remote_ask(remote, "GET", route, NULL, error);
    const char *uid = field_text(fault, "uid");
    if (uid && bundle_is_uid(uid) && g_str_has_prefix(uid, start))
        return g_strdup(uid);
    return FAIL_WITH(NULL, error, "%s does not answer as a fault repository would", remote->url);
}

static void add_parameter(GString *route, const char *name, const char *value) {
    if (!value || !*value)
        return;
    g_string_append_printf(route, "&%s=", name);
    g_string_append_uri_escaped(route, value, NULL, FALSE);
}

static json_t *ask_for_page(Remote *remote, const SearchQuery *query, const char *after,
                            GError **error) {
    g_autoptr(GString) route = g_string_new(NULL);
    g_string_printf(route, FAULTS "?limit=%d", query->limit ? MIN(query->limit, PAGE) : PAGE);
    add_parameter(route, "q", query->text);
    add_parameter(route, "project", query->project);
    add_parameter(route, "kind", query->kind);
    add_parameter(route, "language", query->language);
    add_parameter(route, "after", after);
    g_autoptr(json_t) page = remote_ask(remote, "GET", route->str, NULL, error);
    json_t *faults = json_object_get(page, "faults");
    bool is_valid = json_is_array(faults);
    FOR_EACH_JSON(fault, faults) {
        const char *uid = field_text(fault, "uid");
        is_valid &= uid && bundle_is_uid(uid);
    }
    if (!is_valid)
        error_set(error, AFID_ERROR_FAILED, 0, "%s does not answer as a fault repository would",
                  remote->url);
    return is_valid ? g_steal_pointer(&page) : NULL;
}

json_t *remote_search(Remote *remote, const SearchQuery *query, GError **error) {
    if (query->limit < 0)
        return FAIL_WITH(NULL, error, "--limit takes a number that is not negative");
    g_autoptr(json_t) found = json_array();
    g_autoptr(GHashTable) cursors = table_new(NULL);
    g_autofree char *after = NULL;
    size_t most = query->limit ? (size_t)query->limit : MAX_RESULTS;
    do {
        g_autoptr(json_t) page = ask_for_page(remote, query, after, error);
        if (!page)
            return NULL;
        json_array_extend(found, json_object_get(page, "faults"));
        string_replace(&after, g_strdup(field_text(page, "next")));
    } while (after && set_add(cursors, after) && json_array_size(found) < most);
    while (json_array_size(found) > most)
        json_array_remove(found, most);
    return g_steal_pointer(&found);
}
