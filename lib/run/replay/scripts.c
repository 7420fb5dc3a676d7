/* Provides the project's scripts. A script is code even if no build has recorded it yet. It must
 * never be stored as an input of the case, or later edits to it would be ignored. */
#include "run/replay/scratch_parts.h"

#include "lang/lang.h"

bool scripts_include(const Scratch *scratch, const char *path) {
    return framework_case_loads(scratch->request->test_case, path) &&
           path_below(path, scratch->request->root);
}

/* Lets the program run the live script, to learn which others it loads. The caller then records
 * them all as a build. */
static void provide_live_script(Scratch *scratch, const char *path, Need need, bool is_first,
                                GError **error) {
    Stamp stamp = {0};
    g_auto(Fd) live = is_first ? live_open(scratch, path, &stamp) : -1;
    if (live >= 0 && stamp.size <= scratch->request->settings->max_size) {
        set_add(scratch->live_scripts, path);
        scratch_put_file(scratch, &(Input){.path = (char *)path, .mode = stamp.mode | S_IRUSR},
                         live, error);
    }
    bool runs = need == NEED_CONTENT && g_hash_table_contains(scratch->live_scripts, path);
    if (runs)
        string_replace(&scratch->outcome->unrecorded, g_strdup(path));
    if (runs || (is_first && live < 0))
        strings_add_once(scratch->outcome->scripts, path);
}

bool scripts_provide(Scratch *scratch, const char *path, Need need, bool is_first, GError **error) {
    const ReplayRequest *request = scratch->request;
    const Input *input = g_hash_table_lookup(scratch->inputs, path);
    const Code *code = g_hash_table_lookup(request->code, path);
    if (code ? code->kind != CODE_SCRIPT : !scripts_include(scratch, path))
        return false;
    if (!code && source_maps_only_quote(request->test_case, path))
        return true;
    bool was_absent = input ? input->type == INPUT_ABSENT : !scratch_may_add_below(scratch, path);
    bool may_be_new = request->is_later && (code || request->keeps_additions);
    if ((was_absent && !may_be_new && !scratch_is_code_of_case(scratch, path)) ||
        (code && code_is_deleted(code))) {
        strings_add_once(scratch->outcome->scripts, path);
        return true;
    }
    if (code || (input && input->type > INPUT_FILE) || S_ISDIR(live_stamp(scratch, path, 0).mode))
        return false;
    provide_live_script(scratch, path, need, is_first, error);
    return true;
}

/* The module may be beside the main script, or in the working directory. */
static void note_module_files(Scratch *scratch, GStrv files) {
    const Case *test_case = scratch->request->test_case;
    g_autofree char *beside = g_path_get_dirname(((const Code *)test_case->code->pdata[0])->path);
    const char *folders[] = {beside, test_case->cwd};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        for (char **file = files; *file; file++) {
            g_autofree char *path = g_canonicalize_filename(*file, folders[i]);
            if (scripts_include(scratch, path))
                strings_add_once(scratch->outcome->scripts, path);
        }
}

void scratch_note_missing_module(Scratch *scratch, const Failure *failure) {
    FOR_EACH_LANGUAGE (language) {
        g_auto(GStrv) files = failure && language->missing_module_files
                                  ? language->missing_module_files(failure)
                                  : NULL;
        if (files)
            note_module_files(scratch, files);
    }
}
