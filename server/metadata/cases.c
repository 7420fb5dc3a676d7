/* A bundle's cases and guards: the command, its tests, what it is given, and how the fixed side
 * answers. */
#include "metadata/metadata_parts.h"

#include "base/credentials.h"
#include "monitor/home/home.h"

enum {
    MAX_CASES = 5, /* that are described in full */
    MAX_ARGUMENTS = 50,
    MAX_TEST_NAMES = 2000, /* of all runs together */
    DUMP_BYTES = 128,
    DUMP_WIDTH = 16,
};

/* How much is kept of one run. */
typedef struct {
    guint names;    /* in each list: of inputs, of variables and so on */
    guint previews; /* inputs whose start is kept */
    size_t passage; /* bytes of such a start */
    bool skips_inputs_of_first_case;
} Extent;

static const Extent in_full = {20, 8, MAX_PASSAGE, false};
static const Extent in_brief = {5, 5, MAX_LINE, true};

typedef struct {
    const Bundle *bundle;
    const Extent *extent;
    guint tests_left;
} Describer;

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

static void add_preview(json_t *object, const Describer *describer, const char *content) {
    g_autoptr(GBytes) blob = map_blob(describer->bundle, content);
    gsize size = 0;
    const char *bytes = blob ? g_bytes_get_data(blob, &size) : NULL;
    size_t passage = describer->extent->passage;
    bool is_binary = bytes && memchr(bytes, '\0', MIN(size, MAX_PASSAGE));
    json_object_set_new(object, is_binary ? "hex" : "text",
                        is_binary ? hex_dump(bytes, size) : clip_bytes(bytes, size, passage));
    json_object_set_new(object, "is_cut", json_boolean(size > (is_binary ? DUMP_BYTES : passage)));
}

static json_t *stream_of(const Describer *describer, const char *content) {
    g_autoptr(GBytes) blob = map_blob(describer->bundle, content);
    if (!blob || g_bytes_get_size(blob) == 0)
        return json_null();
    json_t *stream = json_pack("{sI}", "size", (json_int_t)g_bytes_get_size(blob));
    add_preview(stream, describer, content);
    return stream;
}

static const char *shown_path(const Case *test_case, const Input *input) {
    const char *relative = path_below(input->path, test_case->cwd);
    return !relative ? input->path : *relative ? relative : ".";
}

/* Returns the contents of the files that the describer skips, by their paths. */
static GHashTable *skipped_inputs(const Describer *describer) {
    const BundleCase *first = describer->bundle->suite->cases->pdata[0];
    GHashTable *contents = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Input, input, first->test_case->inputs)
        if (describer->extent->skips_inputs_of_first_case)
            g_hash_table_insert(contents, input->path, input->content);
    return contents;
}

static void add_inputs(json_t *run, const Describer *describer, const Case *test_case) {
    g_autoptr(GHashTable) skipped = skipped_inputs(describer);
    json_t *inputs = json_array();
    json_int_t count = 0;
    json_int_t same = 0;
    FOR_EACH (const Input, input, test_case->inputs) {
        if (!input->content || input->use == USE_NEARBY)
            continue;
        bool is_same = g_strcmp0(g_hash_table_lookup(skipped, input->path), input->content) == 0;
        same += is_same;
        if (is_same || ++count > describer->extent->names)
            continue;
        json_t *entry =
            json_pack("{sosIss}", "path", clip_start(shown_path(test_case, input), MAX_LINE),
                      "size", (json_int_t)input->size, "sha256", input->content);
        if (count <= describer->extent->previews)
            add_preview(entry, describer, input->content);
        json_array_append_new(inputs, entry);
    }
    field_set_number(run, "more_inputs", count - (json_int_t)json_array_size(inputs));
    field_set_number(run, "same_inputs", same);
    json_object_set_new(run, "inputs", inputs);
}

/* Returns the paths of that type which the run used at least so far. Those that it tried to read
 * come first, since a runtime probes for many that do not matter. */
