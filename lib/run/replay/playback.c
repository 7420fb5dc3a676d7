#include "run/replay/playback.h"

#include "base/proc.h"
#include "lang/lang.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/random_request.h"
#include "monitor/eventlog/recorded.h"

#include <arpa/inet.h>

enum {
    SPARE_STREAMS = 1 << 13,
    CLOCK_TICK_MS = 20, /* a file's mtime can lag behind the clock by this much */
    /* A longer stream comes from a loop, whose count says nothing of an edit. */
    MAX_ALIGNED_STREAM = 64,
};

typedef struct {
    AmbientStream head;
    const char *values;
    RecordedStream *slot; /* in the event log; NULL if playback_answer serves it */
    int32_t shift;
    uint32_t taken; /* how many values playback_answer has given */
} Stream;

struct Playback {
    const Ambient *ambient;
    const LogPlayback *shared;
    GBytes *values;
    GPtrArray *streams; /* the recorded ones first */
    guint recorded;
    GHashTable *served; /* by key: the streams that playback_answer serves */
    bool serves_streams;
    uint32_t round;
};

static int32_t shift_of(int32_t drift, int alignment) {
    return alignment == PLAYBACK_ALIGNMENTS ? drift : CLAMP(drift, -alignment, alignment);
}

bool playback_is_new_alignment(const GArray *drift, int alignment) {
    for (guint i = 0; i < drift->len; i++)
        if (abs(g_array_index(drift, int32_t, i)) >= alignment)
            return true;
    return false;
}

static void *reserve(EventLog *log, size_t size, EventId *id) {
    LogEvent *event = eventlog_reserve(log, size, id);
    return event ? event->data : NULL;
}

static bool copy_programs(Playback *playback, EventLog *log) {
    const GPtrArray *programs = playback->ambient->programs;
    LogPlayback *shared = &log->header->playback;
    shared->program_count = MIN(programs->len, AMBIENT_MAX_PROGRAMS);
    RecordedProgram *copy = reserve(log, shared->program_count * sizeof *copy, &shared->programs);
    for (guint i = 0; copy && i < shared->program_count; i++) {
        const AmbientProgram *program = programs->pdata[i];
        copy[i] = (RecordedProgram){recorded_hash_name(program->name), (uint32_t)program->arguments,
                                    program->is_filtered, false};
        playback->serves_streams |= program->is_filtered;
    }
    return copy != NULL;
}

static const AmbientProgram *program_of(const Playback *playback, const Stream *stream) {
    return playback->ambient->programs->pdata[stream->head.program];
}

static uint64_t key_of(const AmbientStream *head) {
    return recorded_stream_key(head->program, head->thread, head->source, head->size);
}

static void add_served(Playback *playback, Stream *stream) {
    uint64_t key = key_of(&stream->head);
    g_hash_table_insert(playback->served, g_memdup2(&key, sizeof key), stream);
}

static bool copy_stream(Playback *playback, EventLog *log, Stream *stream) {
    if (program_of(playback, stream)->is_filtered) {
        add_served(playback, stream);
        return true;
    }
    size_t length = (size_t)stream->head.size * stream->head.count;
    RecordedStream *slot = stream->slot = recorded_find_stream(log, key_of(&stream->head), true);
    void *values = slot ? reserve(log, length, &slot->values) : NULL;
    if (!values)
        return false;
    memcpy(values, stream->values, length);
    slot->count = stream->head.count;
    slot->shift = stream->shift;
    return true;
}

