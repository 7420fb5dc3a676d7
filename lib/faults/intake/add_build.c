/* Stores a recorded build. It commits the build's revision, and adds the build's calls, outputs and
 * the edges between them to the project's recipe. */
#include "faults/intake/project_writer.h"

#include "lang/build_flags.h"
#include "lang/language.h"
#include "monitor/eventlog/run_folder.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"

typedef struct {
    ProjectWriter *writer;
    const Build *build;
    GPtrArray *edges;    /* for each file of the build: the Edge that leads to it */
    GHashTable *needed;  /* sources that the build did not read, but its revision must have */
    GHashTable *tracked; /* by git; only filled in if the build compiled a generated file */
    GHashTable *ignored; /* by git, among the files that were read and not compiled */
} BuildIntake;

static bool is_source(const BuildIntake *state, const BuildFile *file, const char *relative) {
    const ProjectWriter *writer = state->writer;
    if (!relative || file->secret || settings_excludes(writer->settings, file->path) ||
        (file->compiled && path_is_binary(file->path)))
        return false;
    if (stat_cache_has(writer->stat_cache, relative) ||
        g_hash_table_contains(state->tracked, relative))
        return true;
    return !file->generated &&
           !store_is_generated(writer->store, file->path, file->version, writer->error) &&
           !workspace_in_build_tree(writer->project->root, file->path) &&
           (file->compiled || !(writer->settings->blocking_problem ||
                                g_hash_table_contains(state->ignored, relative)));
}

/* An object that was compiled without afid, from sources and with flags that are not known. */
static bool is_unseen_object(const Edge *edge) {
    return edge->kind == EDGE_PREBUILT && path_has_extension(edge->path, "o ");
}

static bool is_unseen_library(const ProjectWriter *writer, const Edge *edge) {
    return edge->kind == EDGE_PREBUILT && edge->content &&
           path_below(edge->path, writer->project->root) &&
           (path_has_extension(edge->path, "a ") || path_is_shared_library(edge->path));
}

/* The monitor's copy of a file that holds a secret must not stay in AFID_HOME. */
static void drop_cached_source(const ProjectWriter *writer, const BuildFile *file) {
    Stamp stamp = stamp_of_path(AT_FDCWD, file->path, 0);
    source_copy_remove(writer->intake->life->storage.home_path, &stamp);
}

/* For a file that the build read and did not make: an earlier output, a source or a prebuilt file.
 */
static Edge *edge_to_input(BuildIntake *state, const BuildFile *file) {
    ProjectWriter *writer = state->writer;
    const char *relative = path_below(file->path, writer->project->root);
    g_autoptr(Artifact) made =
        file->version
            ? store_find_artifact(writer->store, file->path, file->version, NULL, writer->error)
            : NULL;
    Edge *edge = edge_new();
    edge->kind = EDGE_PREBUILT;
    edge->path = g_strdup(file->path);
    if (made && made->project == writer->project->id && made->kind != CODE_SCRIPT) {
        edge->kind = EDGE_ARTIFACT;
        edge->input = made->id;
        stored_sources_add(writer->store, made->id, state->needed, writer->error);
        return edge;
    }
    g_autoptr(GBytes) bytes = file->target ? g_bytes_new(file->target, strlen(file->target))
                                           : spool_content(writer->reader, file->content);
    if ((bytes || file->compiled) && is_source(state, file, relative)) {
        const TreeFile *stored = writer_add_file(writer, writer->exact, relative, bytes,
                                                 file->target ? S_IFLNK : file->mode);
        projects_note_file(writer->project, file->path, file->version);
        edge->kind = EDGE_SOURCE;
        edge->content = stored ? g_strdup(stored->blob) : NULL;
        string_replace(&edge->path, g_strdup(relative));
    } else if (bytes && file->compiled && !settings_excludes(writer->settings, file->path)) {
        if (mask_bytes(writer->mask, MASK_INPUT, &bytes))
            drop_cached_source(writer, file);
        edge->content = blobs_put(writer->home, bytes, writer->error);
    }
    return edge;
}

/* A tool within the project is not asked for its version, because afid runs the project's code only
 * in a sandbox. */
static void note_tool_version(ProjectWriter *writer, CallRow *row) {
    Stamp stamp = stamp_of_path(AT_FDCWD, row->tool, 0);
    row->tool_stamp = stamp_version(&stamp);
    g_autoptr(CallRow) known = store_call_with_tool(writer->store, row->tool_stamp, writer->error);
    g_autofree char *output = NULL;
    char *question = tool_role(row->tool) == TOOL_DRIVER ? "version" : "--version";
    if (known)
        row->tool_version = g_strdup(known->tool_version);
    else if ((path_is_system(row->tool) ||
              (strstr(row->tool, "/bin/") && !path_below(row->tool, writer->project->root))) &&
             g_spawn_sync("/", (char *[]){"timeout", "10", row->tool, question, NULL}, NULL,
                          G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output,
                          NULL, NULL, NULL))
        row->tool_version = g_strndup(output, strcspn(output, "\n"));
}

