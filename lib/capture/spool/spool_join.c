/* Joins the parts of one build. The join's folder is the spool itself, so its contents are named
 * "PART/FILE". */
#include "capture/spool/spool.h"

#include "monitor/home/home.h"

SpoolJoin *spool_join_new(int home, const BuildSystem *system) {
    Entry *entry = entry_new();
    strings_add_all(entry->argv, system->argv);
    entry->cwd = g_strdup(system->cwd);
    entry->system = record_copy(&build_system_schema, system);
    entry->started = INT64_MAX;
    entry->ok = true;
    entry->build = build_new();
    SpoolReader *reader = g_new0(SpoolReader, 1);
    *reader = (SpoolReader){entry, openat(home, HOME_SPOOL, O_PATH | O_DIRECTORY | O_CLOEXEC),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    SpoolJoin *join = g_new0(SpoolJoin, 1);
    *join = (SpoolJoin){reader, strings_new(), table_new(NULL), table_new(NULL), table_new(NULL)};
    return join;
}

void spool_join_free(SpoolJoin *join) {
    spool_close(join->reader);
    g_ptr_array_unref(join->names);
    g_hash_table_unref(join->by_path);
    g_hash_table_unref(join->outputs);
    g_hash_table_unref(join->variables);
    g_free(join);
}

/* -1 if there is none. */
static int64_t index_in(GHashTable *table, const char *key) {
    return (int64_t)GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) - 1;
}

static BuildFile *file_at(const SpoolJoin *join, const char *path) {
    int64_t index = index_in(join->by_path, path);
    return index < 0 ? NULL : join->reader->entry->build->files->pdata[index];
}

static bool is_output(const SpoolJoin *join, const char *path, const char *version) {
    const BuildFile *file = file_at(join, path);
    return (file && file->call) || (version && g_hash_table_contains(join->outputs, version));
}

bool spool_join_is_outdated_by(const SpoolJoin *join, const Entry *entry) {
    for (guint i = 0; entry->build && i < entry->build->files->len; i++) {
        const BuildFile *file = entry->build->files->pdata[i];
        const BuildFile *known = file_at(join, file->path);
        /* An output that was renamed in between is known by its version alone. */
        bool clashes = file->call ? known && known->runnable && !file->updated
                       : known    ? file->compiled && (known->compiled || known->call) &&
                                     g_strcmp0(known->version, file->version) != 0
                               : is_output(join, file->path, file->version);
        if (clashes)
            return true;
    }
    return false;
}

static bool runs_output(const SpoolJoin *join, const Case *test_case) {
    for (guint i = 0; test_case && i < test_case->code->len; i++) {
        const Code *code = test_case->code->pdata[i];
        if (is_output(join, code->path, code->version))
            return true;
    }
    return false;
}

bool spool_join_feeds(const SpoolJoin *join, const Entry *entry) {
    for (guint i = 0; entry->build && i < entry->build->files->len; i++) {
        const BuildFile *file = entry->build->files->pdata[i];
        if (is_output(join, file->path, file->version))
            return true;
    }
    FOR_EACH (const Case, test_case, entry->cases)
        if (runs_output(join, test_case))
            return true;
    return runs_output(join, entry->fallback);
}

static int64_t add_variables(SpoolJoin *join, const Variables *set) {
    GPtrArray *sets = join->reader->entry->build->variables;
    g_autofree char *text = record_to_text(&variables_schema, set);
    if (index_in(join->variables, text) < 0) {
        g_ptr_array_add(sets, record_copy(&variables_schema, set));
        g_hash_table_insert(join->variables, g_strdup(text), GUINT_TO_POINTER(sets->len));
    }
    return index_in(join->variables, text);
}

static void add_calls(SpoolJoin *join, Build *part) {
    Build *build = join->reader->entry->build;
    if (build->calls->len == 0) {
        build->own_variables = add_variables(join, part->variables->pdata[part->own_variables]);
        build->branch = g_steal_pointer(&part->branch);
        build->head = g_steal_pointer(&part->head);
    }
    strings_add_missing(build->toolchains, part->toolchains);
    strings_add_missing(build->fingerprints, part->fingerprints);
    FOR_EACH (Call, call, part->calls) {
        call->variables = add_variables(join, part->variables->pdata[call->variables]);
        g_ptr_array_add(build->calls, record_copy(&call_schema, call));
    }
}

/* Returns its index in the join. `indices` has those of the part's earlier files. */
static int64_t add_file(SpoolJoin *join, const char *name, const BuildFile *file,
                        const GArray *indices) {
    Build *build = join->reader->entry->build;
    const BuildFile *known = file_at(join, file->path);
    if (known && !file->call && g_strcmp0(known->version, file->version) == 0 &&
        (known->call || known->compiled || !file->compiled))
        return index_in(join->by_path, file->path);
    BuildFile *copy = record_copy(&build_file_schema, file);
    copy->call += copy->call ? build->calls->len : 0;
    if (copy->content)
        string_replace(&copy->content, g_build_filename(name, copy->content, NULL));
    for (guint i = 0; i < copy->inputs->len; i++)
        g_array_index(copy->inputs, int64_t, i) =
            g_array_index(indices, int64_t, g_array_index(file->inputs, int64_t, i));
    g_ptr_array_add(build->files, copy);
    g_hash_table_replace(join->by_path, g_strdup(copy->path), GUINT_TO_POINTER(build->files->len));
    if (copy->call && copy->version)
        set_add(join->outputs, copy->version);
    return build->files->len - 1;
}

void spool_join_add(SpoolJoin *join, const char *name, Entry *part) {
    Entry *entry = join->reader->entry;
    g_ptr_array_add(join->names, g_strdup(name));
    entry->started = MIN(entry->started, part->started);
    entry->ok &= part->ok;
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(int64_t));
    FOR_EACH (const BuildFile, file, part->build->files) {
        int64_t index = add_file(join, name, file, indices);
        g_array_append_val(indices, index);
    }
    add_calls(join, part->build);
    FOR_EACH (KeptFile, file, part->files) {
        string_replace(&file->name, g_build_filename(name, file->name, NULL));
        g_hash_table_replace(join->reader->files, file->name, file);
    }
    g_ptr_array_extend_and_steal(entry->files, g_steal_pointer(&part->files));
    part->files = g_ptr_array_new();
}
