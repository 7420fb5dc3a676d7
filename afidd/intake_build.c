/* A recorded build: commits its revision, and merges it into the recipe. */
#include "intake.h"

#include "base/paths.h"
#include "base/str.h"
#include "monitor/eventlog/run_folder.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"
#include "util/files.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    Intake *intake;
    const Build *build;
    GPtrArray *edges;    /* per file: the Edge that leads to it */
    GHashTable *needed;  /* sources that went in through older objects */
    GHashTable *tracked; /* only where that could overrule a file's being generated */
    GHashTable *ignored;
} Merger;

static bool is_source(const Merger *merger, const BuildFile *file, const char *relative) {
    const Intake *intake = merger->intake;
    if (!relative || file->secret || settings_excludes(intake->settings, file->path) ||
        (file->compiled && path_is_binary(file->path)))
        return false;
    if (ledger_has(intake->ledger, relative) || g_hash_table_contains(merger->tracked, relative))
        return true;
    return !file->generated &&
           !store_is_generated(intake->store, file->path, file->version,
                               store_pending(intake->store)) &&
           !workspace_in_build_tree(intake->project->root, file->path) &&
           (file->compiled || !(intake->settings->blocking_problem ||
                                g_hash_table_contains(merger->ignored, relative)));
}

/* An object that was compiled without afid, from sources and with flags that are not known. */
static bool is_unseen_object(const Edge *edge) {
    return edge->kind == EDGE_PREBUILT && path_has_extension(edge->path, "o ");
}

static bool is_unseen_library(const Intake *intake, const Edge *edge) {
    return edge->kind == EDGE_PREBUILT && edge->content &&
           path_below(edge->path, intake->project->root) &&
           (path_has_extension(edge->path, "a ") || path_is_shared_library(edge->path));
}

static void drop_cached_source(const Intake *intake, const BuildFile *file) {
    Stamp stamp = stamp_of_path(AT_FDCWD, file->path, 0);
    source_copy_remove(intake->daemon->storage.home_path, &stamp);
}

static Edge *take_leaf(Merger *merger, const BuildFile *file) {
    Intake *intake = merger->intake;
    const char *relative = path_below(file->path, intake->project->root);
    g_autoptr(Artifact) made = file->version
                                   ? store_find_artifact(intake->store, file->path, file->version,
                                                         NULL, store_pending(intake->store))
                                   : NULL;
    Edge *edge = edge_new();
    edge->kind = EDGE_PREBUILT;
    edge->path = g_strdup(file->path);
    if (made && made->project == intake->project->id && made->kind != CODE_SCRIPT) {
        edge->kind = EDGE_ARTIFACT;
        edge->input = made->id;
        g_autoptr(GPtrArray) leaves =
            store_leaves(intake->store, made->id, store_pending(intake->store));
        FOR_EACH (const Edge, leaf, leaves)
            if (leaf->kind == EDGE_SOURCE)
                set_add(merger->needed, leaf->path);
        return edge;
    }
    g_autoptr(GBytes) bytes = file->target ? g_bytes_new(file->target, strlen(file->target))
                                           : spool_content(intake->reader, file->content);
    if ((bytes || file->compiled) && is_source(merger, file, relative)) {
        const TreeFile *stored = intake_add_file(intake, intake->exact, relative, bytes,
                                                 file->target ? S_IFLNK : file->mode);
        projects_note_sighting(intake->project, file->path, file->version);
        edge->kind = EDGE_SOURCE;
        edge->content = stored ? g_strdup(stored->blob) : NULL;
        string_replace(&edge->path, g_strdup(relative));
    } else if (bytes && file->compiled && !settings_excludes(intake->settings, file->path)) {
        if (mask_bytes(intake->mask, MASK_INPUT, &bytes))
            drop_cached_source(intake, file);
        edge->content = blobs_put(intake->daemon->storage.home, bytes, intake->error);
    }
    return edge;
}

/* Those that can change what the code does. A quoted value, like a version, is taken not to. */
static void add_flags(GPtrArray *flags, const GPtrArray *arguments) {
    static const char *const prefixes[] = {"-D",    "-U",    "-O",        "-f",         "-m",
                                           "-std=", "-Copt", "-Cdebug-a", "-Coverflow", "--cfg"};
    for (guint i = 1; i < arguments->len; i++) {
        const char *word = arguments->pdata[i];
        bool is_split =
            strlen(word) == 2 && word[0] == '-' && strchr("DUC", word[1]) && i + 1 < arguments->len;
        g_autofree char *flag = g_strconcat(word, is_split ? arguments->pdata[++i] : NULL, NULL);
        flag[strcspn(flag, "\"")] = '\0';
        bool is_cosmetic = g_str_has_prefix(flag, "-fdiagnostics") || strstr(flag, "color") ||
                           strstr(flag, "prefix-map") || strcmp(flag, "-O0") == 0;
        for (size_t k = 0; k < G_N_ELEMENTS(prefixes) && !is_cosmetic; k++)
            if (g_str_has_prefix(flag, prefixes[k]))
                strings_add_once(flags, flag);
    }
}

