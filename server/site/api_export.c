/* GET /api/v1/export.jsonl: the data set, a line for each fault, with SWE-bench's names where they
 * apply. It is made as it is sent, and holds no connection to the database while the client reads.
 */
#include "site/site_parts.h"

#include "share/bundle/instance.h"

enum {
    BATCH = 200,
    MAX_LINE = 8 << 20,
};

typedef struct {
    Repository *repository;
    GStringChunk *strings; /* of the filter */
    Filter filter;
    int left;
    json_t *batch;
    size_t index;
    GString *line;
    size_t sent;
} Export;

/* Adds what the server knows of a fault beside its bundle's own fields. */
static void add_record(json_t *instance, const json_t *fault) {
    static const char *const kept[] = {
        "project",        "summary", "size",        "uploader",      "verified",
        "fixed_revision", "frames",  "lines_added", "lines_removed", "builds_to_fix",
        "seconds_to_fix", "licence", "environment"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        json_object_set(instance, kept[i], json_object_get(fault, kept[i]));
    json_t *uploaded = json_object_get(fault, "created_at");
    json_object_set(instance, "uploaded_at", uploaded);
    /* Clients rely on this meaning for faults without an origin, which all releases have given it.
     */
    if (!json_is_true(json_object_get(instance, "public")))
        json_object_set(instance, "created_at", uploaded);
}

/* Only MAX_LINE is reserved for an export, so the fields of unbounded size give way in turn. */
static char *line_of(json_t *instance) {
    static const char *const large[] = {"PASS_TO_PASS", "test_patch", "FAIL_TO_PASS"};
    char *line = json_dumps(instance, INSTANCE_FORMAT);
    for (size_t i = 0; i < G_N_ELEMENTS(large) && strlen(line) >= MAX_LINE; i++) {
        json_object_set_new(instance, large[i], json_null());
        string_replace(&line, json_dumps(instance, INSTANCE_FORMAT));
    }
    return line;
}

/* NULL without an error if the fault has been deleted meanwhile. So it is for a damaged bundle,
 * which is logged, and must not keep all older faults from everyone. */
static json_t *instance_of(Repository *repository, const char *uid, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) fault = records_load(repository, uid, ANY_OWNER, error);
    json_t *instance = fault ? repository_instance(repository, uid, &cause) : NULL;
    if (instance)
        add_record(instance, fault);
    else if (cause && error_is(cause, AFID_ERROR_DAMAGED))
        log_failure(cause->message);
    else
        error_pass(error, cause);
    return instance;
}

/* NULL at the end. */
static const json_t *next_row(Export *export, GError **error) {
    if (export->index == BATCH) {
        json_decref(export->batch);
        export->batch = repository_search(export->repository, &export->filter, error);
        export->index = 0;
    }
    const json_t *row = json_array_get(export->batch, export->index);
    export->index += row != NULL;
    export->filter.before = field_number(row, "id");
    return row;
}

static bool make_line(Export *export, GError **error) {
    g_autoptr(json_t) instance = NULL;
    for (const json_t *row;
         export->left > 0 && !instance && !*error && (row = next_row(export, error));)
        instance = instance_of(export->repository, field_text(row, "uid"), error);
    if (!instance)
        return false;
    g_autofree char *text = line_of(instance);
    g_string_append_c(g_string_assign(export->line, text), '\n');
    export->sent = 0;
    export->left--;
    return true;
}

static ssize_t take(void *source, char *bytes, size_t size) {
    Export *export = source;
    g_autoptr(GError) error = NULL;
    size_t done = 0;
    while (done < size && (export->sent < export->line->len || make_line(export, &error))) {
        size_t count = MIN(size - done, export->line->len - export->sent);
        memcpy(bytes + done, export->line->str + export->sent, count);
        export->sent += count;
        done += count;
    }
    if (error)
        log_failure(error->message);
    return error ? -1 : (ssize_t)done;
}

static void export_free(void *source) {
    g_autofree Export *export = source;
    g_string_chunk_free(export->strings);
    g_string_free(export->line, TRUE);
    json_decref(export->batch);
}

static void keep_strings(Export *export) {
    Filter *filter = &export->filter;
    const char **texts[] = {&filter->text, &filter->project, &filter->kind, &filter->language,
                            &filter->owner};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? g_string_chunk_insert(export->strings, *texts[i]) : NULL;
}

void api_export(RequestContext *context) {
    Filter filter = {.limit = G_MAXINT};
    if (!records_read_filter(context, &filter) || !answer_reserve(context, MAX_LINE))
        return;
    int wanted = filter.limit;
    filter.limit = BATCH;
    json_t *batch = records_search(context, &filter);
    if (!batch)
        return;
    Export *export = g_new(Export, 1);
    *export = (Export){context->site->repository, g_string_chunk_new(BATCH), filter, wanted, batch,
                       .line = g_string_new(NULL)};
    keep_strings(export);
    reply_stream(context->request, HTTP_OK, "application/x-ndjson",
                 &(Stream){-1, take, export, export_free});
}
