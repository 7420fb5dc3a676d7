#include "run/build/recipe.h"

#include "base/paths.h"
#include "base/str.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "util/text.h"

typedef struct {
    Store *store;
    Recipe *recipe;
    GHashTable *calls;     /* the ids of those that have been taken */
    GHashTable *builds;    /* likewise */
    GHashTable *commands;  /* of all steps */
    GHashTable *repeats;   /* by command: its Step, if nothing new has been run since */
    GHashTable *leaf_ages; /* by path: the newest artifact that read it */
} Cook;

Step *step_new(CallRow *call) {
    Step *step = g_new0(Step, 1);
    *step = (Step){.call = call,
                   .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free),
                   .inputs = table_new(NULL),
                   .moved = g_ptr_array_new_with_free_func((GDestroyNotify)link_free)};
    return step;
}

static void step_free(Step *step) {
    call_row_free(step->call);
    g_ptr_array_unref(step->outputs);
    g_hash_table_unref(step->inputs);
    g_ptr_array_unref(step->moved);
    g_free(step);
}

bool step_uses(const Step *step, const char *tools) {
    g_auto(GStrv) parts = g_strsplit(path_name(step->call->tool ? step->call->tool : ""), "-", -1);
    for (char **part = parts; *part; part++)
        if (word_list_has(tools, *part, strlen(*part)))
            return true;
    return false;
}

char *step_path(const Step *step, const char *word) {
    return g_canonicalize_filename(word, step->call->cwd);
}

static char *command_of(const CallRow *call) {
    g_autofree char *words = text_command(call->argv);
    return g_strconcat(call->cwd, "\n", words, NULL);
}

static void note_build(Cook *cook, int64_t id) {
    Recipe *recipe = cook->recipe;
    g_autoptr(BuildRow) build = g_hash_table_add(cook->builds, GSIZE_TO_POINTER(id))
                                    ? store_build(cook->store, id, store_pending(cook->store))
                                    : NULL;
    if (!build)
        return;
    FOR_EACH (const char, toolchain, build->toolchains)
        strings_add_once(recipe->toolchains, toolchain);
    FOR_EACH (const Link, link, build->links)
        g_ptr_array_add(recipe->links, record_copy(&link_schema, link));
    if (recipe->build && recipe->build->id > id)
        return;
    build_row_free(recipe->build);
    recipe->build = g_steal_pointer(&build);
}

static const char *class_folder(const CallRow *call) {
    guint index = 0;
    bool is_named = g_ptr_array_find_with_equal_func(call->argv, "-d", g_str_equal, &index);
    return is_named && index + 1 < call->argv->len ? call->argv->pdata[index + 1] : "";
}

/* Classes refer to each other, so those that were compiled by turns are compiled together. */
static Step *merge_java(Cook *cook, const Step *step) {
    GPtrArray *steps = cook->recipe->steps;
    Step *last = steps->len > 0 ? steps->pdata[steps->len - 1] : NULL;
    if (!last || !step_uses(step, "javac ") || !step_uses(last, "javac ") ||
        strcmp(last->call->cwd, step->call->cwd) != 0 ||
        strcmp(class_folder(last->call), class_folder(step->call)) != 0)
        return NULL;
    CallRow *call = record_copy(&call_row_schema, step->call);
    FOR_EACH (const char, word, last->call->argv)
        if (path_has_extension(word, "java ") || word[0] == '@')
            strings_add_once(call->argv, word);
    call_row_free(last->call);
    last->call = call;
    return last;
}

/* Takes `call`. All steps run on one tree, so the same command again would do the same. */
static Step *step_for(Cook *cook, CallRow *call) {
    g_autofree char *command = command_of(call);
    Step *step = step_new(call);
    Step *same = g_hash_table_lookup(cook->repeats, command);
    same = same ? same : merge_java(cook, step);
    if (same) {
        step_free(step);
        return same;
    }
    if (set_add(cook->commands, command))
        g_hash_table_remove_all(cook->repeats);
    g_hash_table_insert(cook->repeats, g_steal_pointer(&command), step);
    g_ptr_array_add(cook->recipe->steps, step);
    return step;
}

static bool makes(const Step *step, const char *place) {
    FOR_EACH (const Artifact, output, step->outputs)
        if (strcmp(output->place, place) == 0)
            return true;
    return false;
}

