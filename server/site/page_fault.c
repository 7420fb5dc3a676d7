/* The page of one fault. */
#include "site/site_parts.h"

#include "markup/highlight.h"

enum {
    MAX_PATCH_ROWS = 400
};

static json_t *anchor_of(size_t excerpt, json_int_t line) {
    return json_sprintf("s%zu-%" JSON_INTEGER_FORMAT, excerpt + 1, line);
}

/* Links each frame that lies in the excerpt to its line, and marks that. */
static void link_frames(const json_t *frames, const json_t *excerpt, size_t index, json_t *rows) {
    FOR_EACH_JSON (frame, frames) {
        json_int_t line = field_number(frame, "line");
        json_t *row = json_array_get(rows, (size_t)(line - field_number(excerpt, "first_line")));
        if (!row || g_strcmp0(field_text(frame, "file"), field_text(excerpt, "file")) != 0)
            continue;
        json_object_set_new(frame, "anchor", anchor_of(index, line));
        json_object_set_new(row, "anchor", anchor_of(index, line));
    }
}

static void prepare_sources(json_t *fault) {
    FOR_EACH_JSON (excerpt, json_object_get(fault, "sources")) {
        Highlighter highlighter = highlighter_for(field_text(excerpt, "file"));
        json_int_t number = field_number(excerpt, "first_line");
        json_t *rows = json_array();
        FOR_EACH_JSON (line, json_object_get(excerpt, "lines"))
            json_array_append_new(rows,
                                  json_pack("{sIso}", "number", number++, "code",
                                            highlight_line(&highlighter, json_string_value(line))));
        link_frames(json_object_get(fault, "frames"), excerpt, excerpt_index, rows);
        link_frames(json_object_get(fault, "fix_sites"), excerpt, excerpt_index, rows);
        json_object_set_new(excerpt, "rows", rows);
    }
}

static void prepare_ranking(json_t *ranking) {
    json_object_set_new(ranking, "by_coverage",
                        json_boolean(g_strcmp0(field_text(ranking, "method"), "coverage") == 0));
    FOR_EACH_JSON (line, json_object_get(ranking, "lines")) {
        Highlighter highlighter = highlighter_for(field_text(line, "file"));
        json_object_set_new(line, "code", highlight_line(&highlighter, field_text(line, "text")));
        json_object_set_new(
            line, "score", json_sprintf("%.2f", json_number_value(json_object_get(line, "score"))));
    }
}

static void prepare_patch(json_t *fault) {
    const char *whole = field_text(fault, "patch");
    const char *start = field_text(fault, "patch_start");
    bool is_cut = false;
    json_object_set_new(fault, "changes",
                        highlight_patch(whole ? whole : start, MAX_PATCH_ROWS, &is_cut));
    is_cut |= !whole && (json_int_t)strlen(start) < field_number(fault, "patch_size");
    json_object_set_new(fault, "patch_is_cut", json_boolean(is_cut));
}

/* Puts the run's streams among its inputs, so that the page has one way to show them. */
static void prepare_inputs(json_t *run) {
    static const char *const streams[][2] = {{"stdin", "standard input"},
                                             {"typed", "typed on the terminal"},
                                             {"network", "received from the network"},
                                             {"expected", "expected output"}};
    static const char *const lists[] = {"inputs", "variables", "absent", "folders"};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        json_t *stream = json_object_get(run, streams[i][0]);
        field_set_text(stream, "path", streams[i][1]);
        if (json_is_object(stream))
            json_array_append(json_object_get(run, "inputs"), stream);
    }
    bool has_input = field_number(run, "same_inputs") > 0 || field_text(run, "time_zone");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        has_input |= json_array_size(json_object_get(run, lists[i])) > 0;
    json_object_set_new(run, "has_input", json_boolean(has_input));
}

/* Numbers the runs as `afid try` does. */
static json_t *group_of(json_t *runs, bool is_guard) {
    FOR_EACH_JSON (run, runs) {
        field_set_number(run, "number", (int64_t)run_index + 1);
        prepare_inputs(run);
    }
    return json_pack("{sO? sI sb}", "runs", runs, "count", (json_int_t)json_array_size(runs),
                     "is_guard", is_guard);
}

static void prepare_runs(json_t *fault) {
    json_t *cases = json_object_get(fault, "cases");
    json_array_extend(cases, json_object_get(fault, "further_cases"));
    json_object_set_new(fault, "groups",
                        json_pack("[oo]", group_of(cases, false),
                                  group_of(json_object_get(fault, "guard_runs"), true)));
}

/* Returns the server's address, for a command that people will paste. So it must be harmless. */
static json_t *origin_of(const Request *request) {
    const char *host = request_header(request, "Host");
    bool is_plain =
        host && *host && !host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".:-")];
    return is_plain ? json_sprintf("%s://%s", request_is_secure(request) ? "https" : "http", host)
                    : json_null();
}

void page_fault(RequestContext *context) {
    json_t *fault = records_fault(context);
    if (!fault)
        return;
    prepare_sources(fault);
    prepare_ranking(json_object_get(fault, "ranking"));
    prepare_patch(fault);
    prepare_runs(fault);
    json_object_set(fault, "first_case", json_array_get(json_object_get(fault, "cases"), 0));
    json_object_set(fault, "title", json_object_get(fault, "summary"));
    json_object_set_new(fault, "origin", origin_of(context->request));
    json_object_set_new(fault, "is_public", json_boolean(context->site->options.is_public));
    answer_page(context, HTTP_OK, PAGE_FAULT, fault);
}
