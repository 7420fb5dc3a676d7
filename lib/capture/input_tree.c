#include "capture/input_tree.h"

#include "util/path_cursor.h"

enum {
    MAX_NODES = 200000,
    MAX_PREPARED = 1000,
};

static void node_free(InputNode *node) {
    input_free(node->input);
    g_free(node);
}

/* The path that the file now at `path` had at the start, or NULL if the run made it. */
static char *original_path(const InputTree *tree, const char *path) {
    g_autofree char *prefix = g_strdup(path);
    for (char *end = prefix + strlen(prefix); end && end > prefix; end = strrchr(prefix, '/')) {
        *end = '\0';
        const char *origin = g_hash_table_lookup(tree->origins, prefix);
        if (origin)
            return *origin ? g_strconcat(origin, path + strlen(prefix), NULL) : NULL;
    }
    return g_strdup(path);
}

static InputType type_of(unsigned mode) {
    return mode == 0       ? INPUT_ABSENT
           : S_ISREG(mode) ? INPUT_FILE
           : S_ISDIR(mode) ? INPUT_FOLDER
           : S_ISLNK(mode) ? INPUT_SYMLINK
                           : INPUT_SPECIAL;
}

static InputNode *add_node(InputTree *tree, const char *path, const Stamp *stamp, guint since) {
    InputNode *node = g_new0(InputNode, 1);
    Input *input = node->input = input_new();
    input->path = g_strdup(path);
    input->type = type_of(stamp->mode);
    input->mode = stamp->mode & ALLPERMS;
    input->size = input->type == INPUT_FILE ? stamp->size : 0;
    input->mtime = stamp->mtime;
    input->secret =
        input->type == INPUT_FILE && (capture_is_secret_file(tree->capture, stamp) ||
                                      settings_calls_secret(tree->capture->settings, path));
    node->seen = (SeenFile){.path = input->path, .stamp = *stamp, .since = since};
    g_hash_table_insert(tree->by_path, input->path, node);
    g_ptr_array_add(tree->nodes, node);
    return node;
}

/* What was at the path at the start, if no event has told yet. That is what the first later change
 * found there, or else what is there now. Sets `target` for a symlink. */
static Stamp original_stamp(const InputTree *tree, const char *path, char **target) {
    const Event *change = g_hash_table_lookup(tree->changes, path);
    if (change && change->type == EVENT_TARGET)
        *target = g_strdup(change->second);
    if (change && change->type != EVENT_WRITE)
        return change->stamp;
    g_autofree char *final = capture_final_path(tree->capture, path, tree->since);
    Stamp now = stamp_of_path(AT_FDCWD, final, AT_SYMLINK_NOFOLLOW);
    if (S_ISLNK(now.mode))
        *target = g_file_read_link(final, NULL);
    if (S_ISLNK(now.mode) && !*target)
        return (Stamp){0};
    return change && !*target ? change->stamp : now;
}

typedef struct {
    const Event *event;
    bool follows;
    bool exists; /* the event shows that the whole path was there */
    bool knows;  /* the event's stamp is that of the last component */
} Walk;

static InputNode *node_at(InputTree *tree, const char *path, const Walk *walk, bool is_last) {
    InputNode *node = g_hash_table_lookup(tree->by_path, path);
    if (node || tree->nodes->len >= MAX_NODES)
        return node;
    g_autofree char *target = NULL;
    Stamp stamp = original_stamp(tree, path, &target);
    if (is_last && walk->knows && !(target && walk->follows))
        stamp = walk->event->stamp;
    else if (!is_last && walk->exists && !target && !S_ISDIR(stamp.mode))
        stamp = (Stamp){.mode = S_IFDIR | 0755};
    if (S_ISLNK(stamp.mode) && !target)
        return NULL;
    node = add_node(tree, path, &stamp, walk->event->index);
    node->input->target = S_ISLNK(stamp.mode) ? g_steal_pointer(&target) : NULL;
    return node;
}

/* Walks the path as the kernel did, and adds each folder and symlink on the way. Returns the node
 * at which the walk ended, or NULL if that belongs to the environment or was made by the run. If
 * the walk gets to the last component, sets `reached` to its present path. */
