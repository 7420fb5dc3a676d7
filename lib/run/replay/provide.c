/* Decides what the program finds at a path that it names: an input of its case, the code under
 * test, a script, a live file, or nothing. */
#include "run/replay/scratch_parts.h"

#include "lang/lang.h"

static bool provide_one(Scratch *scratch, const char *path, Need need, GError **error) {
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    bool is_data = input && input->type == INPUT_FILE && input->use == USE_READ;
    Code *code = is_data ? NULL : g_hash_table_lookup(scratch->request->code, path);
    bool is_first = set_add(scratch->requested, path);
    if (need == NEED_NOTHING) {
        scratch->outcome->remade_code |= scratch_is_code_of_case(scratch, path);
        g_hash_table_remove(scratch->size_only, path);
        g_hash_table_remove(scratch->live_scripts, path);
        return true;
    }
    if (!is_data && scripts_provide(scratch, path, need, is_first, error))
        return !*error;
    if (code) {
        if (need == NEED_CONTENT)
            scratch_note_use(scratch, code);
        return !is_first || (code->content && scratch_is_code_of_case(scratch, path)) ||
               scratch_put_code(scratch, path, code, error);
    }
    if (is_first && !input && scratch_may_add_below(scratch, path) &&
        !privacy_withholds(scratch, path) && !live_add_entry(scratch, path, error))
        return false;
    input = g_hash_table_lookup(scratch->inputs, path);
    if (need != NEED_CONTENT || !input || input->type != INPUT_FILE)
        return true;
    if (input->content && input->use == USE_NEARBY) {
        /* Capture kept this file only because it lay near an input. Now it is an input itself. */
        Input *wanted = record_copy(&input_schema, input);
        wanted->use = USE_READ;
        g_ptr_array_add(scratch->outcome->added, wanted);
        g_hash_table_replace(scratch->inputs, wanted->path, wanted);
    }
    string_replace(&scratch->outcome->last_opened, g_strdup(path));
    scratch->outcome->opened_last_input |=
        g_strcmp0(path, scratch->request->test_case->last_input) == 0;
    return !g_hash_table_contains(scratch->size_only, path) || !(input->mode & S_IRUSR) ||
           privacy_withholds(scratch, path) || live_add_content(scratch, path, error);
}

void scratch_provide(Scratch *scratch, const char *path, Need need) {
    g_autoptr(GError) error = NULL;
    if (scratch->request->stage)
        return;
    if (language_is_runtime_file(path))
        module_caches_provide(scratch, path, need);
    else if (!scratch_is_off_limits(scratch, path))
        provide_one(scratch, path, need, &error);
    if (!error || error_pass_storage(&scratch->error, error) || scratch->outcome->unavailable)
        return;
    g_debug("the replay lacks a file: %s", error->message);
    scratch->outcome->unavailable = g_strdup(error->message);
}
