/* A bundle's cases: the command, the start of each input, and how the fixed side answers. */
#include "metadata/metadata_parts.h"

#include "monitor/home/home.h"

enum {
    MAX_CASES = 5,
    MAX_INPUTS = 20,
    MAX_ARGUMENTS = 50,
    PREVIEWS = 8, /* inputs of a case whose start is kept */
    DUMP_BYTES = 128,
    DUMP_WIDTH = 16,
};

/* Unpacking has checked the blob's hash. bundle_blob would read all of it to check that again. */
static GBytes *map_blob(const Bundle *bundle, const char *content) {
    g_autofree char *name = g_strconcat(HOME_BLOBS "/", content, NULL);
    return content ? bundle_member(bundle, name) : NULL;
}

static json_t *hex_dump(const char *bytes, size_t size) {
    g_autoptr(GString) dump = g_string_new(NULL);
    for (size_t i = 0; i < MIN(size, DUMP_BYTES); i++)
        g_string_append_printf(dump, "%02x%c", (unsigned char)bytes[i],
                               i % DUMP_WIDTH == DUMP_WIDTH - 1 ? '\n' : ' ');
    return json_sprintf("%s%s", dump->str, size > DUMP_BYTES ? "\u2026" : "");
}

static void add_preview(json_t *object, const Bundle *bundle, const char *content) {
    g_autoptr(GBytes) blob = map_blob(bundle, content);
    gsize size = 0;
    const char *bytes = blob ? g_bytes_get_data(blob, &size) : NULL;
    bool is_binary = bytes && memchr(bytes, '\0', MIN(size, MAX_PASSAGE));
    json_object_set_new(object, is_binary ? "hex" : "text",
                        is_binary ? hex_dump(bytes, size) : clip_bytes(bytes, size, MAX_PASSAGE));
}

static json_t *stream_of(const Bundle *bundle, const char *content) {
    g_autoptr(GBytes) blob = map_blob(bundle, content);
    if (!blob || g_bytes_get_size(blob) == 0)
        return json_null();
    json_t *stream = json_pack("{sI}", "size", (json_int_t)g_bytes_get_size(blob));
    add_preview(stream, bundle, content);
    return stream;
}

static json_t *inputs_of(const Bundle *bundle, const Case *test_case, json_int_t *count) {
    json_t *inputs = json_array();
    FOR_EACH (const Input, input, test_case->inputs) {
        if (!input->content || input->use == USE_NEARBY || ++*count > MAX_INPUTS)
            continue;
        const char *relative = path_below(input->path, test_case->cwd);
        json_t *entry =
            json_pack("{sosIss}", "path", clip_start(relative ? relative : input->path, MAX_LINE),
                      "size", (json_int_t)input->size, "sha256", input->content);
        if (*count <= PREVIEWS)
            add_preview(entry, bundle, input->content);
        json_array_append_new(inputs, entry);
    }
    return inputs;
}

static json_t *fixed_run_of(const Bundle *bundle, const BundleCase *bundle_case) {
    FOR_EACH (const Response, response, bundle_case->responses)
        if (response->side == SIDE_FIXED)
            return json_pack("{sIsoso}", "status", (json_int_t)response->status, "stdout",
                             stream_of(bundle, response->output), "stderr",
                             clip_end(response->errors, MAX_PASSAGE));
    return json_null();
}

static json_t *command_of(const BundleCase *bundle_case) {
    g_autofree char *command = text_command(bundle_case->test_case->argv);
    return clip_start(command, MAX_PASSAGE);
}

static json_t *case_of(const Bundle *bundle, const BundleCase *bundle_case) {
    const Case *test_case = bundle_case->test_case;
    json_int_t count = 0;
    json_t *inputs = inputs_of(bundle, test_case, &count);
    return json_pack(
        "{sososososIsosososo}", "command", command_of(bundle_case), "argv",
        clip_list(test_case->argv, MAX_ARGUMENTS), "cwd", clip_start(test_case->cwd, MAX_LINE),
        "inputs", inputs, "more_inputs", MAX(count - MAX_INPUTS, 0), "stdin",
        stream_of(bundle, test_case->stdin_content), "typed", stream_of(bundle, test_case->typed),
        "network", stream_of(bundle, test_case->network ? test_case->network->received : NULL),
        "fixed", fixed_run_of(bundle, bundle_case));
}

json_t *metadata_cases(const Bundle *bundle) {
    json_t *cases = json_array();
    FOR_EACH (const BundleCase, bundle_case, bundle->suite->cases)
        if (bundle_case_index < MAX_CASES)
            json_array_append_new(cases, case_of(bundle, bundle_case));
    return cases;
}

json_t *metadata_commands(const GPtrArray *bundle_cases) {
    json_t *commands = json_array();
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        json_array_append_new(commands, command_of(bundle_case));
    return commands;
}
