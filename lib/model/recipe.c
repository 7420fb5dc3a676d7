#include "model/recipe.h"

DEFINE_RECORD(StepOutput, step_output, FIELD(StepOutput, path, PATH),
              FIELD_OF(StepOutput, kind, CHOICE, code_kind_names),
              FIELD(StepOutput, written_as, TEXT));

DEFINE_RECORD(Step, step, FIELD(Step, argv, TEXTS), FIELD(Step, cwd, PATH),
              FIELD(Step, variables, TEXTS), FIELD(Step, tool, TEXT), FIELD(Step, inputs, TEXTS),
              FIELD_OF(Step, outputs, RECORDS, &step_output_schema),
              FIELD_OF(Step, moved, RECORDS, &link_schema), FIELD(Step, reworks, FLAG));

DEFINE_RECORD(Leaf, leaf, FIELD(Leaf, path, PATH), FIELD(Leaf, content, NAME),
              FIELD(Leaf, executable, FLAG));

DEFINE_RECORD(Recipe, recipe, FIELD_OF(Recipe, calls, RECORDS, &step_schema),
              FIELD_OF(Recipe, command, RECORD, &step_schema),
              FIELD_OF(Recipe, prebuilt, RECORDS, &leaf_schema),
              FIELD_OF(Recipe, links, RECORDS, &link_schema), FIELD(Recipe, folders, TEXTS),
              FIELD(Recipe, wanted, TEXTS), FIELD(Recipe, toolchains, TEXTS),
              FIELD(Recipe, sources, TEXTS), FIELD(Recipe, withheld, TEXTS),
              FIELD(Recipe, obstacle, TEXT));

Recipe *recipe_for_bundle(const Recipe *recipe, bool by_command) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    FOR_EACH (Leaf, leaf, recipe->prebuilt)
        if (*leaf->content)
            g_ptr_array_add(kept, leaf);
    Recipe view = *recipe;
    view.command = by_command ? recipe->command : NULL;
    view.prebuilt = kept;
    view.sources = view.withheld = none;
    view.obstacle = NULL;
    return record_copy(&recipe_schema, &view);
}

bool recipe_has_source(const Recipe *recipe, const char *path) {
    const GPtrArray *sources = recipe->sources;
    return sources->len > 0 &&
           bsearch(&path, sources->pdata, sources->len, sizeof(char *), strings_compare);
}

bool recipe_has_same_calls(const Recipe *a, const Recipe *b) {
    g_autoptr(GHashTable) keys = table_new(NULL);
    FOR_EACH (const Step, step, a->calls)
        g_hash_table_add(keys, step_key(step));
    FOR_EACH (const Step, step, b->calls)
        if (g_hash_table_add(keys, step_key(step)))
            return false;
    return a->calls->len == b->calls->len;
}

void recipe_take_leaves(Recipe *recipe, const Recipe *other, GHashTable *changed) {
    g_autoptr(GHashTable) contents = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Leaf, leaf, other->prebuilt)
        g_hash_table_insert(contents, leaf->path, leaf->content);
    FOR_EACH (Leaf, leaf, recipe->prebuilt) {
        const char *content = g_hash_table_lookup(contents, leaf->path);
        if (!content || strcmp(leaf->content, content) == 0)
            continue;
        string_replace(&leaf->content, g_strdup(content));
        if (changed)
            set_add(changed, leaf->path);
    }
}

void recipe_withhold(Recipe *recipe, GHashTable *leaves) {
    FOR_EACH_ENTRY (path, void, value, leaves)
        g_ptr_array_add(recipe->withheld, g_strdup(path));
    for (guint i = recipe->prebuilt->len; i-- > 0;)
        if (g_hash_table_contains(leaves, ((const Leaf *)recipe->prebuilt->pdata[i])->path))
            g_ptr_array_remove_index(recipe->prebuilt, i);
}

char *step_key(const Step *step) {
    g_autofree char *words = text_command(step->argv);
    return g_strconcat(step->cwd, "\n", words, NULL);
}
