#include "share/bundle/instance.h"

#include "util/shown.h"

enum {
    ID_UID_LENGTH = 16,
    MAX_PATCH = 1 << 20,
    MAX_TEXT = 64 << 10,
};

char *bundle_instance_id(const Bundle *bundle) {
    g_autofree char *name = g_strcanon(text_printable(bundle->manifest->project),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    return g_strdup_printf("%s__%.*s", name, ID_UID_LENGTH, bundle->uid);
}

/* A missing text is "" and not null. A loader takes a column's type from the first lines, and would
 * refuse a text after only nulls. */
static json_t *text_of(const char *text) {
    g_autofree char *start = g_strndup(text ? text : "", strnlen(text ? text : "", MAX_TEXT));
    return shown_text(start);
}

/* Null if it is too large or no UTF-8, since a patch that is cut or changed would not apply. */
static json_t *patch_of(const char *bytes, size_t size) {
    if (size == 0)
        return json_string("");
    return size <= MAX_PATCH && g_utf8_validate_len(bytes, size, NULL) ? json_stringn(bytes, size)
                                                                       : json_null();
}

/* "owner/name", as in SWE-bench, if the bundle tells its repository. */
static json_t *repo_of(const Manifest *manifest) {
    const char *url = manifest->origin ? manifest->origin->url : NULL;
    g_autofree char *name = url ? g_strdup(strchr(strstr(url, "://") + strlen("://"), '/') + 1)
                                : text_printable(manifest->project);
    if (url && g_str_has_suffix(name, ".git"))
        name[strlen(name) - strlen(".git")] = '\0';
    return json_string(name);
}

static int64_t time_of_fix(const Manifest *manifest) {
    const GPtrArray *timeline = manifest->timeline;
    if (manifest->origin && manifest->origin->time)
        return manifest->origin->time;
    return timeline->len ? ((const TimelineEntry *)timeline->pdata[timeline->len - 1])->time : 0;
}

/* A run without named tests is called as `afid try` calls it. Its number makes the name unique, as
 * two runs may differ only in their inputs. Names in the set `seen` are left out. */
static json_t *test_names(const char *sort, const GPtrArray *bundle_cases, GHashTable *seen) {
    json_t *names = json_array();
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        const Case *run = bundle_case->test_case;
        FOR_EACH (const char, test, run->failure->tests)
            if (set_add(seen, test))
                json_array_append_new(names, text_of(test));
        if (case_is_of_tests(run))
            continue;
        g_autofree char *command = text_command(run->argv);
        g_autofree char *name = g_strdup_printf("%s %u: %s", sort, bundle_case_index + 1, command);
        json_array_append_new(names, text_of(name));
    }
    return names;
}

json_t *bundle_instance(const Bundle *bundle, GError **error) {
    const Manifest *manifest = bundle->manifest;
    const Origin *origin =
        manifest->origin ? manifest->origin : &(Origin){.base_commit = manifest->buggy};
    g_autoptr(GBytes) fix = bundle_member(bundle, BUNDLE_FIX);
    if (!fix)
        return FAIL_ERRNO_WITH(NULL, error, "cannot read %s/" BUNDLE_FIX, bundle->path);
    g_autofree char *statement = bundle_problem_statement(bundle, error);
    if (!statement)
        return NULL;
    g_autofree char *id = bundle_instance_id(bundle);
    g_autoptr(GHashTable) seen = table_new(NULL);
    json_t *failing = test_names("case", bundle->suite->cases, seen);
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"instance_id", json_string(id)},
        {"repo", repo_of(manifest)},
        {"base_commit", text_of(origin->base_commit)},
        {"patch", patch_of(g_bytes_get_data(fix, NULL), g_bytes_get_size(fix))},
        {"test_patch",
         patch_of(origin->test_patch, origin->test_patch ? strlen(origin->test_patch) : 0)},
        {"problem_statement", json_string(statement)},
        {"hints_text", json_string("")},
        {"version", text_of(origin->version)},
        {"created_at", shown_time(time_of_fix(manifest))},
        {"FAIL_TO_PASS", failing},
        {"PASS_TO_PASS", test_names("guard", bundle->suite->guards, seen)},
        {"environment_setup_commit", text_of(origin->base_commit)},
        {"uid", json_string(bundle->uid)},
        {"project", text_of(manifest->project)},
        {"kind", json_string(failure_kind_names[manifest->failure->kind])},
        {"language", text_of(manifest->language)},
        {"summary", text_of(manifest->summary)},
        {"resolution", json_string(resolution_names[manifest->resolution])},
        {"public", json_boolean(manifest->origin)},
        {"repo_url", text_of(origin->url)},
        {"repo_subfolder", text_of(origin->subfolder)},
        {"fixed_commit", text_of(origin->fixed_commit)},
        {"commit_message", text_of(origin->message)},
    };
    json_t *instance = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(instance, fields[i].name, fields[i].value);
    return instance;
}
