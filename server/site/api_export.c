/* GET /api/v1/export.jsonl: the data set, a line for each fault, with SWE-bench's names where they
 * apply. It is made as it is sent, and holds no connection to the database while the client reads.
 */
#include "site/site_parts.h"

enum {
    BATCH = 200,
    INSTANCE_UID_LENGTH = 16,
    MAX_LINE = 8 << 20, /* a patch and a record with each byte escaped */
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

static void append_frames(GString *text, const json_t *frames) {
    g_string_append(text, json_array_size(frames) ? "\nStack:\n" : "");
    FOR_EACH_JSON (frame, frames) {
        const char *function = field_text(frame, "function");
        g_string_append_printf(text, "    %s", function ? function : "?");
        if (field_text(frame, "file"))
            g_string_append_printf(text, " at %s", field_text(frame, "file"));
        if (field_number(frame, "line"))
            g_string_append_printf(text, ":%" JSON_INTEGER_FORMAT, field_number(frame, "line"));
        g_string_append_c(text, '\n');
    }
}

/* What the developer saw before the fix, and nothing of the fix. */
static json_t *statement_of(const json_t *fault) {
    const json_t *failure = json_object_get(fault, "failure");
    const char *errors = field_text(failure, "stderr");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n\nCommand: %s\nResult: %s\n", field_text(fault, "summary"),
                    field_text(json_array_get(json_object_get(fault, "cases"), 0), "command"),
                    field_text(failure, "ending"));
    if (field_text(failure, "detail"))
        g_string_append_printf(text, "Detail: %s\n", field_text(failure, "detail"));
    append_frames(text, json_object_get(fault, "frames"));
    if (errors && *errors)
        g_string_append_printf(text, "\nStandard error:\n%s", errors);
    return json_string(text->str);
}

static json_t *instance_id_of(const json_t *fault) {
    g_autofree char *name = g_strcanon(g_strdup(field_text(fault, "project")),
                                       G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    return json_sprintf("%s__%.*s", name, INSTANCE_UID_LENGTH, field_text(fault, "uid"));
}

/* The commands are numbered to make them unique, as tests may differ only in their inputs. */
static json_t *test_names(const char *sort, const json_t *commands) {
    json_t *names = json_array();
    FOR_EACH_JSON (command, commands)
        json_array_append_new(
            names, json_sprintf("%s %zu: %s", sort, command_index + 1, json_string_value(command)));
    return names;
}

static json_t *instance_of(const json_t *fault) {
    static const char *const kept[] = {
        "patch",         "created_at",     "uid",     "project",     "kind",
        "language",      "summary",        "size",    "resolution",  "uploader",
        "verified",      "fixed_revision", "frames",  "lines_added", "lines_removed",
        "builds_to_fix", "seconds_to_fix", "licence", "environment"};
    json_t *instance = json_pack(
        "{sosososo}", "instance_id", instance_id_of(fault), "problem_statement",
        statement_of(fault), "FAIL_TO_PASS", test_names("case", json_object_get(fault, "failing")),
        "PASS_TO_PASS", test_names("guard", json_object_get(fault, "guards")));
    json_object_set(instance, "repo", json_object_get(fault, "project"));
    json_object_set(instance, "base_commit", json_object_get(fault, "buggy_revision"));
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        json_object_set(instance, kept[i], json_object_get(fault, kept[i]));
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

/* A fault that was deleted meanwhile is left out. */
static bool make_line(Export *export, GError **error) {
    g_autoptr(json_t) fault = NULL;
    for (const json_t *row;
         export->left > 0 && !fault && !*error && (row = next_row(export, error));)
        fault = records_load(export->repository, field_text(row, "uid"), ANY_OWNER, error);
    if (!fault)
        return false;
    g_autoptr(json_t) instance = instance_of(fault);
    g_autofree char *text = json_dumps(instance, JSON_COMPACT | JSON_ENSURE_ASCII);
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
