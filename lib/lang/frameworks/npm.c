/* `npm test`, which starts the framework that the package names. */
#include "lang/framework.h"
#include "util/fields.h"

static const KnownNames names = {
    .commands = "npm npx ",
};

static json_t *read_manifest(GBytes *bytes) {
    g_autofree char *text = bytes_as_string(bytes);
    g_autoptr(json_t) manifest = json_loads(text, 0, NULL);
    return json_is_object(manifest) ? g_steal_pointer(&manifest) : NULL;
}

/* Lays the manifest out as npm does, which keeps the indentation of `model`. */
static GBytes *write_manifest(const json_t *manifest, GBytes *model) {
    g_autofree char *old = bytes_as_string(model);
    const char *line = strstr(old, "{\n");
    g_autofree char *text =
        json_dumps(manifest, JSON_INDENT(line ? MAX(strspn(line + 2, " "), 1) : 0));
    return g_string_free_to_bytes(g_string_append_c(g_string_new(text), '\n'));
}

static GBytes *mix_config(GBytes *code, GBytes *tests) {
    static const char *const test_keys[] = {"jest", "vitest", "mocha", "ava", "c8", "nyc"};
    g_autoptr(json_t) own = read_manifest(code);
    g_autoptr(json_t) donor = tests ? read_manifest(tests) : json_object();
    if (!own || !donor)
        return NULL;
    g_autoptr(json_t) mixed = json_copy(own);
    for (size_t i = 0; i < G_N_ELEMENTS(test_keys); i++) {
        json_t *value = json_object_get(donor, test_keys[i]);
        if (value)
            json_object_set(mixed, test_keys[i], value);
        else
            json_object_del(mixed, test_keys[i]);
    }
    return tests && json_equal(mixed, own) ? g_bytes_ref(code) : write_manifest(mixed, code);
}

const TestFramework npm_framework = {
    .names = &names,
    .task_runners = "npm npm-cli.js ",
    .task_names = "test ",
    .shared_configs = "package.json ",
    .mix_config = mix_config,
};