/* Returns the hash of a blob for each set of variables. Many calls share one set. */
static GPtrArray *save_variables(ProjectWriter *writer, const Build *build) {
    GPtrArray *variables = strings_new();
    FOR_EACH (const Variables, set, build->variables) {
        if (set_index == build->own_variables)
            mask_add_fingerprints(writer->mask, set->fingerprints);
        g_autofree char *text = record_to_text(&variables_schema, set);
        g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
        g_ptr_array_add(variables, blobs_put(writer->home, bytes, writer->error));
    }
    return variables;
}

static GPtrArray *save_calls(ProjectWriter *writer, const Build *build, int64_t build_id,
                             const GPtrArray *variables) {
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)call_row_free);
    FOR_EACH (const Call, call, build->calls) {
        CallRow *row = call_row_new();
        row->build = build_id;
        strings_add_all(row->argv, call->argv);
        row->cwd = g_strdup(call->cwd);
        row->variables = g_strdup(variables->pdata[call->variables]);
        row->tool = g_strdup(call->tool);
        row->ok = call->ok;
        build_flags_add(row->flags, call->tool, call->argv);
        note_tool_version(writer, row);
        store_save_call(writer->store, row, writer->error);
        g_ptr_array_add(rows, row);
    }
    return rows;
}

/* Whether the output only refers to the input, as a class does to those that it was compiled
 * against. */
static bool is_loaded_separately(const BuildFile *output, const char *input) {
    return path_is_shared_library(input) ||
           (language_is_bytecode(input) &&
            LANGUAGE_WITH_EXTENSION(varying_extensions, output->path));
}

/* The edges of an output. An archive that was updated keeps the members that were not replaced. */
static GPtrArray *edges_of(const BuildIntake *state, const BuildFile *file) {
    GPtrArray *edges = g_ptr_array_new_with_free_func((GDestroyNotify)edge_free);
    g_autoptr(GHashTable) names = table_new(NULL);
    for (guint i = file->inputs->len; i-- > 0;) {
        const Edge *edge = state->edges->pdata[g_array_index(file->inputs, int64_t, i)];
        bool is_predecessor = file->updated && i == 0;
        g_autoptr(GPtrArray) inherited =
            is_predecessor ? store_edges(state->writer->store, edge->input, state->writer->error)
                           : g_ptr_array_new();
        FOR_EACH (const Edge, member, inherited)
            if (!g_hash_table_contains(names, path_name(member->path)))
                g_ptr_array_add(edges, record_copy(&edge_schema, member));
        if (is_predecessor && (edge->input || i + 1 < file->inputs->len))
            continue;
        Edge *own = record_copy(&edge_schema, edge);
        if (own->input && is_loaded_separately(file, own->path) && file->inputs->len > 1)
            own->kind = EDGE_LIBRARY;
        set_add(names, path_name(own->path));
        g_ptr_array_add(edges, own);
    }
    return edges;
}

static int64_t save_output(const BuildIntake *state, const BuildFile *file, const CallRow *call) {
    ProjectWriter *writer = state->writer;
    g_autoptr(Artifact) artifact = artifact_new();
    g_autoptr(GBytes) bytes = spool_content(writer->reader, file->content);
    mask_bytes(writer->mask, MASK_INPUT, &bytes);
    artifact->project = writer->project->id;
    artifact->build = call->build;
    artifact->call = call->id;
    artifact->place = g_strdup(file->path);
    artifact->version = g_strdup(file->version);
    artifact->content = bytes ? blobs_put(writer->home, bytes, writer->error) : NULL;
    artifact->mode = file->mode;
    artifact->runnable = file->runnable;
    artifact->kind = file->kind;
    artifact->written_as = g_strdup(file->written_as);
    if (file->updated)
        artifact->previous =
            ((const Edge *)state->edges->pdata[g_array_index(file->inputs, int64_t, 0)])->input;
    strings_add_all(artifact->flags, call->flags);
    g_autoptr(GPtrArray) edges = edges_of(state, file);
    FOR_EACH (const Edge, edge, edges) {
        if (is_unseen_object(edge))
            strings_add_once(artifact->flags, ARTIFACT_UNSEEN);
        g_autoptr(Artifact) part = edge->kind == EDGE_ARTIFACT
                                       ? store_artifact(writer->store, edge->input, writer->error)
                                       : NULL;
        for (guint i = 0; part && i < part->flags->len; i++)
            strings_add_once(artifact->flags, part->flags->pdata[i]);
    }
    store_save_artifact(writer->store, artifact, writer->error);
    FOR_EACH (Edge, edge, edges) {
        edge->artifact = artifact->id;
        store_save_edge(writer->store, edge, writer->error);
    }
    return artifact->id;
}

