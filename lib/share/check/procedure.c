/* A recipe as a bundle has it, and back. */
#include "share/check/lab.h"

#include "capture/spool/entry.h"
#include "store/blobs.h"

static void add_sorted_keys(GPtrArray *strings, GHashTable *table) {
    g_autoptr(GPtrArray) keys = table_sorted_keys(table);
    strings_add_all(strings, keys);
}

static void add_aliases(GPtrArray *aliases, const GPtrArray *links) {
    FOR_EACH (const Link, link, links)
        g_ptr_array_add(aliases, record_copy(&alias_schema, &(Alias){link->path, link->target}));
}

static void add_links(GPtrArray *links, const GPtrArray *aliases) {
    FOR_EACH (const Alias, alias, aliases)
        g_ptr_array_add(links, record_copy(&link_schema, &(Link){alias->path, alias->target}));
}

static Operation *operation_of(const GPtrArray *argv, const char *cwd, const char *variables,
                               int home) {
    Operation *operation = operation_new();
    g_autoptr(Variables) set = recipe_read_variables(home, variables);
    strings_add_all(operation->argv, argv);
    strings_add_all(operation->variables, set->variables);
    operation->cwd = g_strdup(cwd);
    return operation;
}

static Operation *operation_of_step(const Step *step, int home) {
    Operation *operation =
        operation_of(step->call->argv, step->call->cwd, step->call->variables, home);
    operation->tool = g_strdup(step->call->tool);
    operation->reworks = step->reworks;
    add_sorted_keys(operation->inputs, step->inputs);
    add_aliases(operation->moved, step->moved);
    FOR_EACH (const Artifact, output, step->outputs)
        g_ptr_array_add(operation->outputs,
                        record_copy(&product_schema,
                                    &(Product){output->place, output->kind, output->written_as}));
    return operation;
}

Procedure *procedure_of_recipe(const Recipe *recipe, Way way, int home) {
    Procedure *procedure = procedure_new();
    const BuildRow *build = recipe->build;
    FOR_EACH (const Step, step, recipe->steps)
        g_ptr_array_add(procedure->calls, operation_of_step(step, home));
    if (way == WAY_COMMAND && build)
        procedure->command = operation_of(build->command, build->cwd, build->variables, home);
    g_autoptr(GPtrArray) leaves = table_sorted_keys(recipe->prebuilt);
    FOR_EACH (char, path, leaves) {
        Leaf leaf = {path, g_hash_table_lookup(recipe->prebuilt, path), false};
        if (*leaf.content)
            g_ptr_array_add(procedure->prebuilt, record_copy(&leaf_schema, &leaf));
    }
    add_aliases(procedure->links, recipe->links);
    strings_add_all(procedure->wanted, recipe->wanted);
    strings_add_all(procedure->toolchains, recipe->toolchains);
    return procedure;
}

static char *put_variables(const Operation *operation, int home, GError **error) {
    g_autoptr(Variables) set = variables_new();
    strings_add_all(set->variables, operation->variables);
    char *text = record_to_text(&variables_schema, set);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return blobs_put(home, bytes, error);
}

static Step *step_of(const Operation *operation, int home, GError **error) {
    CallRow *call = call_row_new();
    strings_add_all(call->argv, operation->argv);
    call->cwd = g_strdup(operation->cwd);
    call->tool = g_strdup(operation->tool);
    call->variables = put_variables(operation, home, error);
    Step *step = step_new(call);
    step->reworks = operation->reworks;
    add_links(step->moved, operation->moved);
    FOR_EACH (const char, path, operation->inputs)
        set_add(step->inputs, path);
    FOR_EACH (const Product, product, operation->outputs) {
        Artifact *output = artifact_new();
        output->place = g_strdup(product->path);
        output->kind = product->kind;
        output->written_as = g_strdup(product->written_as);
        g_ptr_array_add(step->outputs, output);
    }
    return step;
}

Recipe *procedure_to_recipe(const Procedure *procedure, const Bundle *bundle, GError **error) {
    g_autoptr(Recipe) recipe = recipe_empty(bundle->manifest->folder);
    FOR_EACH (const Operation, call, procedure->calls)
        g_ptr_array_add(recipe->steps, step_of(call, bundle->folder, error));
    if (procedure->command) {
        recipe->build = build_row_new();
        strings_add_all(recipe->build->command, procedure->command->argv);
        recipe->build->cwd = g_strdup(procedure->command->cwd);
        recipe->build->variables = put_variables(procedure->command, bundle->folder, error);
    }
    FOR_EACH (const Leaf, leaf, procedure->prebuilt) {
        g_hash_table_replace(recipe->prebuilt, g_strdup(leaf->path), g_strdup(leaf->content));
        if (leaf->executable)
            set_add(recipe->runnable, leaf->path);
    }
    add_links(recipe->links, procedure->links);
    strings_add_all(recipe->folders, procedure->folders);
    strings_add_all(recipe->wanted, procedure->wanted);
    strings_add_all(recipe->toolchains, procedure->toolchains);
    return *error ? NULL : g_steal_pointer(&recipe);
}
