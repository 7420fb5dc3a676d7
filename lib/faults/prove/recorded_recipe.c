#include "faults/prove/recorded_recipe.h"

#include "lang/lang.h"
#include "store/blobs.h"

/* The state of one walk through the store. */
typedef struct {
    Store *store;
    int home;
    const char *root;
    GError **error;
    Recipe *recipe;
    int64_t newest_build;  /* whose command the recipe has */
    GHashTable *calls;     /* the ids of the calls that have been taken */
    GHashTable *builds;    /* the ids of their builds */
    GHashTable *keys;      /* the step_key of each step */
    GHashTable *repeats;   /* by step_key: the Step, if no new command has come since */
    GHashTable *inputs;    /* a step's address and a path, for each input that it has */
    GHashTable *sources;   /* a set of relative paths */
    GHashTable *leaves;    /* by path: the Edge of the newest artifact that read it */
    GHashTable *variables; /* by blob: its Variables, which many calls share */
} Collector;

Variables *recipe_read_variables(int home, const char *blob, GError **error) {
    g_autoptr(GBytes) bytes = blob ? blobs_read(home, blob, error) : NULL;
    g_autofree char *json = bytes_as_string(bytes);
    Variables *set = json ? record_from_text(&variables_schema, json, error) : NULL;
    return set ? set : variables_new();
}

static Step *step_of(const Collector *collector, const GPtrArray *argv, const char *cwd,
                     const char *blob) {
    const char *key = blob ? blob : "";
    if (!g_hash_table_contains(collector->variables, key))
        g_hash_table_insert(collector->variables, g_strdup(key),
                            recipe_read_variables(collector->home, blob, collector->error));
    const Variables *set = g_hash_table_lookup(collector->variables, key);
    Step *step = step_new();
    strings_add_all(step->argv, argv);
    step->cwd = g_strdup(cwd);
    g_ptr_array_unref(step->variables);
    step->variables = g_ptr_array_ref(set->variables);
    return step;
}

static void take_build(Collector *collector, int64_t id) {
    Recipe *recipe = collector->recipe;
    g_autoptr(BuildRow) build = g_hash_table_add(collector->builds, GSIZE_TO_POINTER(id))
                                    ? store_build(collector->store, id, collector->error)
                                    : NULL;
    if (!build)
        return;
    strings_add_missing(recipe->toolchains, build->toolchains);
    FOR_EACH (const Link, link, build->links)
        g_ptr_array_add(recipe->links, record_copy(&link_schema, link));
    if (collector->newest_build > id)
        return;
    collector->newest_build = id;
    step_free(recipe->command);
    recipe->command = step_of(collector, build->command, build->cwd, build->variables);
}

static void swap_arrays(GPtrArray **a, GPtrArray **b) {
    GPtrArray *former = *a;
    *a = *b;
    *b = former;
}

/* In some languages, sources that were compiled one after another have to be compiled together,
 * since they refer to each other. If so, this merges `step` into the last step and returns that. */
static Step *merge_with_last(const Collector *collector, Step *step) {
    GPtrArray *steps = collector->recipe->calls;
    Step *last = steps->len > 0 ? steps->pdata[steps->len - 1] : NULL;
    const Language *language = language_of_tool(step->tool);
    if (!last || !language || !language->merge_calls || language != language_of_tool(last->tool) ||
        strcmp(last->cwd, step->cwd) != 0 || !language->merge_calls(last->argv, step->argv))
        return NULL;
    swap_arrays(&last->argv, &step->argv);
    swap_arrays(&last->variables, &step->variables);
    string_replace(&last->tool, g_strdup(step->tool));
    return last;
}

/* Returns the recipe's step for the call, which is new unless it repeats a recent one. All steps
 * run on one tree, so the same command again would do the same. */
