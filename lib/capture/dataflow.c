#include "capture/dataflow.h"

typedef struct {
    const Capture *capture;
    Dataflow *flow;
    GHashTable *present;    /* by path: the FlowFile that this command put there */
    GHashTable *originals;  /* by "PATH VERSION": FlowFile */
    GHashTable *read_paths; /* the paths of those originals */
    GHashTable *resolved;   /* by an event's path: that path without symlinks */
    GHashTable *writers;    /* the processes that wrote a file */
    GHashTable *caches;     /* by call: the folders of its compiler cache */
    GHashTable *copying;    /* by copier: the tool's output that it read last */
    guint last_tool_event;
} FlowBuilder;

static void flow_file_free(FlowFile *file) {
    g_free(file->path);
    g_free(file->written_as);
    g_ptr_array_unref(file->inputs);
    g_ptr_array_unref(file->runs);
    g_ptr_array_unref(file->aliases);
    g_free(file);
}

Process *flow_file_call(const FlowFile *file) {
    return file->writer && file->writer->call ? file->writer->call : file->writer;
}

static FlowFile *add_file(FlowBuilder *builder, const char *path) {
    FlowFile *file = g_new0(FlowFile, 1);
    file->path = g_strdup(path);
    file->written_as = g_strdup(path);
    file->inputs = g_ptr_array_new();
    file->runs = g_ptr_array_new();
    file->aliases = g_ptr_array_new();
    g_ptr_array_add(builder->flow->files, file);
    return file;
}

static const char *resolve(FlowBuilder *builder, const char *path, unsigned flags) {
    g_autofree char *key = g_strconcat(flags & EVENT_NOFOLLOW ? "n" : "f", path, NULL);
    char *resolved = g_hash_table_lookup(builder->resolved, key);
    if (!resolved) {
        resolved = flags & EVENT_NOFOLLOW ? path_resolve_parent(path) : path_resolve(path);
        g_hash_table_insert(builder->resolved, g_steal_pointer(&key), resolved);
    }
    return resolved;
}

/* The folders in which ccache may keep its files. */
static GPtrArray *cache_folders(const Process *call) {
    static const char *const places[][2] = {
        {"CCACHE_DIR", ""},
        {"CCACHE_TEMPDIR", ""},
        {"CCACHE_CONFIGPATH", ""},
        {"XDG_CACHE_HOME", "ccache"},
        {"XDG_CONFIG_HOME", "ccache"},
        {"XDG_RUNTIME_DIR", "ccache-tmp"},
        {"HOME", ".cache/ccache"},
        {"HOME", ".config/ccache"},
        {"HOME", ".ccache"},
    };
    GPtrArray *folders = strings_new();
    g_autofree char **variables = strings_as_vector(call->variables);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *base = environ_value(variables, places[i][0]);
        g_autofree char *given = base && *base ? g_build_filename(base, places[i][1], NULL) : NULL;
        g_autofree char *absolute = given ? process_path(call, given) : NULL;
        if (absolute)
            g_ptr_array_add(folders, path_resolve(absolute));
    }
    return folders;
}

static bool is_in_cache(FlowBuilder *builder, const Event *event, const char *path) {
    Process *call = event->process->call;
    if (!call)
        return false;
    FOR_EACH_LANGUAGE (language)
        if (language->is_outside_build && language->is_outside_build(event->process, path))
            return true;
    if (call->role == TOOL_DRIVER)
        return path_is_driver_cache(path) || strstr(path, "/.git/");
    if (call->role != TOOL_CACHE)
        return false;
    GPtrArray *folders = g_hash_table_lookup(builder->caches, call);
    if (!folders)
        g_hash_table_insert(builder->caches, call, folders = cache_folders(call));
    return path_is_in_any(path, folders) || strstr(path, "/ccache-tmp/");
}

/* The FlowFile for the version that the event read, which is added if it is new. */
static FlowFile *file_read_by(FlowBuilder *builder, const Event *event, const char *path) {
    FlowFile *file = g_hash_table_lookup(builder->present, path);
    if (file && file->writer)
        return file;
    g_autofree char *version = stamp_version(&event->stamp);
    g_autofree char *key = g_strconcat(path, " ", version, NULL);
    FlowFile *original = g_hash_table_lookup(builder->originals, key);
    if (!original) {
        original = add_file(builder, path);
        original->generated = file && file->generated;
        g_hash_table_insert(builder->originals, g_steal_pointer(&key), original);
    }
    if (!original->read || (event->saved_file && !original->read->saved_file))
        original->read = event;
    if (!file)
        set_add(builder->read_paths, path);
    return original;
}