static InputNode *walk_path(InputTree *tree, const char *path, const Walk *walk, char **reached) {
    g_auto(PathCursor) cursor = path_cursor_start("/", path);
    for (;;) {
        path_cursor_step(&cursor);
        bool is_last = cursor.is_last;
        g_autofree char *original = original_path(tree, cursor.path);
        bool is_input =
            original && strlen(original) > 1 && !capture_is_environment(tree->capture, original);
        InputNode *node = is_input ? node_at(tree, original, walk, is_last) : NULL;
        if (node && node->input->target && (!is_last || walk->follows)) {
            if (!path_cursor_follow(&cursor, node->input->target))
                return NULL;
            node->input->use = MAX(node->input->use, USE_PROBED);
            continue;
        }
        if (is_last && reached)
            *reached = g_steal_pointer(&cursor.path);
        if (is_last)
            return node;
        if (node && node->input->type != INPUT_FOLDER)
            return node->input->type == INPUT_ABSENT ? node : NULL;
    }
}

static void mark_code(InputTree *tree, InputNode *node, CodeKind kind) {
    if (!node || node->is_code || node->input->type != INPUT_FILE)
        return;
    node->is_code = true;
    node->kind = kind;
    g_ptr_array_add(tree->code, node);
}

static void set_origin(InputTree *tree, const char *path, const char *origin) {
    if (path)
        g_hash_table_replace(tree->origins, g_strdup(path), g_strdup(origin ? origin : ""));
}

static void follow_rename(InputTree *tree, const Event *event, const InputNode *node,
                          const char *from) {
    g_autofree char *to = NULL;
    walk_path(tree, event->second, &(Walk){.event = event, .exists = true}, &to);
    if (!from || !to)
        return;
    g_autoptr(GPtrArray) paths =
        S_ISDIR(event->stamp.mode) ? table_sorted_keys(tree->origins) : g_ptr_array_new();
    g_autoptr(GHashTable) moved = table_new(g_free);
    FOR_EACH (const char, path, paths)
        if (path_below(path, from))
            g_hash_table_replace(moved, g_build_filename(to, path_below(path, from), NULL),
                                 g_strdup(g_hash_table_lookup(tree->origins, path)));
    FOR_EACH_ENTRY (path, const char, origin, moved)
        set_origin(tree, path, origin);
    set_origin(tree, to, node ? node->input->path : NULL);
    if (!(event->flags & EVENT_HARD_LINK))
        set_origin(tree, from, NULL);
}

static InputUse use_of(const Event *event) {
    switch (event->type) {
    case EVENT_PROBE:
    case EVENT_TARGET:
        return USE_PROBED;
    case EVENT_MAKE:
        return USE_NEARBY;
    case EVENT_WRITE:
        if (event->stamp.mode == 0 || (event->flags & EVENT_TRUNCATES))
            return USE_NEARBY;
        return event->flags & EVENT_READS_TOO ? USE_READ : USE_CHANGED;
    case EVENT_REMOVE:
    case EVENT_RENAME:
        return USE_CHANGED;
    default:
        return USE_READ;
    }
}

static void note_use(InputTree *tree, InputNode *node, const Event *event) {
    node->input->use = MAX(node->input->use, use_of(event));
    node->used = MAX(node->used, event->used);
    node->denied |= event->type == EVENT_READ && event->value == EACCES;
    node->seen.appended |= event->type == EVENT_WRITE && (event->flags & EVENT_APPENDS);
    if (event->type == EVENT_READ && stamp_same_version(&event->stamp, &node->seen.stamp))
        node->seen.saved_file = MAX(node->seen.saved_file, event->saved_file);
    CodeKind kind;
    if (capture_loads_code(tree->capture, event, &kind))
        mark_code(tree, node, kind);
}

static char *listing_key(const Event *event) {
    return g_strdup_printf("%p %d", (void *)event->process, event->value);
}

static void follow_entry(InputTree *tree, const Event *event) {
    g_autofree char *key = listing_key(event);
    InputNode *folder = g_hash_table_lookup(tree->listings, key);
    if (folder && *event->data && !strchr(event->data, '/'))
        g_ptr_array_add(folder->input->entries, g_strdup(event->data));
}

