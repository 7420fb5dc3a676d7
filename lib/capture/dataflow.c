#include "capture/dataflow.h"

#include "base/paths.h"
#include "base/str.h"
#include "util/files.h"

typedef struct {
    const Capture *capture;
    Dataflow *flow;
    GHashTable *present;    /* by path: the FlowFile that this command put there */
    GHashTable *originals;  /* by "PATH VERSION": FlowFile */
    GHashTable *read_paths; /* of all originals */
    GHashTable *resolved;   /* by an event's path */
    GHashTable *writers;    /* the processes that wrote a file */
    GHashTable *caches;     /* by call: the folders of its compiler cache */
    GHashTable *copying;    /* by copier: the tool's output that it read last */
    guint last_tool_event;
} Follower;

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

static FlowFile *add_file(Follower *follower, const char *path) {
    FlowFile *file = g_new0(FlowFile, 1);
    file->path = g_strdup(path);
    file->written_as = g_strdup(path);
    file->inputs = g_ptr_array_new();
    file->runs = g_ptr_array_new();
    file->aliases = g_ptr_array_new();
    g_ptr_array_add(follower->flow->files, file);
    return file;
}

static const char *resolve(Follower *follower, const char *path, unsigned flags) {
    g_autofree char *key = g_strconcat(flags & EVENT_NOFOLLOW ? "n" : "f", path, NULL);
    char *resolved = g_hash_table_lookup(follower->resolved, key);
    if (!resolved) {
        resolved = flags & EVENT_NOFOLLOW ? path_resolve_parent(path) : path_resolve(path);
        g_hash_table_insert(follower->resolved, g_steal_pointer(&key), resolved);
    }
    return resolved;
}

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

static bool is_in_cache(Follower *follower, const Event *event, const char *path) {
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
    GPtrArray *folders = g_hash_table_lookup(follower->caches, call);
    if (!folders)
        g_hash_table_insert(follower->caches, call, folders = cache_folders(call));
    FOR_EACH (const char, folder, folders)
        if (path_below(path, folder))
            return true;
    return strstr(path, "/ccache-tmp/") != NULL;
}

static FlowFile *file_read_by(Follower *follower, const Event *event, const char *path) {
    FlowFile *file = g_hash_table_lookup(follower->present, path);
    if (file && file->writer)
        return file;
    g_autofree char *version = stamp_version(&event->stamp);
    g_autofree char *key = g_strconcat(path, " ", version, NULL);
    FlowFile *original = g_hash_table_lookup(follower->originals, key);
    if (!original) {
        original = add_file(follower, path);
        original->generated = file && file->generated;
        g_hash_table_insert(follower->originals, g_steal_pointer(&key), original);
    }
    if (!original->read || (event->saved_file && !original->read->saved_file))
        original->read = event;
    if (!file)
        set_add(follower->read_paths, path);
    return original;
}

/* A driver is still at work while the programs that it has built read their inputs. */
static bool is_run_by_driver(const Process *process) {
    while (process && !process->call)
        process = process->parent;
    return process != NULL;
}

static void follow_read(Follower *follower, const Event *event, const char *path) {
    Process *process = event->process;
    if (!process->call && process->role != TOOL_COPIER &&
        (event->index > follower->last_tool_event || is_run_by_driver(process)))
        return;
    FlowFile *file = file_read_by(follower, event, path);
    if (!process->call) {
        if (process->role == TOOL_COPIER)
            g_hash_table_replace(follower->copying, process, file->writer ? file : NULL);
        if (!file->writer && file->read == event && event->index <= follower->last_tool_event)
            g_ptr_array_add(follower->flow->scripts, file);
        return;
    }
    if (strcmp(event->data, path) != 0)
        g_ptr_array_add(file->aliases, (char *)event->data);
    GPtrArray *reads = g_hash_table_lookup(follower->flow->reads, process);
    if (!reads)
        g_hash_table_insert(follower->flow->reads, process, reads = g_ptr_array_new());
    g_ptr_array_add(reads, file);
}

static void vacate(Follower *follower, const char *path) {
    FlowFile *file = g_hash_table_lookup(follower->present, path);
    if (file)
        file->removed = true;
    g_hash_table_remove(follower->present, path);
}

static void occupy(Follower *follower, FlowFile *file, const char *path) {
    vacate(follower, path);
    string_replace(&file->path, g_strdup(path));
    /* What was read and then written over has been edited, as by `sed -i`, and is still source. */
    file->generated = !file->writer && !g_hash_table_contains(follower->read_paths, path);
    g_hash_table_replace(follower->present, g_strdup(path), file);
}

static void follow_write(Follower *follower, const Event *event, const char *path) {
    Process *process = event->process;
    const FlowFile *present = g_hash_table_lookup(follower->present, path);
    bool edits = event->stamp.size > 0 && !(event->flags & EVENT_TRUNCATES);
    if (edits && !process->call)
        return;
    if (edits && process->role == TOOL_PACKER)
        follow_read(follower, event, path);
    if (present && present->writer == process)
        return;
    FlowFile *copied = g_hash_table_lookup(follower->copying, process);
    FlowFile *file = add_file(follower, path);
    file->writer = process->call || copied ? process : NULL;
    if (copied)
        g_ptr_array_add(file->inputs, copied);
    g_hash_table_add(follower->writers, process);
    occupy(follower, file, path);
}

