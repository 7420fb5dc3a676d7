#include "model/trace.h"

#include "base/program.h"

#include <sys/mman.h>

typedef struct {
    Trace *trace;
    GHashTable *by_id;
    GHashTable *by_pid;
} Reader;

typedef struct {
    const char *at;
    const char *end;
} Strings;

static const char *next_string(Strings *strings) {
    const char *text = strings->at;
    const char *nul = memchr(text, '\0', (size_t)(strings->end - text));
    strings->at = nul ? nul + 1 : strings->end;
    return nul ? text : NULL;
}

static void process_free(Process *process) {
    g_ptr_array_unref(process->children);
    g_ptr_array_unref(process->outputs);
    g_ptr_array_unref(process->arguments);
    g_ptr_array_unref(process->variables);
    g_free(process->executable);
    g_free(process);
}

static void link_process(Reader *reader, Process *process, EventId id) {
    Trace *trace = reader->trace;
    Process *parent = g_hash_table_lookup(reader->by_id, GUINT_TO_POINTER(process->start.parent));
    process->parent = parent ? parent : trace->command;
    if (!trace->command)
        trace->command = process;
    if (process->parent) {
        g_ptr_array_add(process->parent->children, process);
        process->call = process->flags & START_IN_TOOL ? process->parent->call : NULL;
        if (process->parent->start.pid == process->start.pid)
            process->parent->successor = process;
    }
    if (!process->call && process->role != TOOL_NONE && process->role != TOOL_COPIER)
        process->call = process;
    g_ptr_array_add(trace->processes, process);
    g_hash_table_insert(reader->by_id, GUINT_TO_POINTER(id), process);
    g_hash_table_insert(reader->by_pid, GINT_TO_POINTER(process->start.pid), process);
}

/* Searches PATH for the executable. The monitor could not, because the parent had a seccomp filter
 * of its own. */
static void look_up_executable(Process *process) {
    g_autofree char **variables = strings_as_vector(process->variables);
    char found[PATH_MAX];
    if (!strchr(process->given_path, '/') &&
        program_find(process->given_path, g_environ_getenv(variables, "PATH"), found, sizeof found))
        string_replace(&process->executable, path_resolve(found));
    process->stamp = stamp_of_path(AT_FDCWD, process->executable, 0);
}

static void read_start(Reader *reader, const LogEvent *event, size_t length, EventId id) {
    if (length < sizeof(LogStart))
        return;
    Strings strings = {event->data + sizeof(LogStart), event->data + length};
    const char *paths[4];
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (!(paths[i] = next_string(&strings)))
            return;
    Process *process = g_new0(Process, 1);
    memcpy(&process->start, event->data, sizeof(LogStart));
    process->flags = event->flags;
    process->role = process->start.role < TOOL_ROLES ? process->start.role : TOOL_NONE;
    process->stamp = event->stamp;
    process->given_path = paths[1];
    process->directory = paths[2][0] == '/' ? paths[2] : "/";
    process->input_path = paths[3];
    g_autofree char *executable = process_path(process, paths[0]);
    process->executable = !(process->flags & START_UNWATCHED) && paths[0][0] == '/'
                              ? g_canonicalize_filename(executable, "/")
                              : path_resolve(executable);
    process->children = g_ptr_array_new();
    process->outputs = g_ptr_array_new();
    process->arguments = g_ptr_array_new();
    process->variables = g_ptr_array_new();
    for (const char *text; (text = next_string(&strings));)
        g_ptr_array_add(process->arguments->len < process->start.argument_count
                            ? process->arguments
                            : process->variables,
                        (char *)text);
    if ((process->flags & START_UNWATCHED) && (process->flags & START_OWN_FILTER))
        look_up_executable(process);
    process->interpreter = tool_interpreter(process->executable);
    process->first_event = reader->trace->events->len;
    process->end_event = G_MAXUINT;
    process->status = -1;
    link_process(reader, process, id);
}

/* The process that an exit event is about. A `pid` of 0 stands for the shell that system() or
 * popen() started. */
static Process *ended_process(const Reader *reader, const Process *waiter, int pid) {
    if (pid != 0)
        return g_hash_table_lookup(reader->by_pid, GINT_TO_POINTER(pid));
    for (guint i = waiter->children->len; i-- > 0;) {
        Process *child = waiter->children->pdata[i];
        if (child->status < 0 && interpreter_is_shell(child->interpreter))
            return process_final(child);
    }
    return NULL;
}

static void read_exit(Reader *reader, const Process *waiter, const LogEvent *event) {
    LogExit end;
    memcpy(&end, event->data, sizeof end);
    Process *process = ended_process(reader, waiter, end.pid);
    while (process && process->status < 0) {
        process->status = end.status & 0xffff;
        process->end_time = end.time;
        process->end_event = reader->trace->events->len;
        process = process->parent && process->parent->successor == process ? process->parent : NULL;
    }
}

static void read_busy(const Reader *reader, const LogEvent *event) {
    LogBusy busy;
    memcpy(&busy, event->data, sizeof busy);
    Process *process = g_hash_table_lookup(reader->by_pid, GINT_TO_POINTER(busy.pid));
    if (process)
        process->busy_since = busy.since;
}