static bool copy_streams(Playback *playback, EventLog *log, const GArray *drift, int alignment) {
    Stream next = {0};
    for (size_t offset = 0;
         playback->streams->len < AMBIENT_MAX_STREAMS &&
         (next.values = ambient_next_stream(playback->values, &offset, &next.head));)
        if (next.head.program < playback->ambient->programs->len)
            g_ptr_array_add(playback->streams, g_memdup2(&next, sizeof next));
    playback->recorded = playback->streams->len;
    LogPlayback *shared = &log->header->playback;
    shared->stream_slots = 2 * playback->recorded + SPARE_STREAMS;
    if (!reserve(log, shared->stream_slots * sizeof(RecordedStream), &shared->streams))
        return false;
    FOR_EACH (Stream, stream, playback->streams) {
        if (drift && stream_index < drift->len)
            stream->shift = shift_of(g_array_index(drift, int32_t, stream_index), alignment);
        if (!copy_stream(playback, log, stream))
            return false;
    }
    return true;
}

static void copy_facts(const Ambient *ambient, EventLog *log, int64_t since) {
    LogPlayback *shared = &log->header->playback;
    shared->has_values = true;
    shared->seed = ambient->seed;
    shared->pid = (int32_t)CLAMP(ambient->pid, 0, INT32_MAX);
    shared->parent = (int32_t)CLAMP(ambient->parent, 0, INT32_MAX);
    g_strlcpy(shared->host, ambient->host ? ambient->host : "", sizeof shared->host);
    for (guint clock = 0; clock < MIN(ambient->clocks->len, SOURCE_CLOCKS); clock++)
        shared->clock_starts[clock] =
            CLAMP(g_array_index(ambient->clocks, int64_t, clock), 0, INT64_MAX / 2);
    recorded_start_clocks(log);
    shared->files_since = since - CLOCK_TICK_MS * NS_PER_MS;
    shared->file_offset =
        shared->clock_starts[CLOCK_REALTIME] ? shared->clock_starts[CLOCK_REALTIME] - since : 0;
}

static void add_host(LogLookup *copy, const char *text) {
    LogHost host = {.family = strchr(text, ':') ? AF_INET6 : AF_INET};
    if (copy->count < LOG_MAX_HOSTS && inet_pton(host.family, text, host.bytes) == 1)
        copy->hosts[copy->count++] = host;
}

static void copy_lookups(const GPtrArray *lookups, EventLog *log) {
    LogPlayback *shared = &log->header->playback;
    shared->lookup_count = MIN(lookups->len, LOG_MAX_LOOKUPS);
    LogLookup *copy = reserve(log, shared->lookup_count * sizeof *copy, &shared->lookups);
    for (guint i = 0; copy && i < shared->lookup_count; i++, copy++) {
        const Lookup *lookup = lookups->pdata[i];
        copy->is_reverse = lookup->reverse;
        copy->family = (int32_t)lookup->family;
        copy->error = (int32_t)lookup->error;
        g_strlcpy(copy->name, lookup->name, sizeof copy->name);
        g_strlcpy(copy->canonical, lookup->canonical ? lookup->canonical : "",
                  sizeof copy->canonical);
        if (lookup->reverse)
            add_host(copy, lookup->name);
        FOR_EACH (const char, address, lookup->addresses)
            add_host(copy, address);
    }
}