static void ask_git_about_files(BuildIntake *state) {
    ProjectWriter *writer = state->writer;
    const char *root = writer->project->root;
    g_autoptr(GPtrArray) scripts = g_ptr_array_new();
    bool has_generated = false;
    FOR_EACH (const BuildFile, file, state->build->files) {
        if (file->content && !file->compiled && !file->call && path_below(file->path, root))
            g_ptr_array_add(scripts, (char *)path_below(file->path, root));
        has_generated |= file->compiled && file->generated;
    }
    state->ignored = vcs_ignored_files(root, scripts);
    state->tracked =
        has_generated && !workspace_is_wide(root) ? vcs_tracked_files(root) : table_new(NULL);
}

static void note_links(const BuildIntake *state, BuildRow *row) {
    FOR_EACH (const BuildFile, file, state->build->files)
        if (file->target && ((const Edge *)state->edges->pdata[file_index])->kind != EDGE_SOURCE)
            g_ptr_array_add(row->links,
                            record_copy(&link_schema, &(Link){file->path, file->target}));
}

/* If only the compiler was wrapped, no monitor saw make read its Makefile. One that was generated
 * is left out. */
static void add_makefile(const BuildIntake *state, const char *folder) {
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    const char *root = state->writer->project->root;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autofree char *pattern = g_strconcat(path, ".in", NULL);
        g_autofree char *cache = g_build_filename(folder, "CMakeCache.txt", NULL);
        if (path_below(path, root) && access(path, F_OK) == 0 && access(pattern, F_OK) < 0 &&
            access(cache, F_OK) < 0 && !workspace_in_build_tree(root, path))
            set_add(state->needed, path_below(path, root));
    }
}

static void add_cached_programs(const BuildIntake *state, int64_t build) {
    bool has_driver = false;
    FOR_EACH (const Call, call, state->build->calls)
        has_driver |= tool_role(call->tool) == TOOL_DRIVER && strings_contain(call->argv, "test");
    if (!has_driver)
        return;
    g_autoptr(GHashTable) sources = table_new(NULL);
    FOR_EACH (const BuildFile, file, state->build->files) {
        const Edge *edge = state->edges->pdata[file_index];
        if (file->compiled && edge->kind == EDGE_SOURCE)
            g_hash_table_replace(sources, g_strdup(edge->path), edge->content);
    }
    writer_add_cached_programs(state->writer, build, sources);
}

static void save_build(BuildIntake *state) {
    ProjectWriter *writer = state->writer;
    const Entry *entry = writer->reader->entry;
    FOR_EACH (const BuildFile, file, state->build->files)
        g_ptr_array_add(state->edges, file->call ? edge_new() : edge_to_input(state, file));
    bool has_unseen_object = false;
    FOR_EACH (const Edge, edge, state->edges)
        has_unseen_object |= is_unseen_object(edge) || is_unseen_library(writer, edge);
    if (has_unseen_object)
        workspace_find_sources(writer->project->root, state->needed);
    if (entry->system)
        add_makefile(state, entry->system->cwd);
    g_autoptr(BuildRow) row = build_row_new();
    strings_add_all(row->command, entry->argv);
    row->time = entry->started;
    row->cwd = g_strdup(entry->cwd);
    row->ok = entry->ok;
    row->wrapped = true;
    row->branch = g_strdup(state->build->branch);
    row->head = g_strdup(state->build->head);
    g_autoptr(GPtrArray) variables = save_variables(writer, state->build);
    row->variables = g_strdup(variables->pdata[state->build->own_variables]);
    strings_add_all(row->toolchains, state->build->toolchains);
    note_links(state, row);
    if (!snapshot_commit(writer, row, state->needed))
        return;
    g_autoptr(GPtrArray) calls = save_calls(writer, state->build, row->id, variables);
    FOR_EACH (const BuildFile, file, state->build->files)
        if (file->call)
            *(Edge *)state->edges->pdata[file_index] =
                (Edge){.kind = EDGE_ARTIFACT,
                       .path = g_strdup(file->path),
                       .input = save_output(state, file, calls->pdata[file->call - 1])};
    add_cached_programs(state, row->id);
}

void intake_add_build(Intake *intake, const SpoolReader *reader, GError **error) {
    const Build *build = reader->entry->build;
    g_auto(ProjectWriter) writer = project_writer(intake, reader, error);
    FOR_EACH (const BuildFile, file, build->files)
        if (file->generated && file->version)
            store_note_generated(writer.store, file->path, file->version, error);
    if (build->calls->len == 0)
        return;
    g_autofree char *root = build_root_find(writer.store, reader->entry, error);
    if (!writer_open(&writer, root) || !writer_stat_cache(&writer))
        return;
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func((GDestroyNotify)edge_free);
    g_autoptr(GHashTable) needed = table_new(NULL);
    BuildIntake state = {.writer = &writer, .build = build, .edges = edges, .needed = needed};
    mask_learn_fingerprints(writer.mask, build->fingerprints);
    ask_git_about_files(&state);
    save_build(&state);
    g_hash_table_unref(state.tracked);
    g_hash_table_unref(state.ignored);
}