static void follow_event(InputTree *tree, const Event *event) {
    bool missing = event->value == ENOENT && event->type <= EVENT_READ;
    Walk walk = {.event = event,
                 .follows = !(event->flags & EVENT_NOFOLLOW),
                 .exists = event->stamp.mode != 0 || event->type > EVENT_READ};
    walk.knows = walk.exists || missing;
    /* This event is from the build that came first. The files may have changed since, so its stamp
     * is not used. What the build wrote counts as input. */
    if (event->index < tree->since) {
        walk.exists = walk.knows = false;
        if (event->process->call || event->type > EVENT_LIST)
            return;
    }
    g_autofree char *reached = NULL;
    InputNode *node = walk_path(tree, event->data, &walk, &reached);
    if (node)
        note_use(tree, node, event);
    bool is_file = event->stamp.mode == 0 || S_ISREG(event->stamp.mode);
    if (event->type == EVENT_RENAME) {
        follow_rename(tree, event, node, reached);
    } else if (event->type == EVENT_MAKE || event->type == EVENT_REMOVE ||
               (event->type == EVENT_WRITE && is_file && use_of(event) == USE_NEARBY)) {
        set_origin(tree, reached, NULL);
    } else if (event->type == EVENT_LIST) {
        bool is_folder = node && node->input->type == INPUT_FOLDER;
        g_hash_table_replace(tree->listings, listing_key(event), is_folder ? node : NULL);
        if (is_folder)
            node->input->listed = true;
    }
}

static InputNode *follow_name(InputTree *tree, const Process *process, const char *name,
                              const Stamp *stamp) {
    g_autofree char *path = process_path(process, name);
    Event event = {.index = process->first_event, .stamp = stamp ? *stamp : (Stamp){0}};
    Walk walk = {.event = &event, .follows = true, .exists = stamp != NULL, .knows = stamp != NULL};
    return walk_path(tree, path, &walk, NULL);
}

static void follow_start(InputTree *tree, const Process *process) {
    follow_name(tree, process, process->directory, NULL);
    if (!process->parent && process->successor)
        return; /* the command itself; its first program follows */
    if ((process->flags & (START_WRAPPER | START_DELEGATED)) ||
        (process->call && process->first_event < tree->since))
        return;
    InputNode *executable = follow_name(tree, process, process->executable, &process->stamp);
    InputNode *given = follow_name(tree, process, process->given_path, NULL);
    if (process->call)
        return;
    const char *hosted = capture_hosted_program(tree->capture, process);
    if (hosted)
        mark_code(tree, follow_name(tree, process, hosted, NULL), CODE_BINARY);
    mark_code(tree, executable, CODE_BINARY);
    mark_code(tree, given, CODE_SCRIPT);
    /* A shell opens the file for `< in.txt` before the program starts. */
    InputNode *input =
        process != tree->process && process->input_path[0] == '/' &&
                !stamp_same_file(&process->start.inherited.input,
                                 &tree->process->start.inherited.input)
            ? follow_name(tree, process, process->input_path, &process->start.inherited.input)
            : NULL;
    if (input)
        input->input->use = USE_READ;
}

static void add_entry(InputTree *tree, const Input *folder, const char *name, GPtrArray *entries) {
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    bool is_dots = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    if (!is_dots && capture_is_environment(tree->capture, path))
        return;
    Event event = {.index = tree->since};
    const InputNode *node = is_dots ? NULL : node_at(tree, path, &(Walk){.event = &event}, true);
    if (is_dots || (node && node->input->type != INPUT_ABSENT))
        g_ptr_array_add(entries, g_strdup(name));
}

/* Gives a listed folder all the entries that it had at the start. The run may have stopped listing
 * early, and may have made and removed files. */