static void note_inputs(Cook *cook, Step *step, const Artifact *output) {
    g_autoptr(GPtrArray) edges = store_edges(cook->store, output->id, store_pending(cook->store));
    FOR_EACH (const Edge, edge, edges) {
        g_autofree char *path = g_canonicalize_filename(edge->path, cook->recipe->root);
        g_autoptr(Artifact) input =
            edge->input ? store_artifact(cook->store, edge->input, store_pending(cook->store))
                        : NULL;
        if (set_add(step->inputs, path) && input && strcmp(input->place, path) != 0)
            g_ptr_array_add(step->moved, record_copy(&link_schema, &(Link){path, input->place}));
    }
    /* A step that stands for several runs of `ar` makes the archive that the later ones updated. */
    if (output->previous && !makes(step, output->place)) {
        step->reworks = true;
        set_add(step->inputs, output->place);
    }
}

/* Takes `outputs`. */
static void add_step(Cook *cook, int64_t id, GPtrArray *outputs) {
    CallRow *call = store_call(cook->store, id, store_pending(cook->store));
    if (!call || !call->cwd || call->argv->len == 0) {
        string_replace(&cook->recipe->obstacle, g_strdup("its recipe is damaged"));
        call_row_free(call);
        g_ptr_array_unref(outputs);
        return;
    }
    note_build(cook, call->build);
    Step *step = step_for(cook, call);
    FOR_EACH (const Artifact, output, outputs)
        note_inputs(cook, step, output);
    g_ptr_array_extend_and_steal(step->outputs, outputs);
}

/* A reworked file has inherited the edges that still count, so of its past only the calls do. */
static void take_predecessors(Cook *cook, int64_t id) {
    g_autoptr(Artifact) artifact =
        id ? store_artifact(cook->store, id, store_pending(cook->store)) : NULL;
    if (!artifact || !artifact->call ||
        !g_hash_table_add(cook->calls, GSIZE_TO_POINTER(artifact->call)))
        return;
    take_predecessors(cook, artifact->previous);
    add_step(cook, artifact->call,
             store_outputs(cook->store, artifact->call, store_pending(cook->store)));
}

static void take_leaf(Cook *cook, const Edge *edge) {
    if (edge->kind == EDGE_SOURCE) {
        set_add(cook->recipe->sources, edge->path);
    } else if (GPOINTER_TO_SIZE(g_hash_table_lookup(cook->leaf_ages, edge->path)) <
               (gsize)edge->artifact) {
        g_hash_table_replace(cook->leaf_ages, g_strdup(edge->path),
                             GSIZE_TO_POINTER(edge->artifact));
        g_hash_table_replace(cook->recipe->prebuilt, g_strdup(edge->path),
                             g_strdup(edge->content ? edge->content : ""));
    }
}

static void take_artifact(Cook *cook, int64_t id);

static void take_call(Cook *cook, int64_t call) {
    if (!g_hash_table_add(cook->calls, GSIZE_TO_POINTER(call)))
        return;
    GPtrArray *outputs = store_outputs(cook->store, call, store_pending(cook->store));
    FOR_EACH (const Artifact, output, outputs) {
        g_autoptr(GPtrArray) edges =
            store_edges(cook->store, output->id, store_pending(cook->store));
        FOR_EACH (const Edge, edge, edges)
            if (edge->input)
                take_artifact(cook, edge->input);
            else
                take_leaf(cook, edge);
    }
    FOR_EACH (const Artifact, output, outputs)
        take_predecessors(cook, output->previous);
    add_step(cook, call, outputs);
}

static void take_artifact(Cook *cook, int64_t id) {
    Recipe *recipe = cook->recipe;
    g_autoptr(Artifact) artifact = store_artifact(cook->store, id, store_pending(cook->store));
    if (!artifact)
        return;
    if (artifact->kind == CODE_SCRIPT) {
        if (path_below(artifact->place, recipe->root))
            set_add(recipe->sources, path_below(artifact->place, recipe->root));
        return;
    }
    g_autoptr(Artifact) recorded =
        artifact->call
            ? NULL
            : store_recorded_artifact(cook->store, artifact->place, id, store_pending(cook->store));
    if (artifact->call || recorded)
        take_call(cook, artifact->call ? artifact->call : recorded->call);
    else if (!recipe->obstacle)
        recipe->obstacle = g_strdup_printf("%s was never built under afid", artifact->place);
}

