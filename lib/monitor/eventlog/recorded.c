#include "monitor/eventlog/recorded.h"

#include "base/hash.h"
#include "base/paths.h"

#include <string.h>

enum {
    MAX_PROBES = 128
};

uint32_t recorded_hash_name(const char *executable) {
    const char *name = path_name(executable);
    return (uint32_t)hash_mix(hash_bytes(0, name, strlen(name)), 0);
}

uint32_t recorded_hash_arguments(char *const *arguments) {
    uint64_t hash = 0;
    for (size_t i = 1; arguments[0] && arguments[i]; i++)
        hash = hash_bytes(hash, arguments[i], strlen(arguments[i]));
    return (uint32_t)hash_mix(hash, 0);
}

static void *data_of(EventLog *log, EventId id) {
    LogEvent *event = id ? eventlog_event(log, id) : NULL;
    return event ? event->data : NULL;
}

uint32_t recorded_claim_program(EventLog *log, const char *executable, char *const *arguments,
                                bool *is_filtered) {
    LogPlayback *playback = &log->header->playback;
    RecordedProgram *programs = data_of(log, playback->programs);
    uint32_t name = recorded_hash_name(executable);
    uint32_t given = recorded_hash_arguments(arguments);
    for (int by_name_alone = 0; programs && by_name_alone <= 1; by_name_alone++)
        for (uint32_t i = 0; i < playback->program_count; i++) {
            RecordedProgram *program = &programs[i];
            if (program->name != name || !(by_name_alone || program->arguments == given))
                continue;
            *is_filtered = program->is_filtered;
            if (program->is_filtered || !atomic_exchange(&program->is_claimed, true))
                return i;
        }
    return playback->program_count + playback->unknown_programs++;
}

uint64_t recorded_stream_key(uint32_t program, uint64_t thread, ValueSource source, size_t size) {
    return hash_mix(hash_mix(program, thread), (uint64_t)size << 8 | source) | 1;
}

RecordedStream *recorded_find_stream(EventLog *log, uint64_t key, bool add) {
    const LogPlayback *playback = &log->header->playback;
    RecordedStream *streams = playback->stream_slots ? data_of(log, playback->streams) : NULL;
    for (uint64_t probe = 0; streams && probe < MAX_PROBES; probe++) {
        RecordedStream *stream = &streams[((key >> 1) + probe) % playback->stream_slots];
        uint64_t found = stream->key;
        if (found == 0 && !add)
            return NULL;
        if ((found == 0 && atomic_compare_exchange_strong(&stream->key, &found, key)) ||
            found == key)
            return stream;
    }
    return NULL;
}

const void *recorded_value(EventLog *log, const RecordedStream *stream, int64_t index,
                           size_t size) {
    const char *values =
        stream && index >= 0 && index < stream->count ? data_of(log, stream->values) : NULL;
    return values ? values + (size_t)index * size : NULL;
}

void recorded_generate_missing(int64_t seed, uint64_t key, uint64_t index, void *bytes,
                               size_t size) {
    uint64_t call = hash_mix(hash_mix((uint64_t)seed, key), index);
    for (size_t done = 0; done < size; done += sizeof call) {
        uint64_t word = hash_mix(call, done);
        size_t part = size - done < sizeof word ? size - done : sizeof word;
        for (size_t i = 0; i < part; i++, word >>= 8)
            ((unsigned char *)bytes)[done + i] = (unsigned char)word;
    }
}

static bool answers(const LogLookup *lookup, const LogLookup *question) {
    return lookup->is_reverse == question->is_reverse &&
           (question->is_reverse ? memcmp(lookup->hosts, question->hosts, sizeof(LogHost)) == 0
                                 : strcmp(lookup->name, question->name) == 0);
}

const LogLookup *recorded_find_lookup(EventLog *log, const LogLookup *question) {
    const LogPlayback *playback = &log->header->playback;
    LogLookup *lookups = data_of(log, playback->lookups);
    const LogLookup *last = NULL;
    const LogLookup *other = NULL;
    for (uint32_t i = 0; lookups && i < playback->lookup_count; i++) {
        LogLookup *lookup = &lookups[i];
        if (!answers(lookup, question))
            continue;
        if (lookup->family != question->family)
            other = other && !other->error ? other : lookup;
        else if (!atomic_exchange(&lookup->is_taken, true))
            return lookup;
        else
            last = lookup;
    }
    return last ? last : other;
}

void recorded_start_clocks(EventLog *log) {
    LogPlayback *playback = &log->header->playback;
    for (clockid_t clock = 0; clock < SOURCE_CLOCKS; clock++)
        if (source_clock_passes(clock) && playback->clock_starts[clock] > 0)
            playback->clock_offsets[clock] = playback->clock_starts[clock] - clock_now(clock);
}

void recorded_rewind(EventLog *log) {
    LogPlayback *playback = &log->header->playback;
    RecordedProgram *programs = data_of(log, playback->programs);
    RecordedStream *streams = data_of(log, playback->streams);
    for (uint32_t i = 0; programs && i < playback->program_count; i++)
        programs[i].is_claimed = false;
    for (uint32_t i = 0; streams && i < playback->stream_slots; i++)
        streams[i].taken = 0;
    LogLookup *lookups = data_of(log, playback->lookups);
    for (uint32_t i = 0; lookups && i < playback->lookup_count; i++)
        lookups[i].is_taken = false;
    playback->unknown_programs = 0;
    playback->pid_count = 0;
    playback->has_begun = false;
    playback->delayed = 0;
    recorded_start_clocks(log);
    playback->round++;
}

LogPid *recorded_add_pid(LogPlayback *playback, int32_t seen) {
    uint32_t index =
        seen > 0 && playback->pid_count < LOG_MAX_PIDS ? playback->pid_count++ : UINT32_MAX;
    if (index >= LOG_MAX_PIDS)
        return NULL;
    playback->pids[index].real = 0;
    playback->pids[index].seen = seen;
    return &playback->pids[index];
}