static void complete_listing(InputTree *tree, Input *folder) {
    g_autoptr(GPtrArray) names = folder->entries;
    folder->entries = strings_new();
    g_autofree char *final = capture_final_path(tree->capture, folder->path, tree->since);
    g_ptr_array_extend_and_steal(names, folder_names(AT_FDCWD, final));
    FOR_EACH_ENTRY (path, const Event, change, tree->changes) {
        const char *name = path_below(path, folder->path);
        if (name && *name && !strchr(name, '/'))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_autoptr(GHashTable) seen = table_new(NULL);
    FOR_EACH (const char, name, names)
        if (set_add(seen, name))
            add_entry(tree, folder, name, folder->entries);
}

/* Adds the files that the arguments name. Fixed code gets further than the failing run, and may
 * open them. */
static void add_named_files(InputTree *tree) {
    FOR_EACH (const char, argument, tree->process->arguments) {
        const char *name =
            argument[0] == '-' && strchr(argument, '=') ? strchr(argument, '=') + 1 : argument;
        g_autofree char *path = process_path(tree->process, name);
        g_autofree char *plain = g_canonicalize_filename(path, "/");
        if (argument_index == 0 || (!S_ISREG(stamp_of_path(AT_FDCWD, path, 0).mode) &&
                                    !g_hash_table_contains(tree->changes, plain)))
            continue;
        InputNode *node = follow_name(tree, tree->process, name, NULL);
        if (node)
            node->named = true;
    }
}

/* Adds the files that earlier steps of a test run made. Fixed code may open them too, and by then
 * they may be gone. */
static void add_prepared_files(InputTree *tree) {
    const GPtrArray *events = tree->capture->trace->events;
    g_autoptr(GHashTable) seen = table_new(NULL);
    for (guint i = MIN(tree->process->first_event, events->len);
         i-- > 0 && g_hash_table_size(seen) < MAX_PREPARED;) {
        const Event *event = events->pdata[i];
        const char *path = event->type == EVENT_RENAME ? event->second : event->data;
        if ((event->type != EVENT_WRITE && event->type != EVENT_RENAME) || event->process->call ||
            !set_add(seen, path))
            continue;
        InputNode *node = follow_name(tree, tree->process, path, NULL);
        if (node)
            node->named = true;
    }
}

static void note_change(InputTree *tree, const char *path, const Event *event) {
    g_autofree char *resolved = path_resolve_parent(path);
    if (!g_hash_table_contains(tree->changes, resolved))
        g_hash_table_insert(tree->changes, g_steal_pointer(&resolved), (Event *)event);
}

static void index_changes(InputTree *tree) {
    static const Event nothing = {.type = EVENT_MAKE};
    const GPtrArray *events = tree->capture->trace->events;
    for (guint i = tree->since; i < events->len; i++) {
        const Event *event = events->pdata[i];
        if (event->type >= EVENT_WRITE)
            note_change(tree, event->data, event);
        if (event->type == EVENT_RENAME)
            note_change(tree, event->second, &nothing);
    }
}

static void follow_run(InputTree *tree) {
    const Trace *trace = tree->capture->trace;
    guint next = 0;
    for (guint i = tree->process->first_event; i <= trace->events->len; i++) {
        for (; next < trace->processes->len; next++) {
            const Process *process = trace->processes->pdata[next];
            if (process->first_event > i)
                break;
            if (process_within(process, tree->process))
                follow_start(tree, process);
        }
        const Event *event = i < trace->events->len ? trace->events->pdata[i] : NULL;
        if (!event || !process_within(event->process, tree->process))
            continue;
        if (event->type == EVENT_ENTRY)
            follow_entry(tree, event);
        else if (event->type >= EVENT_PROBE)
            follow_event(tree, event);
    }
}

static guint end_of_build(const Capture *capture, const Process *process) {
    guint end = process->first_event;
    FOR_EACH (const Process, call, capture->trace->processes)
        if (g_hash_table_contains(capture->building, call) && process_within(call, process))
            end = MAX(end, MIN(call->end_event, capture->trace->events->len));
    return end;
}

/* A replay must build from the sources that it is given, and so gets nothing that was built. */
static void leave_out_remade_folders(InputTree *tree) {
    bool has_runner = false;
    FOR_EACH (const Process, process, tree->capture->trace->processes)
        has_runner |= g_hash_table_contains(tree->capture->runners, process) &&
                      process_within(process, tree->process);
    if (!has_runner)
        return;
    FOR_EACH (const char, folder, tree->capture->remade_folders) {
        g_autofree char *parent = g_path_get_dirname(folder);
        follow_name(tree, tree->process, parent, NULL);
        if (!g_hash_table_contains(tree->by_path, folder))
            add_node(tree, folder, &(Stamp){0}, tree->since);
        set_origin(tree, folder, NULL);
    }
}

InputTree *input_tree_new(const Capture *capture, Process *process, Since since) {
    InputTree *tree = g_new0(InputTree, 1);
    *tree = (InputTree){.capture = capture,
                        .process = process,
                        .since = since == SINCE_BUILD ? end_of_build(capture, process)
                                                      : process->first_event,
                        .nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free),
                        .code = g_ptr_array_new(),
                        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                        .origins = table_new(g_free),
                        .changes = table_new(NULL),
                        .listings = table_new(NULL)};
    index_changes(tree);
    leave_out_remade_folders(tree);
    follow_run(tree);
    add_named_files(tree);
    add_prepared_files(tree);
    FOR_EACH (InputNode, node, tree->nodes)
        if (node->input->listed)
            complete_listing(tree, node->input);
    return tree;
}

void input_tree_free(InputTree *tree) {
    g_hash_table_unref(tree->by_path);
    g_hash_table_unref(tree->origins);
    g_hash_table_unref(tree->changes);
    g_hash_table_unref(tree->listings);
    g_ptr_array_unref(tree->code);
    g_ptr_array_unref(tree->nodes);
    g_free(tree);
}
