#include "capture/temporary.h"

static const FlowFile *first_source(const FlowFile *file, GHashTable *seen) {
    if (!file->writer)
        return file->generated || path_is_header(file->path) ? NULL : file;
    FOR_EACH (FlowFile, input, file->inputs) {
        const FlowFile *source = g_hash_table_add(seen, input) ? first_source(input, seen) : NULL;
        if (source)
            return source;
    }
    return NULL;
}

/* The first source of the project that the file was made from, or NULL. */
static const FlowFile *main_source(const FlowFile *file) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return first_source(file, seen);
}

static bool configures(const Process *process) {
    const char *script = process_script(process);
    const char *name = path_name(script ? script : process->executable);
    return word_list_has("cmake meson ", name, strlen(name))
               ? !strings_contain(process->arguments, "--build") &&
                     !strings_contain(process->arguments, "test")
               : g_str_has_prefix(name, "configure") || g_str_has_prefix(name, "conftest") ||
                     strstr(name, "probe");
}

static bool is_probe(const FlowFile *file) {
    const Process *call = flow_file_call(file);
    for (const Process *above = file->runs->pdata[0]; above && call->role != TOOL_DRIVER;
         above = above->parent)
        if (configures(above))
            return true;
    return !main_source(file);
}

const Process *temporary_run(const FlowFile *file) {
    return file->removed && file->runs->len > 0 && !is_probe(file) ? file->runs->pdata[0] : NULL;
}

char *temporary_place(const Capture *capture, const FlowFile *file) {
    const Process *run = file->runs->pdata[0];
    bool by_driver = flow_file_call(file)->role == TOOL_DRIVER;
    if (!by_driver && path_below(file->path, capture->trace->command->directory) &&
        !strstr(path_below(file->path, capture->trace->command->directory), "tmp"))
        return g_strdup(file->path);
    /* A driver names a program after its package, and runs a test in that package's folder. */
    const char *named_after = by_driver ? file->path : main_source(file)->path;
    g_autofree char *folder =
        by_driver ? g_canonicalize_filename(run->directory, "/") : g_path_get_dirname(named_after);
    return g_build_filename(folder, TEMPORARY_FOLDER, path_name(named_after), NULL);
}

void temporary_find_probes(const Dataflow *flow, GHashTable *probes) {
    FOR_EACH (const FlowFile, file, flow->files)
        if (file->removed && file->runs->len > 0 && is_probe(file))
            FOR_EACH (Process, run, file->runs)
                g_hash_table_add(probes, run);
}
