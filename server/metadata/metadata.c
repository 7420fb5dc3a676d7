/* Makes a fault's columns, its JSON record and its search terms from the bundle's manifest. */
#include "metadata/metadata_parts.h"

#include "util/shown.h"

#include <sys/wait.h>

enum {
    MAX_FRAMES = 64,
    MAX_TIMELINE = 100,
    MAX_NOTES = 20,
    MAX_TESTS = 50,
    MAX_PACKAGES = 100,
    MAX_SEARCHED_PATCH = 1 << 16,
};

static json_t *frame_of(const Frame *frame) {
    return json_pack("{so so so so sb}", "function", clip_start(frame->function, MAX_LINE), "file",
                     clip_start(frame->file, MAX_LINE), "line",
                     frame->line > 0 ? json_integer(frame->line) : json_null(), "module",
                     clip_start(frame->module ? path_name(frame->module) : NULL, MAX_LINE), "own",
                     frame->own);
}

static json_t *frames_of(const Failure *failure) {
    json_t *frames = json_array();
    for (guint i = 0; i < MIN(failure->frames->len, MAX_FRAMES); i++)
        json_array_append_new(frames, frame_of(failure->frames->pdata[i]));
    return frames;
}

static json_t *ending_of(const Failure *failure) {
    int status = (int)(failure->status & 0xffff);
    if (failure->kind == KIND_HANG)
        return json_string("did not end");
    if (!WIFSIGNALED(status))
        return json_sprintf("exit status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? json_sprintf("killed by SIG%s", name)
                : json_sprintf("killed by signal %d", WTERMSIG(status));
}

static json_t *failure_of(const Failure *failure) {
    json_t *json = json_pack("{sososososo}", "ending", ending_of(failure), "title",
                             clip_start(failure->title, MAX_LINE), "detail",
                             clip_start(failure->detail, MAX_PASSAGE), "stderr",
                             clip_end(failure->errors, 2 * MAX_PASSAGE), "stdout",
                             clip_end(failure->output, MAX_PASSAGE));
    clip_set_list(json, "tests", failure->tests, MAX_TESTS);
    return json;
}

/* Of a long timeline, only the first build and the last ones are kept. */
static json_t *timeline_of(const GPtrArray *entries) {
    json_t *timeline = json_array();
    FOR_EACH (const TimelineEntry, entry, entries)
        if (entry_index == 0 || entries->len - entry_index < MAX_TIMELINE)
            json_array_append_new(timeline, json_pack("{sisoss}", "build", (int)entry_index + 1,
                                                      "time", shown_time(entry->time), "result",
                                                      result_names[entry->result]));
    return timeline;
}

static json_t *environment_of(const Environment *environment) {
    json_t *packages = json_array();
    size_t count = 0;
    FOR_EACH (const Package, package, environment->packages)
        if (package->name && ++count <= MAX_PACKAGES)
            json_array_append_new(packages,
                                  json_pack("{soso}", "name", clip_start(package->name, MAX_LINE),
                                            "version", clip_start(package->version, MAX_LINE)));
    json_t *json = json_pack("{sosososo}", "system", clip_start(environment->system, MAX_LINE),
                             "release", clip_start(environment->release, MAX_LINE), "architecture",
                             clip_start(environment->architecture, MAX_LINE), "packages", packages);
    clip_note_rest(json, "packages", count);
    return json;
}

static json_t *flakiness_of(const Steadiness *steadiness) {
    return steadiness_is_flaky(steadiness)
               ? json_pack("{sIsI}", "runs", (json_int_t)steadiness->runs, "failures",
                           (json_int_t)steadiness->failures)
               : json_null();
}

/* Without a frame in the project's code, as for wrong output, the source is that around the fix. */
static bool add_sources(json_t *record, const Bundle *bundle, GError **error) {
    json_t *sources = metadata_sources(bundle, json_object_get(record, "frames"), error);
    if (sources && json_array_size(sources) == 0) {
        json_decref(sources);
        json_object_set_new(record, "fix_sites", metadata_fix_sites(bundle));
        sources = metadata_sources(bundle, json_object_get(record, "fix_sites"), error);
    }
    return json_object_set_new(record, "sources", sources) == 0;
}

static json_t *record_of(const Bundle *bundle, GError **error) {
    const Manifest *manifest = bundle->manifest;
    g_autoptr(json_t) record = json_pack(
        "{si so so so ss ss so so so so so sI sI sb sb}", "version", METADATA_VERSION, "signature",
        clip_start(manifest->signature, MAX_LINE), "failure", failure_of(manifest->failure),
        "frames", frames_of(manifest->failure), "buggy_revision", manifest->buggy, "fixed_revision",
        manifest->fixed, "flaky", flakiness_of(manifest->steadiness), "timeline",
        timeline_of(manifest->timeline), "licence", clip_start(manifest->licence, MAX_LINE),
        "environment", environment_of(manifest->environment), "evidence",
        clip_start(manifest->evidence, MAX_PASSAGE), "hunks", (json_int_t)MAX(manifest->hunks, 0),
        "kept_hunks", (json_int_t)MAX(manifest->kept, 0), "anonymized", manifest->anonymized,
        "accepted", manifest->accepted);
    json_object_update_new(record, metadata_runs(bundle));
    clip_set_list(record, "notes", manifest->notes, MAX_NOTES);
    clip_note_rest(record, "frames", manifest->failure->frames->len);
    clip_note_rest(record, "timeline", manifest->timeline->len);
    if (!add_sources(record, bundle, error))
        return NULL;
    json_object_set_new(record, "ranking", metadata_ranking(bundle, error));
    return g_steal_pointer(&record);
}

/* Counts the lines within hunks that start with `mark`. */
static json_int_t count_lines(const char *patch, size_t size, char mark) {
    json_int_t count = 0;
    bool is_in_hunk = false;
    for (size_t at = 0; at < size;) {
        is_in_hunk = patch[at] == '@' || (is_in_hunk && patch[at] != 'd');
        count += is_in_hunk && patch[at] == mark;
        const char *end = memchr(patch + at, '\n', size - at);
        at = end ? (size_t)(end - patch) + 1 : size;
    }
    return count;
}

static json_t *patch_columns(const char *patch, size_t size) {
    bool is_text = size <= METADATA_MAX_PATCH && g_utf8_validate_len(patch, size, NULL);
    return json_pack("{sosIsIsI}", "patch", is_text ? json_stringn(patch, size) : json_null(),
                     "patch_size", (json_int_t)size, "lines_added", count_lines(patch, size, '+'),
                     "lines_removed", count_lines(patch, size, '-'));
}

static json_t *line_of(const char *bytes) {
    g_autofree char *start = g_strndup(bytes, 2 * MAX_LINE);
    g_autofree char *printable = text_printable(start);
    return clip_start(printable, MAX_LINE);
}

static json_t *manifest_columns(const Manifest *manifest) {
    const GPtrArray *timeline = manifest->timeline;
    const TimelineEntry *first = timeline->len ? timeline->pdata[0] : NULL;
    const TimelineEntry *last = timeline->len ? timeline->pdata[timeline->len - 1] : NULL;
    json_int_t seconds = first ? MAX(last->time - first->time, 0) / NS_PER_S : 0;
    return json_pack("{so ss ss so ss sI sI}", "project", line_of(manifest->project), "kind",
                     failure_kind_names[manifest->failure->kind], "language", manifest->language,
                     "summary", line_of(manifest->summary), "resolution",
                     resolution_names[manifest->resolution], "builds_to_fix",
                     (json_int_t)MAX(timeline->len, 2) - 1, "seconds_to_fix", seconds);
}

/* What matters most comes first, since the count of terms is bounded. */
static json_t *terms_of(const json_t *fault, const json_t *record, const json_t *patch) {
    static const char *const facets[] = {"project", "kind", "language", "owner"};
    static const char *const columns[] = {"uid", "summary", "project", "kind", "language"};
    static const char *const fields[] = {"frames", "notes", "failing", "failure"};
    g_autoptr(Terms) terms = table_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        terms_add_json(terms, json_object_get(fault, columns[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        terms_add_json(terms, json_object_get(record, fields[i]));
    terms_add_json(terms, patch);
    for (size_t i = 0; i < G_N_ELEMENTS(facets); i++)
        terms_add_label(terms, facets[i], field_text(fault, facets[i]));
    g_autofree char *joined = terms_join(terms);
    return json_string(joined);
}

json_t *metadata_of_bundle(const Bundle *bundle, const char *owner, GError **error) {
    g_autoptr(json_t) record = record_of(bundle, error);
    g_autoptr(GBytes) fix = record && !*error ? bundle_member(bundle, BUNDLE_FIX) : NULL;
    if (!fix)
        return FAIL_WITH(NULL, error, "cannot read the unpacked bundle");
    size_t size = g_bytes_get_size(fix);
    const char *patch = size ? g_bytes_get_data(fix, NULL) : "";
    g_autoptr(json_t) patch_start = clip_bytes(patch, size, MAX_SEARCHED_PATCH);
    json_t *fault = json_pack("{ssss}", "uid", bundle->uid, "owner", owner);
    json_object_update_new(fault, manifest_columns(bundle->manifest));
    json_object_update_new(fault, patch_columns(patch, size));
    json_object_set_new(fault, "terms", terms_of(fault, record, patch_start));
    /* A page shows the start even of a patch that is in the file store. */
    if (json_is_null(json_object_get(fault, "patch")))
        json_object_set(record, "patch_start", patch_start);
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    json_object_set_new(fault, "record", json_string(text));
    return fault;
}