static GPtrArray *paths_of(const Case *test_case, InputType type, InputUse least) {
    GPtrArray *paths = g_ptr_array_new();
    for (int use = USE_READ; use >= (int)least; use--)
        FOR_EACH (const Input, input, test_case->inputs)
            if (input->type == type && (int)input->use == use)
                g_ptr_array_add(paths, (char *)shown_path(test_case, input));
    return paths;
}

static void add_surroundings(json_t *run, const Case *test_case, guint most) {
    g_autoptr(GPtrArray) variables = strings_new();
    strings_add_all(variables, test_case->variables);
    FOR_EACH (const char, name, test_case->withheld)
        g_ptr_array_add(variables, g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL));
    g_autoptr(GPtrArray) absent = paths_of(test_case, INPUT_ABSENT, USE_PROBED);
    g_autoptr(GPtrArray) folders = paths_of(test_case, INPUT_FOLDER, USE_READ);
    clip_set_list(run, "variables", variables, most);
    clip_set_list(run, "absent", absent, most);
    clip_set_list(run, "folders", folders, most);
    const Ambient *ambient = test_case->ambient;
    g_autofree char *zone = ambient ? ambient_zone_name(ambient) : NULL;
    json_object_set_new(run, "time_zone", clip_start(zone, MAX_LINE));
}

static json_t *fixed_run_of(const Describer *describer, const BundleCase *bundle_case) {
    FOR_EACH (const Response, response, bundle_case->responses)
        if (response->side == SIDE_FIXED)
            return json_pack("{sIsoso}", "status", (json_int_t)response->status, "stdout",
                             stream_of(describer, response->output), "stderr",
                             clip_end(response->errors, describer->extent->passage));
    return json_null();
}

static json_t *command_of(const BundleCase *bundle_case) {
    g_autofree char *command = text_command(bundle_case->test_case->argv);
    return clip_start(command, MAX_PASSAGE);
}

static json_t *run_of(Describer *describer, const BundleCase *bundle_case) {
    const Case *test_case = bundle_case->test_case;
    const Network *network = test_case->network;
    json_t *run = json_pack("{so so so so so so so}", "command", command_of(bundle_case), "cwd",
                            clip_start(test_case->cwd, MAX_LINE), "stdin",
                            stream_of(describer, test_case->stdin_content), "typed",
                            stream_of(describer, test_case->typed), "network",
                            stream_of(describer, network ? network->received : NULL), "expected",
                            stream_of(describer, test_case->expected), "fixed",
                            fixed_run_of(describer, bundle_case));
    add_inputs(run, describer, test_case);
    add_surroundings(run, test_case, describer->extent->names);
    clip_set_list(run, "tests", test_case->failure->tests, describer->tests_left);
    describer->tests_left -= MIN(describer->tests_left, test_case->failure->tests->len);
    return run;
}

static json_t *commands_of(const GPtrArray *bundle_cases) {
    json_t *commands = json_array();
    FOR_EACH (const BundleCase, bundle_case, bundle_cases)
        json_array_append_new(commands, command_of(bundle_case));
    return commands;
}

json_t *metadata_runs(const Bundle *bundle) {
    const Suite *suite = bundle->suite;
    Describer describer = {bundle, .tests_left = MAX_TEST_NAMES};
    json_t *cases = json_array();
    json_t *further_cases = json_array();
    json_t *guard_runs = json_array();
    FOR_EACH (const BundleCase, bundle_case, suite->cases) {
        bool is_in_full = bundle_case_index < MAX_CASES;
        describer.extent = is_in_full ? &in_full : &in_brief;
        json_t *run = run_of(&describer, bundle_case);
        if (is_in_full)
            json_object_set_new(run, "argv",
                                clip_list(bundle_case->test_case->argv, MAX_ARGUMENTS));
        json_array_append_new(is_in_full ? cases : further_cases, run);
    }
    describer.extent = &in_brief;
    FOR_EACH (const BundleCase, guard, suite->guards)
        json_array_append_new(guard_runs, run_of(&describer, guard));
    return json_pack("{so so so so so}", "cases", cases, "further_cases", further_cases,
                     "guard_runs", guard_runs, "failing", commands_of(suite->cases), "guards",
                     commands_of(suite->guards));
}
