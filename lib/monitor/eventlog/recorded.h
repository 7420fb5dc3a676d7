/* The recorded values of a case, as they lie in the event log of its replay. The replay lays them
 * out, and the library inside its programs takes them. As safe as eventlog.h. */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* A program of the failing run that took values. */
typedef struct {
    uint32_t name; /* recorded_hash_name */
    uint32_t arguments;
    uint32_t is_filtered; /* its random bytes come from the replay's listener */
    _Atomic uint32_t is_claimed;
} RecordedProgram;

/* A slot in a hash table. A stream that was not recorded gets one when it is first asked for. */
typedef struct {
    _Atomic uint64_t key;
    EventId values; /* `count` of them, one after the other, are this event's data */
    uint32_t count;
    int32_t shift; /* how many calls are taken for new ones; or, negated, for removed ones */
    _Atomic uint32_t taken;
} RecordedStream;

uint32_t recorded_hash_name(const char *executable);
/* The first is left out, as a debugger changes it. */
uint32_t recorded_hash_arguments(char *const *arguments);

/* The number of the recorded program that a starting one stands for: the next of that name, and if
 * possible with those arguments. Failing that, a number that no other has. */
uint32_t recorded_claim_program(EventLog *log, const char *executable, char *const *arguments,
                                bool *is_filtered);

uint64_t recorded_stream_key(uint32_t program, uint64_t thread, ValueSource source, size_t size);

/* NULL if the stream is not there and not to be added, or the table is full. */
RecordedStream *recorded_find_stream(EventLog *log, uint64_t key, bool add);

/* The recorded value for call `index` of the stream, or NULL. */
const void *recorded_value(EventLog *log, const RecordedStream *stream, int64_t index, size_t size);

/* The bytes for call `index` of a stream that has no recorded value for it. */
void recorded_generate_missing(int64_t seed, uint64_t key, uint64_t index, void *bytes,
                               size_t size);

/* The next recorded answer to the question, or the last again. One for any family will do for want
 * of one for that asked for. NULL if there is none. */
const LogLookup *recorded_find_lookup(EventLog *log, const LogLookup *question);

/* Sets the clocks to the recorded start. */
void recorded_start_clocks(EventLog *log);

/* Makes all as it was before the first program began. */
void recorded_rewind(EventLog *log);

/* Adds a recorded process id to the table that maps them to real ones. The caller fills in the real
 * id. Returns NULL if `seen` is not positive or the table is full. */
LogPid *recorded_add_pid(LogPlayback *playback, int32_t seen);