Recipe *recipe_empty(const char *root) {
    Recipe *recipe = g_rc_box_new(Recipe);
    *recipe = (Recipe){.root = g_strdup(root),
                       .steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free),
                       .sources = table_new(NULL),
                       .prebuilt = table_new(g_free),
                       .withheld = table_new(NULL),
                       .runnable = table_new(NULL),
                       .folders = strings_new(),
                       .wanted = strings_new(),
                       .links = g_ptr_array_new_with_free_func((GDestroyNotify)link_free),
                       .toolchains = strings_new()};
    return recipe;
}

Recipe *recipe_new(Store *store, const char *root, const GArray *artifacts) {
    Recipe *recipe = recipe_empty(root);
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) commands = table_new(NULL);
    g_autoptr(GHashTable) repeats = table_new(NULL);
    g_autoptr(GHashTable) leaf_ages = table_new(NULL);
    Cook cook = {store, recipe, calls, builds, commands, repeats, leaf_ages};
    for (guint i = 0; i < artifacts->len; i++) {
        g_autoptr(Artifact) artifact =
            store_artifact(store, g_array_index(artifacts, int64_t, i), store_pending(store));
        /* Which classes there are depends on the sources. */
        if (artifact && artifact->kind != CODE_SCRIPT &&
            (!path_has_extension(artifact->place, "class ") || recipe->wanted->len == 0))
            strings_add_once(recipe->wanted, artifact->place);
        take_artifact(&cook, artifact ? artifact->id : 0);
    }
    return recipe;
}

Recipe *recipe_ref(Recipe *recipe) {
    return g_rc_box_acquire(recipe);
}

static void recipe_clear(Recipe *recipe) {
    g_hash_table_unref(recipe->runnable);
    g_ptr_array_unref(recipe->folders);
    g_free(recipe->root);
    g_ptr_array_unref(recipe->steps);
    g_hash_table_unref(recipe->sources);
    g_hash_table_unref(recipe->prebuilt);
    g_hash_table_unref(recipe->withheld);
    g_ptr_array_unref(recipe->wanted);
    g_ptr_array_unref(recipe->links);
    g_ptr_array_unref(recipe->toolchains);
    build_row_free(recipe->build);
    g_free(recipe->obstacle);
}

void recipe_free(Recipe *recipe) {
    g_rc_box_release_full(recipe, (GDestroyNotify)recipe_clear);
}

bool recipe_has_same_calls(const Recipe *a, const Recipe *b) {
    g_autoptr(GHashTable) commands = table_new(NULL);
    FOR_EACH (const Step, step, a->steps)
        g_hash_table_add(commands, command_of(step->call));
    FOR_EACH (const Step, step, b->steps)
        if (g_hash_table_add(commands, command_of(step->call)))
            return false;
    return a->steps->len == b->steps->len;
}

void recipe_take_leaves(Recipe *recipe, const Recipe *other, GHashTable *changed) {
    FOR_EACH_ENTRY (path, const char, content, other->prebuilt) {
        const char *own = g_hash_table_lookup(recipe->prebuilt, path);
        if (!own || strcmp(own, content) == 0)
            continue;
        g_hash_table_replace(recipe->prebuilt, g_strdup(path), g_strdup(content));
        if (changed)
            set_add(changed, path);
    }
}

static bool feeds(const char *path, const char *leaf) {
    const char *name = path_name(path);
    size_t stem = strcspn(name, ".");
    if (stem == 0 || strncmp(name, path_name(leaf), stem + 1) != 0)
        return false;
    return path_has_extension(leaf, "o ") ? workspace_is_source(path) && !path_is_header(path)
                                          : path_has_extension(path, "in y yy l ll re rl proto ");
}

void recipe_find_fed_leaves(const Recipe *recipe, const GPtrArray *paths, GHashTable *fed) {
    FOR_EACH (const char, path, paths) {
        if (g_hash_table_contains(recipe->sources, path))
            continue;
        FOR_EACH_ENTRY (leaf, void, content, recipe->prebuilt)
            if (feeds(path, leaf))
                set_add(fed, leaf);
    }
}

void recipe_withhold(Recipe *recipe, GHashTable *leaves) {
    FOR_EACH_ENTRY (path, void, value, leaves) {
        set_add(recipe->withheld, path);
        g_hash_table_remove(recipe->prebuilt, path);
    }
}

Variables *recipe_read_variables(int home, const char *blob) {
    g_autoptr(GBytes) bytes = blobs_get(home, blob);
    g_autofree char *json = bytes_as_string(bytes);
    Variables *set = json ? record_from_text(&variables_schema, json, NULL) : NULL;
    return set ? set : variables_new();
}
