/* Writes down a command's build: its calls, the sources that they read, and their outputs. */
#include "capture/recording.h"

#include "base/program.h"

#include "capture/dataflow.h"
#include "capture/temporary.h"
#include "project/vcs.h"

#include <elf.h>

enum {
    MAX_SCRIPTS = 5000,
    MAX_SCRIPT_SIZE = 4 << 20,
    MAX_GENERATED = 20000,
};

typedef struct {
    const Capture *capture;
    Build *build;
    GHashTable *indices;   /* by FlowFile: 1 + its index in the build's files */
    GHashTable *calls;     /* by Process: 1 + its index in the build's calls */
    GHashTable *variables; /* by their joined text: 1 + their index */
    GHashTable *links;     /* paths that were searched for symlinks */
} BuildRecorder;

/* Returns the index of the process's variables in the build. Equal sets are stored once. */
static int64_t record_variables(BuildRecorder *recorder, const Process *process) {
    g_autofree char **vector = strings_as_vector(process->variables);
    g_autofree char *key = g_strjoinv("\n", vector);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->variables, key));
    if (number == 0) {
        Variables *variables = variables_new();
        mask_variables(recorder->capture->mask, process->variables, variables->variables,
                       variables->withheld);
        g_ptr_array_add(recorder->build->variables, variables);
        number = recorder->build->variables->len;
        g_hash_table_insert(recorder->variables, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

/* The compiler that a cache stands in for. On a hit the cache starts none, so this searches PATH as
 * the cache does. */
static char *tool_behind_cache(const Process *cache) {
    g_autofree char **arguments = strings_as_vector(cache->arguments);
    g_autofree char **variables = strings_as_vector(cache->variables);
    bool by_own_name = arguments[0] && strcmp(path_name(arguments[0]), "ccache") == 0;
    const char *name = by_own_name ? arguments[1] : arguments[0] ? path_name(arguments[0]) : NULL;
    const char *search = environ_value(variables, "PATH");
    g_auto(GStrv) folders = g_strsplit(name && search ? search : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        char found[PATH_MAX];
        g_autofree char *tool = program_find(name, *folder, found, sizeof found) && found[0] == '/'
                                    ? path_resolve(found)
                                    : NULL;
        if (tool && tool_role(tool) != TOOL_CACHE)
            return g_steal_pointer(&tool);
    }
    return g_strdup(cache->executable);
}

/* Returns 1 + the index of the call in the build. */
static int64_t record_call(BuildRecorder *recorder, Process *process) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->calls, process));
    if (number > 0)
        return number;
    Call *call = call_new();
    strings_add_all(call->argv, process->arguments);
    mask_arguments(recorder->capture->mask, call->argv);
    g_hash_table_add(recorder->capture->building, process);
    call->cwd = g_canonicalize_filename(process->directory, "/");
    call->tool = process->role == TOOL_CACHE ? tool_behind_cache(process)
                                             : g_strdup(process_final(process)->executable);
    call->variables = record_variables(recorder, process);
    call->ok = process->status <= 0;
    g_ptr_array_add(recorder->build->calls, call);
    g_hash_table_insert(recorder->calls, process, GUINT_TO_POINTER(recorder->build->calls->len));
    return recorder->build->calls->len;
}

static BuildFile *describe(const char *path, const Stamp *stamp) {
    BuildFile *file = build_file_new();
    file->path = g_strdup(path);
    file->version = stamp->mode ? stamp_version(stamp) : NULL;
    file->mode = stamp->mode & ALLPERMS;
    return file;
}

/* Records the symlinks on a path. A revision needs those that lead to a source, and a recipe those
 * that lead to an output. */
static void record_links(BuildRecorder *recorder, const char *path, const FlowFile *reached) {
    g_autofree char *prefix = g_strdup(path);
    for (char *end = prefix + strlen(prefix); end && end > prefix; end = strrchr(prefix, '/')) {
        *end = '\0';
        g_autofree char *target =
            set_add(recorder->links, prefix) ? g_file_read_link(prefix, NULL) : NULL;
        if (!target)
            continue;
        g_autofree char *link = path_resolve_parent(prefix);
        g_autofree char *folder = g_path_get_dirname(link);
        g_autofree char *next =
            target[0] == '/' ? g_strdup(target) : g_build_filename(folder, target, NULL);
        BuildFile *file = describe(link, &(Stamp){0});
        file->target = g_steal_pointer(&target);
        file->generated = reached->writer != NULL;
        g_ptr_array_add(recorder->build->files, file);
        record_links(recorder, next, reached);
    }
}