/* The words behind a driver's own are those of the program that it runs. */
static void add_driver_flags(GPtrArray *flags, const GPtrArray *arguments) {
    FOR_EACH (const char, word, arguments) {
        size_t length = strcspn(word, "=");
        bool has_next = !word[length] && word_index + 1 < arguments->len;
        bool takes_value = word_list_has("-tags -gcflags ", word, length);
        g_autofree char *flag = takes_value && has_next
                                    ? g_strconcat(word, "=", arguments->pdata[word_index + 1], NULL)
                                    : g_strdup(word);
        if (takes_value || word_list_has("-race -asan -msan ", word, length))
            strings_add_once(flags, flag);
    }
}

/* Only a tool outside the project is run to ask: afid runs the project's code in a sandbox alone.
 */
static void note_tool_version(Intake *intake, CallRow *row) {
    Stamp stamp = stamp_of_path(AT_FDCWD, row->tool, 0);
    row->tool_stamp = stamp_version(&stamp);
    g_autoptr(CallRow) known =
        store_call_with_tool(intake->store, row->tool_stamp, store_pending(intake->store));
    g_autofree char *output = NULL;
    char *question = tool_role(row->tool) == TOOL_DRIVER ? "version" : "--version";
    if (known)
        row->tool_version = g_strdup(known->tool_version);
    else if ((path_is_system(row->tool) ||
              (strstr(row->tool, "/bin/") && !path_below(row->tool, intake->project->root))) &&
             g_spawn_sync("/", (char *[]){"timeout", "10", row->tool, question, NULL}, NULL,
                          G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output,
                          NULL, NULL, NULL))
        row->tool_version = g_strndup(output, strcspn(output, "\n"));
}

/* A blob for each set. */
static GPtrArray *save_variables(Intake *intake, const Build *build) {
    GPtrArray *variables = strings_new();
    FOR_EACH (const Variables, set, build->variables) {
        if (set_index == build->own_variables)
            mask_add_fingerprints(intake->mask, set->fingerprints);
        g_autofree char *text = record_to_text(&variables_schema, set);
        g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
        g_ptr_array_add(variables, blobs_put(intake->daemon->storage.home, bytes, intake->error));
    }
    return variables;
}

static GPtrArray *save_calls(Intake *intake, const Build *build, int64_t build_id,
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
        ToolRole role = tool_role(call->tool);
        if (role == TOOL_DRIVER)
            add_driver_flags(row->flags, call->argv);
        else if (role != TOOL_PACKER && role != TOOL_COPIER)
            add_flags(row->flags, call->argv);
        note_tool_version(intake, row);
        store_save_call(intake->store, row, store_pending(intake->store));
        g_ptr_array_add(rows, row);
    }
    return rows;
}

/* An archive that was updated keeps the members that were not replaced. */
static GPtrArray *edges_of(const Merger *merger, const BuildFile *file) {
    GPtrArray *edges = g_ptr_array_new_with_free_func((GDestroyNotify)edge_free);
    g_autoptr(GHashTable) names = table_new(NULL);
    for (guint i = file->inputs->len; i-- > 0;) {
        const Edge *edge = merger->edges->pdata[g_array_index(file->inputs, int64_t, i)];
        bool is_predecessor = file->updated && i == 0;
        g_autoptr(GPtrArray) inherited = is_predecessor
                                             ? store_edges(merger->intake->store, edge->input,
                                                           store_pending(merger->intake->store))
                                             : g_ptr_array_new();
        FOR_EACH (const Edge, member, inherited)
            if (!g_hash_table_contains(names, path_name(member->path)))
                g_ptr_array_add(edges, record_copy(&edge_schema, member));
        if (is_predecessor && (edge->input || i + 1 < file->inputs->len))
            continue;
        Edge *own = record_copy(&edge_schema, edge);
        if (own->input && path_is_shared_library(own->path) && file->inputs->len > 1)
            own->kind = EDGE_LIBRARY;
        set_add(names, path_name(own->path));
        g_ptr_array_add(edges, own);
    }
    return edges;
}

static int64_t save_output(const Merger *merger, const BuildFile *file, const CallRow *call) {
    Intake *intake = merger->intake;
    g_autoptr(Artifact) artifact = artifact_new();
    g_autoptr(GBytes) bytes = spool_content(intake->reader, file->content);
    mask_bytes(intake->mask, MASK_INPUT, &bytes);
    artifact->project = intake->project->id;
    artifact->build = call->build;
    artifact->call = call->id;
    artifact->place = g_strdup(file->path);
    artifact->version = g_strdup(file->version);
    artifact->content =
        bytes ? blobs_put(intake->daemon->storage.home, bytes, intake->error) : NULL;
    artifact->mode = file->mode;
    artifact->runnable = file->runnable;
    artifact->kind = file->kind;
    artifact->written_as = g_strdup(file->written_as);
    if (file->updated)
        artifact->previous =
            ((const Edge *)merger->edges->pdata[g_array_index(file->inputs, int64_t, 0)])->input;
    strings_add_all(artifact->flags, call->flags);
    g_autoptr(GPtrArray) edges = edges_of(merger, file);
    FOR_EACH (const Edge, edge, edges) {
        if (is_unseen_object(edge))
            strings_add_once(artifact->flags, ARTIFACT_UNSEEN);
        g_autoptr(Artifact) part =
            edge->kind == EDGE_ARTIFACT
                ? store_artifact(intake->store, edge->input, store_pending(intake->store))
                : NULL;
        for (guint i = 0; part && i < part->flags->len; i++)
            strings_add_once(artifact->flags, part->flags->pdata[i]);
    }
    store_save_artifact(intake->store, artifact, store_pending(intake->store));
    FOR_EACH (Edge, edge, edges) {
        edge->artifact = artifact->id;
        store_save_edge(intake->store, edge, store_pending(intake->store));
    }
    return artifact->id;
}