static Step *step_for(const Collector *collector, const CallRow *call) {
    g_autoptr(Step) step = step_of(collector, call->argv, call->cwd, call->variables);
    step->tool = g_strdup(call->tool);
    g_autofree char *key = step_key(step);
    Step *same = g_hash_table_lookup(collector->repeats, key);
    same = same ? same : merge_with_last(collector, step);
    if (same)
        return same;
    if (set_add(collector->keys, key))
        g_hash_table_remove_all(collector->repeats);
    g_hash_table_insert(collector->repeats, g_steal_pointer(&key), step);
    g_ptr_array_add(collector->recipe->calls, step);
    return g_steal_pointer(&step);
}

static bool makes(const Step *step, const char *path) {
    FOR_EACH (const StepOutput, output, step->outputs)
        if (strcmp(output->path, path) == 0)
            return true;
    return false;
}

/* Returns false if the step had that input already. */
static bool add_input(const Collector *collector, Step *step, const char *path) {
    bool is_new = g_hash_table_add(collector->inputs, g_strdup_printf("%p %s", (void *)step, path));
    if (is_new)
        g_ptr_array_add(step->inputs, g_strdup(path));
    return is_new;
}

static void add_inputs(const Collector *collector, Step *step, const Artifact *output) {
    g_autoptr(GPtrArray) edges = store_edges(collector->store, output->id, collector->error);
    FOR_EACH (const Edge, edge, edges) {
        g_autofree char *path = g_canonicalize_filename(edge->path, collector->root);
        g_autoptr(Artifact) input =
            add_input(collector, step, path) && edge->input
                ? store_artifact(collector->store, edge->input, collector->error)
                : NULL;
        if (input && strcmp(input->place, path) != 0)
            g_ptr_array_add(step->moved, record_copy(&link_schema, &(Link){path, input->place}));
    }
    /* A step that stands for several runs of `ar` makes the archive that the later ones updated. */
    if (output->previous && !makes(step, output->place)) {
        step->reworks = true;
        add_input(collector, step, output->place);
    }
}

static void add_call(Collector *collector, int64_t id, const GPtrArray *outputs) {
    g_autoptr(CallRow) call = store_call(collector->store, id, collector->error);
    if (!call || !call->cwd || call->argv->len == 0) {
        string_replace(&collector->recipe->obstacle, g_strdup("its recipe is damaged"));
        return;
    }
    take_build(collector, call->build);
    Step *step = step_for(collector, call);
    FOR_EACH (const Artifact, output, outputs)
        add_inputs(collector, step, output);
    FOR_EACH (const Artifact, output, outputs)
        g_ptr_array_add(step->outputs,
                        record_copy(&step_output_schema, &(StepOutput){output->place, output->kind,
                                                                       output->written_as}));
}

/* Takes the calls that made the earlier versions of a reworked file. Their inputs are not followed,
 * because the newest version has inherited the edges that still count. */
static void take_earlier_versions(Collector *collector, int64_t id) {
    g_autoptr(Artifact) artifact =
        id ? store_artifact(collector->store, id, collector->error) : NULL;
    if (!artifact || !artifact->call ||
        !g_hash_table_add(collector->calls, GSIZE_TO_POINTER(artifact->call)))
        return;
    take_earlier_versions(collector, artifact->previous);
    g_autoptr(GPtrArray) outputs =
        store_outputs(collector->store, artifact->call, collector->error);
    add_call(collector, artifact->call, outputs);
}

static void take_leaf(const Collector *collector, const Edge *edge) {
    const Edge *known = g_hash_table_lookup(collector->leaves, edge->path);
    if (edge->kind == EDGE_SOURCE)
        set_add(collector->sources, edge->path);
    else if (!known || known->artifact < edge->artifact)
        g_hash_table_replace(collector->leaves, g_strdup(edge->path),
                             record_copy(&edge_schema, edge));
}

static void take_artifact(Collector *collector, int64_t id);

static void take_call(Collector *collector, int64_t call) {
    if (!g_hash_table_add(collector->calls, GSIZE_TO_POINTER(call)))
        return;
    g_autoptr(GPtrArray) outputs = store_outputs(collector->store, call, collector->error);
    FOR_EACH (const Artifact, output, outputs) {
        g_autoptr(GPtrArray) edges = store_edges(collector->store, output->id, collector->error);
        FOR_EACH (const Edge, edge, edges)
            if (edge->input)
                take_artifact(collector, edge->input);
            else
                take_leaf(collector, edge);
    }
    FOR_EACH (const Artifact, output, outputs)
        take_earlier_versions(collector, output->previous);
    add_call(collector, call, outputs);
}