static void read_other(Reader *reader, Process *process, const LogEvent *raw, size_t length) {
    Event event = {.type = raw->type,
                   .flags = raw->flags,
                   .process = process,
                   .index = reader->trace->events->len,
                   .value = raw->value,
                   .saved_file = raw->saved_file,
                   .used = raw->used,
                   .stamp = raw->stamp,
                   .data = raw->data,
                   .length = length};
    Strings strings = {raw->data, raw->data + length};
    bool has_path = event.type >= EVENT_PROBE;
    if (has_path || event.type == EVENT_REPORT || event.type == EVENT_ENTRY)
        event.data = next_string(&strings);
    event.second = has_path ? next_string(&strings) : NULL;
    if (!event.data || event.stamp.size < 0 || (has_path && event.data[0] != '/') ||
        (event.type == EVENT_TARGET && !event.second) ||
        (event.type == EVENT_TYPED && (event.value < 0 || (size_t)event.value > length)) ||
        (event.type == EVENT_RENAME && (!event.second || event.second[0] != '/')))
        return;
    g_ptr_array_add(reader->trace->events, g_memdup2(&event, sizeof event));
}

static void read_event(Reader *reader, const LogEvent *event, size_t length, EventId id) {
    Process *process = g_hash_table_lookup(reader->by_id, GUINT_TO_POINTER(event->process));
    unsigned type = event->type;
    if (type == EVENT_START)
        read_start(reader, event, length, id);
    else if (!process || type == EVENT_UNFINISHED || type >= EVENT_TYPES)
        return;
    else if (type == EVENT_EXIT && length >= sizeof(LogExit))
        read_exit(reader, process, event);
    else if (type == EVENT_STDERR_TAIL && length >= sizeof(LogTail))
        process->errors = (const LogTail *)event->data;
    else if (type == EVENT_STDOUT_TAIL && length >= sizeof(LogTail))
        g_ptr_array_add(process->outputs, (void *)event->data);
    else if (type == EVENT_BUSY && length >= sizeof(LogBusy))
        read_busy(reader, event);
    else if (type != EVENT_EXIT && type != EVENT_STDERR_TAIL && type != EVENT_STDOUT_TAIL)
        read_other(reader, process, event, length);
}

static void read_events(Trace *trace) {
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
    Reader reader = {trace, by_id, by_pid};
    for (size_t offset = sizeof(LogHeader); offset + sizeof(LogEvent) <= trace->size;) {
        const LogEvent *event = (const LogEvent *)((const char *)trace->header + offset);
        size_t size = event->size;
        size_t length = event->length;
        bool sound = size >= sizeof *event && size % LOG_ALIGNMENT == 0 &&
                     size <= MIN(trace->size - offset, LOG_SEGMENT_SIZE) &&
                     length <= size - sizeof *event;
        if (sound)
            read_event(&reader, event, length, (EventId)(offset / LOG_ALIGNMENT));
        offset += sound ? size : LOG_ALIGNMENT;
    }
}

Trace *trace_read(int log_fd, GError **error) {
    /* The header's `end` may be garbage. If it is too large and the file's second half was never
     * written, only the first segment is read. */
    uint64_t end = 0;
    struct stat st;
    if (fstat(log_fd, &st) < 0 || st.st_size < (off_t)sizeof(LogHeader) ||
        pread(log_fd, &end, sizeof end, offsetof(LogHeader, end)) != sizeof end) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "the event log cannot be read");
        return NULL;
    }
    if (end > (uint64_t)st.st_size && lseek(log_fd, st.st_size / 2, SEEK_DATA) < 0)
        end = LOG_SEGMENT_SIZE;
    size_t size = CLAMP(end, sizeof(LogHeader), (uint64_t)st.st_size);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, log_fd, 0);
    if (mapping == MAP_FAILED)
        return FAIL_ERRNO_WITH(NULL, error, "cannot map the event log");
    g_autoptr(Trace) trace = g_new0(Trace, 1);
    trace->header = mapping;
    trace->size = size;
    trace->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    trace->events = g_ptr_array_new_with_free_func(g_free);
    read_events(trace);
    if (trace->command)
        return g_steal_pointer(&trace);
    error_set(error, AFID_ERROR_DAMAGED, 0, "the command overwrote its event log");
    return NULL;
}

void trace_free(Trace *trace) {
    munmap((void *)trace->header, trace->size);
    g_ptr_array_unref(trace->processes);
    g_ptr_array_unref(trace->events);
    g_free(trace);
}

bool process_within(const Process *process, const Process *ancestor) {
    while (process && process != ancestor)
        process = process->parent;
    return process != NULL;
}

Process *process_final(Process *process) {
    while (process->successor)
        process = process->successor;
    return process;
}

const char *process_script(const Process *process) {
    g_autofree char **arguments = strings_as_vector(process->arguments);
    return interpreter_script(process->interpreter, arguments);
}

char *process_path(const Process *process, const char *path) {
    return path[0] == '/' ? g_strdup(path) : g_build_filename(process->directory, path, NULL);
}

char *trace_tail_text(const LogTail *tail) {
    uint64_t written = tail ? tail->written : 0;
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (written >= LOG_TAIL_SIZE)
        g_string_append_len(bytes, tail->bytes + written % LOG_TAIL_SIZE,
                            (gssize)(LOG_TAIL_SIZE - written % LOG_TAIL_SIZE));
    if (written > 0)
        g_string_append_len(bytes, tail->bytes, (gssize)(written % LOG_TAIL_SIZE));
    return text_from_output(bytes->str, bytes->len);
}