/* Whether a driver started the process. The driver is still running then, but what the process
 * reads is its input, not part of the build. */
static bool is_run_by_driver(const Process *process) {
    while (process && !process->call)
        process = process->parent;
    return process != NULL;
}

static void follow_read(FlowBuilder *builder, const Event *event, const char *path) {
    Process *process = event->process;
    if (!process->call && process->role != TOOL_COPIER &&
        (event->index > builder->last_tool_event || is_run_by_driver(process)))
        return;
    FlowFile *file = file_read_by(builder, event, path);
    if (!process->call) {
        if (process->role == TOOL_COPIER)
            g_hash_table_replace(builder->copying, process, file->writer ? file : NULL);
        if (!file->writer && file->read == event && event->index <= builder->last_tool_event)
            g_ptr_array_add(builder->flow->scripts, file);
        return;
    }
    if (strcmp(event->data, path) != 0)
        g_ptr_array_add(file->aliases, (char *)event->data);
    GPtrArray *reads = g_hash_table_lookup(builder->flow->reads, process);
    if (!reads)
        g_hash_table_insert(builder->flow->reads, process, reads = g_ptr_array_new());
    g_ptr_array_add(reads, file);
}

static void note_removal(FlowBuilder *builder, const char *path) {
    FlowFile *file = g_hash_table_lookup(builder->present, path);
    if (file)
        file->removed = true;
    g_hash_table_remove(builder->present, path);
}

static void note_arrival(FlowBuilder *builder, FlowFile *file, const char *path) {
    note_removal(builder, path);
    string_replace(&file->path, g_strdup(path));
    /* A file that was read and then overwritten has been edited, as by `sed -i`, and is still a
     * source. */
    file->generated = !file->writer && !g_hash_table_contains(builder->read_paths, path);
    g_hash_table_replace(builder->present, g_strdup(path), file);
}

static void follow_write(FlowBuilder *builder, const Event *event, const char *path) {
    Process *process = event->process;
    const FlowFile *present = g_hash_table_lookup(builder->present, path);
    bool edits = event->stamp.size > 0 && !(event->flags & EVENT_TRUNCATES);
    if (edits && !process->call)
        return;
    if (edits && process->role == TOOL_PACKER)
        follow_read(builder, event, path);
    if (present && present->writer == process)
        return;
    FlowFile *copied = g_hash_table_lookup(builder->copying, process);
    FlowFile *file = add_file(builder, path);
    file->writer = process->call || copied ? process : NULL;
    if (copied)
        g_ptr_array_add(file->inputs, copied);
    g_hash_table_add(builder->writers, process);
    note_arrival(builder, file, path);
}

static void follow_rename(FlowBuilder *builder, const Event *event, const char *from) {
    const char *to = resolve(builder, event->second, EVENT_NOFOLLOW);
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    FlowFile *single = g_hash_table_lookup(builder->present, from);
    if (S_ISDIR(event->stamp.mode)) {
        FOR_EACH_ENTRY (path, FlowFile, file, builder->present)
            if (path_below(path, from))
                g_ptr_array_add(moved, file);
    } else if (single) {
        g_ptr_array_add(moved, single);
    }
    FOR_EACH (FlowFile, file, moved) {
        g_autofree char *path = g_build_filename(to, path_below(file->path, from), NULL);
        if (event->flags & EVENT_HARD_LINK) {
            FlowFile *twin = add_file(builder, path);
            twin->writer = file->writer;
            string_replace(&twin->written_as, g_strdup(file->written_as));
            g_ptr_array_extend(twin->inputs, file->inputs, NULL, NULL);
            file = twin;
        } else {
            g_hash_table_remove(builder->present, file->path);
        }
        note_arrival(builder, file, path);
    }
}

static void follow_event(FlowBuilder *builder, const Event *event) {
    if (event->type == EVENT_SOURCE_CHANGED) {
        FOR_EACH (FlowFile, file, builder->flow->files)
            file->changed_in_use |=
                file->read && stamp_same_version(&file->read->stamp, &event->stamp);
    }
    bool is_read = event->type == EVENT_READ && S_ISREG(event->stamp.mode);
    if (!is_read && event->type != EVENT_WRITE && event->type != EVENT_REMOVE &&
        event->type != EVENT_RENAME)
        return;
    const char *path = resolve(builder, event->data, event->flags);
    if (capture_is_environment(builder->capture, path))
        return;
    bool cached = is_in_cache(builder, event, path);
    if (is_read && !cached)
        follow_read(builder, event, path);
    else if (event->type == EVENT_WRITE && !cached)
        follow_write(builder, event, path);
    else if (event->type == EVENT_REMOVE)
        note_removal(builder, path);
    else if (event->type == EVENT_RENAME)
        follow_rename(builder, event, path);
}