static void take_artifact(Collector *collector, int64_t id) {
    Recipe *recipe = collector->recipe;
    g_autoptr(Artifact) artifact = store_artifact(collector->store, id, collector->error);
    if (!artifact)
        return;
    if (artifact->kind == CODE_SCRIPT) {
        if (path_below(artifact->place, collector->root))
            set_add(collector->sources, path_below(artifact->place, collector->root));
        return;
    }
    g_autoptr(Artifact) recorded =
        artifact->call
            ? NULL
            : store_recorded_artifact(collector->store, artifact->place, id, collector->error);
    if (artifact->call || recorded)
        take_call(collector, artifact->call ? artifact->call : recorded->call);
    else if (!recipe->obstacle)
        recipe->obstacle = g_strdup_printf("%s was never built under afid", artifact->place);
}

/* Lists are sorted, so that one fault always gives the same bundle. */
static void finish(const Collector *collector) {
    Recipe *recipe = collector->recipe;
    FOR_EACH (Step, step, recipe->calls)
        g_ptr_array_sort(step->inputs, strings_compare);
    g_autoptr(GPtrArray) sources = table_sorted_keys(collector->sources);
    strings_add_all(recipe->sources, sources);
    g_autoptr(GPtrArray) paths = table_sorted_keys(collector->leaves);
    FOR_EACH (const char, path, paths) {
        const Edge *edge = g_hash_table_lookup(collector->leaves, path);
        Leaf *leaf = leaf_new();
        *leaf = (Leaf){g_strdup(path), g_strdup(edge->content ? edge->content : ""), false};
        g_ptr_array_add(recipe->prebuilt, leaf);
    }
}

Recipe *recorded_recipe(const Storage *storage, const char *root, const GArray *artifacts,
                        GError **error) {
    Recipe *recipe = recipe_new();
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) keys = table_new(NULL);
    g_autoptr(GHashTable) repeats = table_new(NULL);
    g_autoptr(GHashTable) inputs = table_new(NULL);
    g_autoptr(GHashTable) sources = table_new(NULL);
    g_autoptr(GHashTable) leaves = table_new((GDestroyNotify)edge_free);
    g_autoptr(GHashTable) variables = table_new((GDestroyNotify)variables_free);
    Collector collector = {storage->store, storage->home, root, error,   recipe, 0,
                           calls,          builds,        keys, repeats, inputs, sources,
                           leaves,         variables};
    for (guint i = 0; i < artifacts->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(storage->store, g_array_index(artifacts, int64_t, i), error);
        /* Which classes there are depends on the sources, so only the first is required. */
        if (artifact && artifact->kind != CODE_SCRIPT &&
            (!LANGUAGE_WITH_EXTENSION(varying_extensions, artifact->place) ||
             recipe->wanted->len == 0))
            strings_add_once(recipe->wanted, artifact->place);
        take_artifact(&collector, artifact ? artifact->id : 0);
    }
    finish(&collector);
    return recipe;
}

static bool feeds(const char *path, const char *leaf) {
    const char *name = path_name(path);
    size_t stem = strcspn(name, ".");
    if (stem == 0 || strncmp(name, path_name(leaf), stem + 1) != 0)
        return false;
    return path_has_extension(leaf, "o ")
               ? language_is_compiled_source(path) && !path_is_header(path)
               : path_has_extension(path, "in y yy l ll re rl proto ");
}

void recipe_find_fed_leaves(const Recipe *recipe, const GPtrArray *paths, GHashTable *fed) {
    FOR_EACH (const char, path, paths) {
        if (recipe_has_source(recipe, path))
            continue;
        FOR_EACH (const Leaf, leaf, recipe->prebuilt)
            if (feeds(path, leaf->path))
                set_add(fed, leaf->path);
    }
}