static void follow_rename(Follower *follower, const Event *event, const char *from) {
    const char *to = resolve(follower, event->second, EVENT_NOFOLLOW);
    g_autoptr(GPtrArray) moved = g_ptr_array_new();
    FlowFile *single = g_hash_table_lookup(follower->present, from);
    if (S_ISDIR(event->stamp.mode)) {
        FOR_EACH_ENTRY (path, FlowFile, file, follower->present)
            if (path_below(path, from))
                g_ptr_array_add(moved, file);
    } else if (single) {
        g_ptr_array_add(moved, single);
    }
    FOR_EACH (FlowFile, file, moved) {
        g_autofree char *path = g_build_filename(to, path_below(file->path, from), NULL);
        if (event->flags & EVENT_HARD_LINK) {
            FlowFile *twin = add_file(follower, path);
            twin->writer = file->writer;
            string_replace(&twin->written_as, g_strdup(file->written_as));
            g_ptr_array_extend(twin->inputs, file->inputs, NULL, NULL);
            file = twin;
        } else {
            g_hash_table_remove(follower->present, file->path);
        }
        occupy(follower, file, path);
    }
}

static void follow_event(Follower *follower, const Event *event) {
    if (event->type == EVENT_SOURCE_CHANGED) {
        FOR_EACH (FlowFile, file, follower->flow->files)
            file->torn |= file->read && stamp_same_version(&file->read->stamp, &event->stamp);
    }
    bool is_read = event->type == EVENT_READ && S_ISREG(event->stamp.mode);
    if (!is_read && event->type != EVENT_WRITE && event->type != EVENT_REMOVE &&
        event->type != EVENT_RENAME)
        return;
    const char *path = resolve(follower, event->data, event->flags);
    if (capture_is_environment(follower->capture, path))
        return;
    bool cached = is_in_cache(follower, event, path);
    if (is_read && !cached)
        follow_read(follower, event, path);
    else if (event->type == EVENT_WRITE && !cached)
        follow_write(follower, event, path);
    else if (event->type == EVENT_REMOVE)
        vacate(follower, path);
    else if (event->type == EVENT_RENAME)
        follow_rename(follower, event, path);
}

/* A driver may run a program straight from its cache, having checked it against the sources. */
static bool runs_from_cache(const Process *process) {
    FOR_EACH_LANGUAGE (language)
        if (process->parent->role == TOOL_DRIVER && language->cached_program_mark &&
            strstr(process->executable, language->cached_program_mark))
            return true;
    return false;
}

static void follow_start(Follower *follower, Process *process) {
    if (process->call || !process->parent)
        return;
    FlowFile *file = g_hash_table_lookup(follower->present, process->executable);
    if (!file && runs_from_cache(process)) {
        file = add_file(follower, process->executable);
        file->writer = process->parent;
        file->removed = true;
    }
    if (file && file->writer)
        g_ptr_array_add(file->runs, process);
}

static void follow_all(Follower *follower) {
    const Trace *trace = follower->capture->trace;
    guint next = 0;
    FOR_EACH (Process, process, trace->processes) {
        for (; next < process->first_event; next++)
            follow_event(follower, trace->events->pdata[next]);
        follow_start(follower, process);
    }
    for (; next < trace->events->len; next++)
        follow_event(follower, trace->events->pdata[next]);
}

typedef struct {
    const Follower *follower;
    FlowFile *output;
    GHashTable *seen; /* processes and files */
} Gatherer;

static void gather_from_writer(Gatherer *gatherer, const Process *writer);

static void gather_reads(Gatherer *gatherer, const Process *process) {
    const GPtrArray *reads = g_hash_table_lookup(gatherer->follower->flow->reads, process);
    if (!reads || !g_hash_table_add(gatherer->seen, (Process *)process))
        return;
    FOR_EACH (FlowFile, file, reads) {
        const FlowFile *now = g_hash_table_lookup(gatherer->follower->present, file->path);
        /* Only an archiver or the like builds on the file that it replaces. */
        bool replaced = now && now != file && flow_file_call(now) == process->call &&
                        process->role != TOOL_PACKER;
        if (!g_hash_table_add(gatherer->seen, file))
            continue;
        if (flow_file_call(file) == process->call)
            gather_from_writer(gatherer, file->writer);
        else if (!replaced)
            g_ptr_array_add(gatherer->output->inputs, file);
    }
}

static void gather_from_writer(Gatherer *gatherer, const Process *writer) {
    for (const Process *above = writer; above && above->call && above->call == writer->call;
         above = above->parent)
        gather_reads(gatherer, above);
}

static void gather_from_pipes(Gatherer *gatherer, const Process *process) {
    if (!g_hash_table_contains(gatherer->follower->writers, process))
        gather_reads(gatherer, process);
    FOR_EACH (const Process, child, process->children)
        if (child->call == process->call)
            gather_from_pipes(gatherer, child);
}

static void gather_inputs(const Follower *follower, FlowFile *output) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Gatherer gatherer = {follower, output, seen};
    gather_from_writer(&gatherer, output->writer);
    gather_from_pipes(&gatherer, output->writer->call);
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
    Follower follower = {capture,  flow,    present, originals, read_paths,
                         resolved, writers, caches,  copying,   0};
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process->call)
            follower.last_tool_event = event->index;
    follow_all(&follower);
    FOR_EACH (FlowFile, file, flow->files)
        if (file->writer && file->writer->call)
            gather_inputs(&follower, file);
    return flow;
}

void dataflow_free(Dataflow *flow) {
    g_ptr_array_unref(flow->files);
    g_hash_table_unref(flow->reads);
    g_ptr_array_unref(flow->scripts);
    g_free(flow);
}
