/* Adds to a case the clock readings, random bytes, process ids and host name that its programs got,
 * and the machine's time zone. */
#include "capture/recording.h"

#include "monitor/eventlog/recorded.h"

#include <sys/utsname.h>

typedef struct {
    AmbientStream head;
    GByteArray *values;
} Stream;

typedef struct {
    const Capture *capture;
    const Process *top;
    Ambient *ambient;
    GHashTable *numbers; /* by Process: its index in the programs, plus 1 */
    GHashTable *by_key;
    GPtrArray *streams;
    size_t size;
    bool lacks_random;
} Collector;

static void stream_free(Stream *stream) {
    g_byte_array_unref(stream->values);
    g_free(stream);
}

/* Returns 1 + the program's index, or 0 past the limit. Under the seccomp monitor, all processes of
 * one name share an entry. */
static guint add_program(const Capture *capture, Ambient *ambient, const Process *process) {
    bool is_filtered = process->flags & START_FILTERED;
    const char *name = path_name(process->executable);
    for (guint i = 0; is_filtered && i < ambient->programs->len; i++) {
        const AmbientProgram *known = ambient->programs->pdata[i];
        if (known->is_filtered && strcmp(known->name, name) == 0)
            return i + 1;
    }
    if (ambient->programs->len >= AMBIENT_MAX_PROGRAMS)
        return 0;
    g_autoptr(GPtrArray) masked = strings_new();
    strings_add_all(masked, process->arguments);
    mask_arguments(capture->mask, masked);
    g_autofree char **arguments = strings_as_vector(masked);
    AmbientProgram *program = ambient_program_new();
    *program = (AmbientProgram){g_strdup(name), recorded_hash_arguments(arguments), is_filtered};
    g_ptr_array_add(ambient->programs, program);
    return ambient->programs->len;
}

static void list_programs(Collector *collector, const GPtrArray *events) {
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Event, event, events)
        g_hash_table_add(readers, event->process);
    FOR_EACH (Process, process, collector->capture->trace->processes) {
        bool is_filtered = (process->flags & START_FILTERED) && !process->call &&
                           process_within(process, collector->top);
        if (is_filtered || g_hash_table_contains(readers, process))
            g_hash_table_insert(
                collector->numbers, process,
                GUINT_TO_POINTER(add_program(collector->capture, collector->ambient, process)));
    }
}

static Stream *stream_for(Collector *collector, AmbientStream head) {
    uint64_t key = recorded_stream_key(head.program, head.thread, head.source, head.size);
    Stream *stream = g_hash_table_lookup(collector->by_key, &key);
    if (stream || collector->streams->len >= AMBIENT_MAX_STREAMS)
        return stream;
    stream = g_new(Stream, 1);
    *stream = (Stream){head, g_byte_array_new()};
    g_ptr_array_add(collector->streams, stream);
    g_hash_table_insert(collector->by_key, g_memdup2(&key, sizeof key), stream);
    return stream;
}

/* Once a stream has lost a value, it must get no later one, which would take the lost one's place.
 * That holds because all its values have one size, and the space left only shrinks. */
static void add_values(Collector *collector, AmbientStream head, const char *bytes, size_t size) {
    Ambient *ambient = collector->ambient;
    bool is_random = source_is_random(head.source);
    bool fits = collector->size + size <= AMBIENT_MAX_VALUES &&
                (!is_random ||
                 ambient->random_size + (int64_t)size <= collector->capture->settings->max_random);
    Stream *stream = fits ? stream_for(collector, head) : NULL;
    if (!stream || stream->values->len + size > SOURCE_MAX_RANDOM) {
        collector->lacks_random |= is_random;
        return;
    }
    g_byte_array_append(stream->values, (const guint8 *)bytes, (guint)size);
    stream->head.count += (uint32_t)(size / head.size);
    collector->size += size;
    ambient->random_size += is_random ? (int64_t)size : 0;
    ambient->readings += head.source < SOURCE_FIRST_RANDOM ? (int64_t)(size / head.size) : 0;
}

/* Moves a clock's start back to a reading that is earlier. The run's clock may have been faked, or
 * the machine's clock set since. */
static void correct_start(Ambient *ambient, ValueSource source, const char *bytes) {
    int64_t reading = 0;
    memcpy(&reading, bytes, sizeof reading);
    int64_t *start = &g_array_index(ambient->clocks, int64_t, source_clock(source));
    if (reading > 0 && reading < *start - 2 * NS_PER_S)
        *start = reading;
}

