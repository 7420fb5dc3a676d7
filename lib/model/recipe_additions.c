#include "model/recipe_additions.h"

#include "base/tools.h"

/* Returns the index of the word that names the file, or 0. */
static guint find_word(const Step *step, const char *path) {
    for (guint i = 1; i < step->argv->len; i++) {
        g_autofree char *named = g_canonicalize_filename(step->argv->pdata[i], step->cwd);
        if (strcmp(named, path) == 0 && strings_contain(step->inputs, path))
            return i;
    }
    return 0;
}

bool recipe_names_file(const Recipe *recipe, const char *path) {
    FOR_EACH (const Step, step, recipe->calls)
        if (find_word(step, path))
            return true;
    return false;
}

static bool only_compiles(const Step *step) {
    return strings_contain(step->argv, "-c");
}

static bool add_beside(Step *step, const char *path, const char *model) {
    guint index = find_word(step, model);
    if (index) {
        g_ptr_array_insert(step->argv, (gint)index + 1, g_strdup(path));
        strings_add_once(step->inputs, path);
    }
    return index != 0;
}

/* A call that compiles several sources names each object after its source. */
static const char *object_of(const Step *step, const char *source) {
    const char *name = path_name(source);
    const char *object = NULL;
    FOR_EACH (const StepOutput, output, step->outputs)
        if (path_has_extension(output->path, "o ") &&
            (!object || strncmp(path_name(output->path), name, strcspn(name, ".") + 1) == 0))
            object = output->path;
    return object;
}

static Step *compiling_step(const Step *model, const char *source, const char *object) {
    Step *step = record_copy(&step_schema, model);
    FOR_EACH (const char, input, model->inputs) {
        guint index = path_is_header(input) ? 0 : find_word(step, input);
        if (index && g_strcmp0(path_extension(input), path_extension(source)) == 0)
            g_ptr_array_remove_index(step->argv, index);
    }
    guint option = 0;
    if (g_ptr_array_find_with_equal_func(step->argv, "-o", g_str_equal, &option))
        g_ptr_array_remove_range(step->argv, option, MIN(2, step->argv->len - option));
    g_ptr_array_add(step->argv, g_strdup(source));
    g_ptr_array_add(step->argv, g_strdup("-o"));
    g_ptr_array_add(step->argv, g_strdup(object));
    strings_add_once(step->inputs, source);
    g_ptr_array_set_size(step->outputs, 0);
    g_ptr_array_add(step->outputs,
                    record_copy(&step_output_schema, &(StepOutput){.path = (char *)object}));
    return step;
}

bool recipe_add_source(Recipe *recipe, const char *path, const char *model) {
    bool is_used = false;
    for (guint i = 0; i < recipe->calls->len; i++) {
        Step *step = recipe->calls->pdata[i];
        if (!only_compiles(step)) {
            is_used |= add_beside(step, path, model);
            continue;
        }
        const char *known = find_word(step, model) ? object_of(step, model) : NULL;
        if (!known)
            continue;
        /* The model may be compiled several times, with other flags each time. */
        g_autofree char *object = g_strdup_printf("%s.%u.o", path, i);
        g_ptr_array_insert(recipe->calls, (gint)++i, compiling_step(step, path, object));
        for (guint later = i + 1; later < recipe->calls->len; later++)
            is_used |= add_beside(recipe->calls->pdata[later], object, known);
    }
    return is_used;
}

static bool links(const Step *step) {
    if (!step->tool || tool_role(step->tool) != TOOL_COMPILER || only_compiles(step))
        return false;
    FOR_EACH (const StepOutput, output, step->outputs)
        if (output->kind == CODE_BINARY && !path_has_extension(output->path, "o d a "))
            return true;
    return false;
}

bool recipe_add_library(Recipe *recipe, const char *option) {
    bool is_added = false;
    FOR_EACH (Step, step, recipe->calls) {
        if (!links(step) || strings_contain(step->argv, option))
            continue;
        /* libc comes first, so that no library replaces its malloc and the checks in that. */
        strings_add_once(step->argv, "-lc");
        strings_add_once(step->argv, option);
        is_added = true;
    }
    return is_added;
}