Playback *playback_new(const ReplayRequest *request, EventLog *log, int64_t since,
                       const GArray *drift, int alignment, GError **error) {
    const Ambient *ambient = request->test_case->ambient;
    Playback *playback = g_new0(Playback, 1);
    *playback =
        (Playback){.ambient = ambient,
                   .shared = &log->header->playback,
                   .streams = g_ptr_array_new_with_free_func(g_free),
                   .served = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    if (request->test_case->network)
        copy_lookups(request->test_case->network->lookups, log);
    if (!ambient)
        return playback;
    playback->values = replay_read_content(request, ambient->values, error);
    if (playback->values &&
        ((copy_programs(playback, log) && copy_streams(playback, log, drift, alignment)) ||
         FAIL(error, "the recorded values of the case do not fit into the event log"))) {
        copy_facts(ambient, log, since);
        return playback;
    }
    playback_free(playback);
    return NULL;
}

void playback_free(Playback *playback) {
    g_bytes_unref(playback->values);
    g_ptr_array_unref(playback->streams);
    g_hash_table_unref(playback->served);
    g_free(playback);
}

unsigned playback_filter_scope(const Playback *playback) {
    return playback->serves_streams ? FILTER_RANDOM : 0;
}

static bool find_served_program(const Playback *playback, const Request *request,
                                uint32_t *number) {
    g_autofree char *executable = g_file_read_link(proc_path(request->thread, "exe").text, NULL);
    FOR_EACH (const AmbientProgram, program, playback->ambient->programs) {
        *number = program_index;
        if (executable && program->is_filtered && strcmp(program->name, path_name(executable)) == 0)
            return true;
    }
    return false;
}

static Stream *served_stream(Playback *playback, AmbientStream head) {
    if (playback->round != playback->shared->round)
        FOR_EACH (Stream, stream, playback->streams)
            stream->taken = 0;
    playback->round = playback->shared->round;
    uint64_t key = key_of(&head);
    Stream *stream = g_hash_table_lookup(playback->served, &key);
    if (stream || playback->streams->len >= playback->recorded + SPARE_STREAMS)
        return stream;
    g_ptr_array_add(playback->streams, stream = g_new0(Stream, 1));
    stream->head = head;
    add_served(playback, stream);
    return stream;
}

static bool answer_random(Playback *playback, const Request *request) {
    size_t size = random_request_size(request);
    AmbientStream head = {.source = request->call->kind == SYSCALL_RANDOM ? SOURCE_GETRANDOM
                                                                          : SOURCE_DEVICE,
                          .size = (uint32_t)size};
    Stream *stream = size > 0 && size <= SOURCE_MAX_RANDOM &&
                             find_served_program(playback, request, &head.program)
                         ? served_stream(playback, head)
                         : NULL;
    if (!stream)
        return false;
    int64_t index = (int64_t)stream->taken++ - stream->shift;
    g_autofree char *bytes = g_malloc(size);
    if (index >= 0 && index < stream->head.count && stream->head.size == size)
        memcpy(bytes, stream->values + (size_t)index * size, size);
    else
        recorded_generate_missing(playback->ambient->seed, key_of(&head), (uint64_t)index, bytes,
                                  size);
    random_request_answer(request, bytes, size);
    return true;
}

bool playback_answer(Playback *playback, const Request *request) {
    if (!playback->serves_streams)
        return false;
    if (request->call->kind != SYSCALL_OPEN)
        return answer_random(playback, request);
    char path[sizeof "/dev/urandom"];
    uint32_t number = 0;
    return request_string(request, request_argument(request, request->call->path), path,
                          sizeof path) &&
           path_below(path, "/dev") && find_served_program(playback, request, &number) &&
           random_request_open(request, path);
}

/* Whether a difference in the stream's count points to an edit. It does not for the monotonic
 * clocks of runtimes, which read them a different number of times in each run. */
static bool counts_for_drift(const Playback *playback, const Stream *stream) {
    const AmbientStream *head = &stream->head;
    const Language *language =
        language_of_interpreter(tool_interpreter(program_of(playback, stream)->name));
    bool is_for_pacing = head->source < SOURCE_CLOCKS &&
                         source_clock(head->source) != CLOCK_REALTIME &&
                         (head->thread != 0 || (language && language->paces_by_clock));
    return !is_for_pacing && head->source < SOURCE_FIRST_FACT && head->count <= MAX_ALIGNED_STREAM;
}

GArray *playback_drift(const Playback *playback) {
    GArray *drift = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (guint i = 0; i < playback->recorded; i++) {
        const Stream *stream = playback->streams->pdata[i];
        int64_t taken = MIN(stream->slot ? stream->slot->taken : stream->taken, INT32_MAX);
        int32_t difference = taken > 0 && counts_for_drift(playback, stream)
                                 ? (int32_t)(taken - stream->head.count)
                                 : 0;
        g_array_append_val(drift, difference);
    }
    return drift;
}

bool playback_made_up_time(const Playback *playback) {
    return playback->shared->made_up_time != 0;
}