static void take_event(Collector *collector, const Event *event) {
    Ambient *ambient = collector->ambient;
    LogValues values;
    memcpy(&values, event->data, sizeof values);
    const char *bytes = event->data + sizeof values;
    size_t size = event->length - sizeof values;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(collector->numbers, event->process));
    ValueSource source = (ValueSource)event->value;
    if (number == 0 || size == 0 || values.size == 0 || size % values.size != 0 ||
        (source < SOURCE_FIRST_RANDOM && values.size != sizeof(int64_t)))
        return;
    bool is_own = values.thread == 0 && event->process->start.pid == collector->top->start.pid;
    int32_t pid = 0;
    memcpy(&pid, bytes, MIN(size, sizeof pid));
    if (source < SOURCE_FIRST_RANDOM)
        correct_start(ambient, source, bytes);
    if (source == SOURCE_HOST)
        string_replace(&ambient->host, g_strndup(bytes, MIN(size, HOST_NAME_MAX)));
    else if (source >= SOURCE_FIRST_FACT && is_own)
        *(source == SOURCE_PID ? &ambient->pid : &ambient->parent) = pid;
    else if (source != SOURCE_PARENT_PID)
        add_values(collector,
                   (AmbientStream){values.thread, number - 1, source, (uint32_t)values.size, 0},
                   bytes, size);
}

static void note_clocks(Ambient *ambient, const Process *process) {
    int64_t ago = (int64_t)((uint64_t)clock_now(CLOCK_MONOTONIC) - (uint64_t)process->start.time);
    for (clockid_t clock = 0; clock < SOURCE_CLOCKS; clock++) {
        int64_t start = source_clock_passes(clock) ? MAX(clock_now(clock) - MAX(ago, 0), 1) : 0;
        g_array_append_val(ambient->clocks, start);
    }
}

static void keep_zone(const Capture *capture, Ambient *ambient) {
    g_autoptr(GBytes) zone = ambient_read_zone_file(AMBIENT_ZONE_FILE);
    g_autoptr(GBytes) name = ambient_read_zone_file(AMBIENT_ZONE_NAME_FILE);
    if (zone)
        ambient->zone =
            spool_keep_bytes(capture->writer, g_bytes_get_data(zone, NULL), g_bytes_get_size(zone));
    if (name)
        ambient->zone_name = g_strndup(g_bytes_get_data(name, NULL), g_bytes_get_size(name));
    ambient->zone_link = g_file_read_link(AMBIENT_ZONE_FILE, NULL);
}

static void keep_values(const Collector *collector) {
    g_autoptr(GByteArray) all = g_byte_array_new();
    FOR_EACH (const Stream, stream, collector->streams) {
        g_byte_array_append(all, (const guint8 *)&stream->head, sizeof stream->head);
        g_byte_array_append(all, stream->values->data, stream->values->len);
    }
    if (all->len > 0)
        collector->ambient->values =
            spool_keep_bytes(collector->capture->writer, all->data, all->len);
}

static void note_gaps(const Collector *collector, Case *test_case) {
    const Capture *capture = collector->capture;
    g_autofree char *limit = text_size(capture->settings->max_random);
    if (collector->lacks_random)
        g_ptr_array_add(test_case->gaps,
                        g_strdup_printf("it took more random bytes than capture.max-random = %s, "
                                        "and a replay makes up the rest",
                                        limit));
    else if ((capture->trace->header->flags & LOG_RANDOM_LOST) &&
             collector->top->start.pid == capture->trace->command->start.pid)
        strings_add_once(test_case->gaps,
                         "it took more random bytes than are recorded, and a replay makes up the "
                         "rest");
}

void capture_ambient(const Capture *capture, const Process *process, Case *test_case) {
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    FOR_EACH (Event, event, capture->trace->events)
        if (event->type == EVENT_VALUES && event->length >= sizeof(LogValues) &&
            (unsigned)event->value < SOURCES && process_within(event->process, process))
            g_ptr_array_add(events, event);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free);
    Ambient *ambient = test_case->ambient = ambient_new();
    Collector collector = {capture, process, ambient, numbers, by_key, streams, 0, false};
    ambient->seed = (int64_t)g_random_int() << 16 ^ g_random_int();
    note_clocks(ambient, process);
    list_programs(&collector, events);
    FOR_EACH (const Event, event, events)
        take_event(&collector, event);
    /* The seccomp monitor does not see a program ask for the host name, so it is always stored. */
    struct utsname names;
    FOR_EACH (const AmbientProgram, program, ambient->programs)
        if (program->is_filtered && !ambient->host && uname(&names) == 0)
            ambient->host = g_strdup(names.nodename);
    keep_values(&collector);
    keep_zone(capture, ambient);
    note_gaps(&collector, test_case);
}