static void find_known_sources(Merger *merger) {
    Intake *intake = merger->intake;
    const char *root = intake->project->root;
    g_autoptr(GPtrArray) scripts = g_ptr_array_new();
    bool has_generated = false;
    FOR_EACH (const BuildFile, file, merger->build->files) {
        if (file->content && !file->compiled && !file->call && path_below(file->path, root))
            g_ptr_array_add(scripts, (char *)path_below(file->path, root));
        has_generated |= file->compiled && file->generated;
    }
    merger->ignored = vcs_ignored_files(root, scripts);
    merger->tracked =
        has_generated && !workspace_is_wide(root) ? vcs_tracked_files(root) : table_new(NULL);
}

static void note_links(const Merger *merger, BuildRow *row) {
    FOR_EACH (const BuildFile, file, merger->build->files)
        if (file->target && ((const Edge *)merger->edges->pdata[file_index])->kind != EDGE_SOURCE)
            g_ptr_array_add(row->links,
                            record_copy(&link_schema, &(Link){file->path, file->target}));
}

/* Nothing saw an unwrapped make read it. */
static void add_makefile(const Merger *merger, const char *folder) {
    static const char *const names[] = {"GNUmakefile", "makefile", "Makefile"};
    const char *root = merger->intake->project->root;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_autofree char *pattern = g_strconcat(path, ".in", NULL);
        g_autofree char *cache = g_build_filename(folder, "CMakeCache.txt", NULL);
        if (path_below(path, root) && access(path, F_OK) == 0 && access(pattern, F_OK) < 0 &&
            access(cache, F_OK) < 0 && !workspace_in_build_tree(root, path))
            set_add(merger->needed, path_below(path, root));
    }
}

static void merge(Merger *merger) {
    Intake *intake = merger->intake;
    const Entry *entry = intake->reader->entry;
    FOR_EACH (const BuildFile, file, merger->build->files)
        g_ptr_array_add(merger->edges, file->call ? edge_new() : take_leaf(merger, file));
    bool has_unseen_object = false;
    FOR_EACH (const Edge, edge, merger->edges)
        has_unseen_object |= is_unseen_object(edge) || is_unseen_library(intake, edge);
    if (has_unseen_object)
        workspace_find_sources(intake->project->root, merger->needed);
    if (entry->system)
        add_makefile(merger, entry->system->cwd);
    g_autoptr(BuildRow) row = build_row_new();
    strings_add_all(row->command, entry->argv);
    row->time = entry->started;
    row->cwd = g_strdup(entry->cwd);
    row->ok = entry->ok;
    row->wrapped = true;
    row->branch = g_strdup(merger->build->branch);
    row->head = g_strdup(merger->build->head);
    g_autoptr(GPtrArray) variables = save_variables(intake, merger->build);
    row->variables = g_strdup(variables->pdata[merger->build->own_variables]);
    strings_add_all(row->toolchains, merger->build->toolchains);
    note_links(merger, row);
    if (!snapshot_commit(intake, row, merger->needed))
        return;
    g_autoptr(GPtrArray) calls = save_calls(intake, merger->build, row->id, variables);
    FOR_EACH (const BuildFile, file, merger->build->files)
        if (file->call)
            *(Edge *)merger->edges->pdata[file_index] =
                (Edge){.kind = EDGE_ARTIFACT,
                       .path = g_strdup(file->path),
                       .input = save_output(merger, file, calls->pdata[file->call - 1])};
}

void intake_build(Intake *intake) {
    const Entry *entry = intake->reader->entry;
    Store *store = intake->daemon->storage.store;
    FOR_EACH (const BuildFile, file, entry->build->files)
        if (file->generated && file->version)
            store_note_generated(store, file->path, file->version, store_pending(store));
    if (entry->build->calls->len == 0 || !intake_open(intake, build_root_find(store, entry)) ||
        !intake_ledger(intake))
        return;
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func((GDestroyNotify)edge_free);
    g_autoptr(GHashTable) needed = table_new(NULL);
    Merger merger = {.intake = intake, .build = entry->build, .edges = edges, .needed = needed};
    mask_learn_fingerprints(intake->mask, entry->build->fingerprints);
    find_known_sources(&merger);
    merge(&merger);
    g_hash_table_unref(merger.tracked);
    g_hash_table_unref(merger.ignored);
}