static BuildFile *record_source(BuildRecorder *recorder, const FlowFile *source) {
    const Event *read = source->read;
    BuildFile *file = describe(source->path, &read->stamp);
    file->generated = source->generated;
    file->secret = capture_is_secret_file(recorder->capture, &read->stamp);
    SeenFile seen = {source->path, read->stamp, read->index, read->saved_file, false};
    if (!source->changed_in_use && read->stamp.size <= recorder->capture->settings->max_size)
        file->content = capture_keep(recorder->capture, &seen);
    else
        capture_log_path(recorder->capture, source->path,
                         source->changed_in_use
                             ? "is not stored: it changed while the compiler read it"
                             : "is not stored: it is over capture.max-size");
    if (strcmp(read->data, source->path) != 0)
        record_links(recorder, read->data, source);
    return file;
}

static bool is_executable_image(const char *path) {
    Elf64_Ehdr header;
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
    return fd >= 0 && read(fd, &header, sizeof header) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

static int64_t record_file(BuildRecorder *recorder, FlowFile *file);

/* The language of an output that is code for an interpreter, or NULL. */
static const Language *interpreted_language(const FlowFile *output) {
    const Language *compiler = language_of_interpreter(flow_file_call(output)->interpreter);
    return compiler && compiler->emitted_extensions
               ? compiler
               : LANGUAGE_WITH_EXTENSION(bytecode_extensions, output->path);
}

/* Cuts an output's inputs down to its own source, where the compiler reads all sources before it
 * writes. Otherwise a later call that compiles only another source would make this output stale.
 * The other texts that it read, such as its settings, still go into the revision. Its
 * libraries stay, since a rebuild needs them; one class stands for all in its folder. */
static void keep_own_source(BuildRecorder *recorder, FlowFile *output) {
    const Language *language = interpreted_language(output);
    if (!language || !language->find_source ||
        (output->writer->role != TOOL_COMPILER && !language->emitted_extensions))
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    FOR_EACH (FlowFile, input, output->inputs)
        g_ptr_array_add(paths, input->path);
    int index = language->find_source(output->path, paths);
    if (index < 0)
        return;
    FOR_EACH (FlowFile, input, output->inputs)
        if (!input->writer && !path_is_binary(input->path))
            record_file(recorder, input);
    g_autoptr(GHashTable) folders = table_new(NULL);
    GPtrArray *kept = g_ptr_array_new();
    g_ptr_array_add(kept, output->inputs->pdata[index]);
    FOR_EACH (FlowFile, input, output->inputs)
        if (language->is_library && language->is_library(output->writer, input->path) &&
            (!path_has_extension(input->path, language->varying_extensions) ||
             g_hash_table_add(folders, g_path_get_dirname(input->path))))
            g_ptr_array_add(kept, input);
    g_ptr_array_unref(output->inputs);
    output->inputs = kept;
}

static BuildFile *record_output(BuildRecorder *recorder, FlowFile *output) {
    Stamp stamp = output->removed ? (Stamp){0} : stamp_of_path(AT_FDCWD, output->path, 0);
    const Process *run = temporary_run(output);
    BuildFile *file = describe(output->path, run ? &run->stamp : &stamp);
    file->call = record_call(recorder, flow_file_call(output));
    keep_own_source(recorder, output);
    FOR_EACH (FlowFile, input, output->inputs) {
        int64_t index = record_file(recorder, input);
        bool is_predecessor = strcmp(input->path, output->path) == 0 && !file->updated;
        if (index >= 0)
            g_array_insert_val(file->inputs, is_predecessor ? 0 : file->inputs->len, index);
        file->updated |= index >= 0 && is_predecessor;
    }
    const Language *language = interpreted_language(output);
    bool is_script = language && language->emitted_extensions &&
                     path_has_extension(file->path, language->emitted_extensions);
    file->kind = is_script || language_is_bytecode(file->path) ? CODE_BYTECODE : CODE_BINARY;
    file->runnable = S_ISREG(stamp.mode) && !path_has_extension(file->path, "o d ") &&
                     (file->kind == CODE_BYTECODE || is_executable_image(file->path));
    SeenFile seen = {.path = file->path, .stamp = stamp, .since = G_MAXUINT};
    if (run) {
        seen = (SeenFile){.path = run->executable, .stamp = run->stamp, .since = run->first_event};
        file->runnable = true;
        string_replace(&file->path, temporary_place(recorder->capture, output));
    }
    if (strcmp(output->written_as, file->path) != 0)
        file->written_as = g_strdup(output->written_as);
    if (file->runnable)
        file->content = capture_pin(recorder->capture, &seen);
    return file;
}

/* Records the file after its inputs, and returns its index. Returns -1 for a file that is among its
 * own inputs. */
static int64_t record_file(BuildRecorder *recorder, FlowFile *file) {
    gpointer number = NULL;
    if (g_hash_table_lookup_extended(recorder->indices, file, NULL, &number))
        return (int64_t)GPOINTER_TO_UINT(number) - 1;
    g_hash_table_insert(recorder->indices, file, NULL);
    BuildFile *recorded =
        file->writer ? record_output(recorder, file) : record_source(recorder, file);
    recorded->compiled = !file->writer;
    FOR_EACH (const char, alias, file->aliases)
        record_links(recorder, alias, file);
    g_ptr_array_add(recorder->build->files, recorded);
    g_hash_table_insert(recorder->indices, file, GUINT_TO_POINTER(recorder->build->files->len));
    return recorder->build->files->len - 1;
}

/* Whether the path is that of a program with which CMake, Meson or Autoconf tries the compiler out.
 * The path must tell, because the build system may keep such a file, or may not be wrapped itself.
 */
static bool is_probe(const char *path) {
    g_autofree char *beside = g_str_has_prefix(path_name(path), "conftest.")
                                  ? g_canonicalize_filename("../confdefs.h", path)
                                  : NULL;
    return (strstr(path, "/CMakeFiles/") && strstr(path, "/CompilerId")) ||
           strstr(path, "/CMakeTmp/") || strstr(path, "/CMakeScratch/") ||
           strstr(path, "/meson-private/") || (beside && access(beside, F_OK) == 0);
}

static bool is_probing(const Process *call) {
    g_autofree char *folder = g_strconcat(call->directory, "/", NULL);
    FOR_EACH (const char, word, call->arguments) {
        g_autofree char *path = g_canonicalize_filename(word, folder);
        if (word_index > 0 && is_probe(path))
            return true;
    }
    return is_probe(folder);
}

static bool comes_from_project(const FlowFile *file, GHashTable *seen) {
    if (!file->writer)
        return !is_probe(file->path);
    FOR_EACH (FlowFile, input, file->inputs)
        if (g_hash_table_add(seen, input) && comes_from_project(input, seen))
            return true;
    return false;
}

static bool is_final_output(const FlowFile *file) {
    if (!file->writer || file->removed)
        return temporary_run(file) != NULL;
    /* A driver also writes files that are no outputs, such as lists of checksums. Its status says
     * nothing, because it also fails when a test does. */
    const Process *call = flow_file_call(file);
    if (call->role == TOOL_DRIVER ? !is_executable_image(file->path) : call->status > 0)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return !is_probing(call) && comes_from_project(file, seen) &&
           S_ISREG(stamp_of_path(AT_FDCWD, file->path, 0).mode);
}

/* A compile error is a build too, unless the command was only trying the compiler out. So is a test
 * run of a driver, which builds nothing for the tests whose passes it has cached. */
static bool builds_without_output(const Process *call) {
    return (call->status > 0 && !is_probing(call)) ||
           (call->role == TOOL_DRIVER && framework_is_test_run(call));
}

static void record_calls_without_output(BuildRecorder *recorder, const Dataflow *flow) {
    FOR_EACH (Process, process, recorder->capture->trace->processes) {
        const GPtrArray *reads = g_hash_table_lookup(flow->reads, process);
        if (!reads || !builds_without_output(process->call))
            continue;
        FOR_EACH (FlowFile, file, reads)
            if (!file->writer && !file->generated) {
                record_call(recorder, process->call);
                record_file(recorder, file);
            }
    }
}

static bool is_build_script(const FlowFile *file) {
    const char *name = path_name(file->path);
    return !file->generated && file->read->stamp.size <= MAX_SCRIPT_SIZE && !path_is_binary(name) &&
           !path_has_extension(name, "d Po Plo Tpo log tmp ") &&
           !g_str_has_prefix(name, ".ninja_") && !strstr(file->path, "/CMakeFiles/") &&
           !strstr(file->path, "/.git/") && !is_executable_image(file->path);
}

/* Records the makefiles and the like that the build read. A file that was also compiled is left
 * out, because the version that the compiler read counts. */
static void record_scripts(BuildRecorder *recorder, const Dataflow *flow) {
    g_autoptr(GHashTable) compiled = table_new(NULL);
    FOR_EACH (const BuildFile, file, recorder->build->files)
        if (file->compiled)
            set_add(compiled, file->path);
    guint count = 0;
    FOR_EACH (FlowFile, file, flow->scripts)
        if (!g_hash_table_contains(recorder->indices, file) &&
            !g_hash_table_contains(compiled, file->path) && is_build_script(file) &&
            count++ < MAX_SCRIPTS)
            g_ptr_array_add(recorder->build->files, record_source(recorder, file));
}

/* Records the other files that the command wrote, so that later builds do not take them for
 * sources. */
static void record_generated(BuildRecorder *recorder, const Dataflow *flow) {
    guint count = 0;
    FOR_EACH (FlowFile, file, flow->files) {
        bool is_made = file->writer ? flow_file_call(file)->role != TOOL_DRIVER : file->generated;
        bool left_behind = is_made && !file->read && !file->removed &&
                           !g_hash_table_contains(recorder->indices, file);
        Stamp stamp = left_behind ? stamp_of_path(AT_FDCWD, file->path, 0) : (Stamp){0};
        if (!S_ISREG(stamp.mode) || count++ >= MAX_GENERATED)
            continue;
        BuildFile *recorded = describe(file->path, &stamp);
        recorded->generated = true;
        g_ptr_array_add(recorder->build->files, recorded);
    }
}

/* Notes the branch and commit of the developer's repository, which is looked for from the first
 * source. */
static void note_head(Build *build, const char *directory) {
    g_autofree char *folder = NULL;
    FOR_EACH (const BuildFile, file, build->files)
        if (!folder && file->compiled && !file->generated && !path_is_binary(file->path))
            folder = g_path_get_dirname(file->path);
    vcs_read_head(!folder || path_below(folder, directory) ? directory : folder, &build->branch,
                  &build->head);
    if (folder && !build->head && !build->branch)
        vcs_read_head(folder, &build->branch, &build->head);
}

Build *capture_build(const Capture *capture) {
    if (!(capture->trace->header->flags & LOG_SAW_TOOL))
        return NULL;
    g_autoptr(Dataflow) flow = dataflow_new(capture);
    g_autoptr(Build) build = build_new();
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) variables = table_new(NULL);
    g_autoptr(GHashTable) links = table_new(NULL);
    BuildRecorder recorder = {capture, build, indices, calls, variables, links};
    FOR_EACH (FlowFile, file, flow->files)
        if (is_final_output(file))
            record_file(&recorder, file);
    temporary_find_probes(flow, capture->probes);
    record_calls_without_output(&recorder, flow);
    if (build->calls->len > 0) {
        record_scripts(&recorder, flow);
        build->own_variables = record_variables(&recorder, capture->trace->command);
        mask_add_fingerprints(capture->mask, build->fingerprints);
        strings_add_all(build->toolchains, capture->toolchains);
        note_head(build, capture->trace->command->directory);
    } else {
        g_debug("build tools ran, but this is no build: they left no output that was made from a "
                "source of the project");
    }
    record_generated(&recorder, flow);
    return build->files->len > 0 ? g_steal_pointer(&build) : NULL;
}