/* A driver may run a program straight from its cache, having checked it against the sources. */
static bool runs_from_cache(const Process *process) {
    FOR_EACH_LANGUAGE (language)
        if (process->parent->role == TOOL_DRIVER && language->cached_program_mark &&
            strstr(process->executable, language->cached_program_mark))
            return true;
    return false;
}

static void follow_start(FlowBuilder *builder, Process *process) {
    if (process->call || !process->parent)
        return;
    FlowFile *file = g_hash_table_lookup(builder->present, process->executable);
    if (!file && runs_from_cache(process)) {
        file = add_file(builder, process->executable);
        file->writer = process->parent;
        file->removed = true;
    }
    if (file && file->writer)
        g_ptr_array_add(file->runs, process);
}

static void follow_all(FlowBuilder *builder) {
    const Trace *trace = builder->capture->trace;
    guint next = 0;
    FOR_EACH (Process, process, trace->processes) {
        for (; next < process->first_event; next++)
            follow_event(builder, trace->events->pdata[next]);
        follow_start(builder, process);
    }
    for (; next < trace->events->len; next++)
        follow_event(builder, trace->events->pdata[next]);
}

typedef struct {
    const FlowBuilder *builder;
    FlowFile *output;
    GHashTable *seen; /* the processes and files that have been visited */
} InputSearch;

static void gather_from_writer(InputSearch *search, const Process *writer);

static void gather_reads(InputSearch *search, const Process *process) {
    const GPtrArray *reads = g_hash_table_lookup(search->builder->flow->reads, process);
    if (!reads || !g_hash_table_add(search->seen, (Process *)process))
        return;
    FOR_EACH (FlowFile, file, reads) {
        const FlowFile *now = g_hash_table_lookup(search->builder->present, file->path);
        /* Only an archiver or the like builds on the file that it replaces. */
        bool replaced = now && now != file && flow_file_call(now) == process->call &&
                        process->role != TOOL_PACKER;
        if (!g_hash_table_add(search->seen, file))
            continue;
        if (flow_file_call(file) == process->call)
            gather_from_writer(search, file->writer);
        else if (!replaced)
            g_ptr_array_add(search->output->inputs, file);
    }
}

static void gather_from_writer(InputSearch *search, const Process *writer) {
    for (const Process *above = writer; above && above->call && above->call == writer->call;
         above = above->parent)
        gather_reads(search, above);
}

static void gather_from_pipes(InputSearch *search, const Process *process) {
    if (!g_hash_table_contains(search->builder->writers, process))
        gather_reads(search, process);
    FOR_EACH (const Process, child, process->children)
        if (child->call == process->call)
            gather_from_pipes(search, child);
}

static void gather_inputs(const FlowBuilder *builder, FlowFile *output) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    InputSearch search = {builder, output, seen};
    gather_from_writer(&search, output->writer);
    gather_from_pipes(&search, output->writer->call);
}

Dataflow *dataflow_new(const Capture *capture) {
    Dataflow *flow = g_new0(Dataflow, 1);
    flow->files = g_ptr_array_new_with_free_func((GDestroyNotify)flow_file_free);
    flow->reads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    flow->scripts = g_ptr_array_new();
    g_autoptr(GHashTable) present = table_new(NULL);
    g_autoptr(GHashTable) originals = table_new(NULL);
    g_autoptr(GHashTable) read_paths = table_new(NULL);
    g_autoptr(GHashTable) resolved = table_new(g_free);
    g_autoptr(GHashTable) writers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) caches =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) copying = g_hash_table_new(NULL, NULL);
    FlowBuilder builder = {capture,  flow,    present, originals, read_paths,
                           resolved, writers, caches,  copying,   0};
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process->call)
            builder.last_tool_event = event->index;
    follow_all(&builder);
    FOR_EACH (FlowFile, file, flow->files)
        if (file->writer && file->writer->call)
            gather_inputs(&builder, file);
    return flow;
}

void dataflow_free(Dataflow *flow) {
    g_ptr_array_unref(flow->files);
    g_hash_table_unref(flow->reads);
    g_ptr_array_unref(flow->scripts);
    g_free(flow);
}
