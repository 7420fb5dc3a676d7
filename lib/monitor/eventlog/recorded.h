/* The recorded values of a case (value_sources.h), as they lie in the event log of its replay. The
 * replay writes them there, and the playback library in each of its programs takes them. Safe
 * wherever eventlog.h is. */
#pragma once

#include "monitor/eventlog/eventlog.h"

/* A program of the failing run that took values. */
typedef struct {
    uint32_t name; /* recorded_hash_name */
    uint32_t arguments;
    /* It ran under the seccomp monitor, so the replay's listener gives its random bytes. */
    uint32_t is_filtered;
    _Atomic uint32_t is_claimed;
} RecordedProgram;

/* A slot in a hash table. A stream that was not recorded gets one when it is first asked for. */
typedef struct {
    _Atomic uint64_t key;
    EventId values; /* the event whose data is the `count` values */
    uint32_t count;
    int32_t shift; /* how many calls to treat as added by an edit; if negative, as removed */
    _Atomic uint32_t taken;
} RecordedStream;

uint32_t recorded_hash_name(const char *executable);
/* Leaves out argv[0], because a debugger changes it. */
uint32_t recorded_hash_arguments(char *const *arguments);

/* Returns the number of the recorded program that a starting program corresponds to: the next
 * unclaimed one with its name, and if possible with its arguments. If there is none, returns a
 * number that no other program has. */
uint32_t recorded_claim_program(EventLog *log, const char *executable, char *const *arguments,
                                bool *is_filtered);

uint64_t recorded_stream_key(uint32_t program, uint64_t thread, ValueSource source, size_t size);

/* Returns NULL if the stream is missing and `add` is false, or if the table is full. */
RecordedStream *recorded_find_stream(EventLog *log, uint64_t key, bool add);

/* Returns the recorded value for call `index` of the stream, or NULL. */
const void *recorded_value(EventLog *log, const RecordedStream *stream, int64_t index, size_t size);

/* Generates repeatable bytes for call `index` of a stream that has no recorded value for it. */
void recorded_generate_missing(int64_t seed, uint64_t key, uint64_t index, void *bytes,
                               size_t size);

/* Returns the next recorded answer to a host look-up, or the last one again. If there is none for
 * the address family that was asked for, one for another family is used. Returns NULL if there is
 * none at all. */
const LogLookup *recorded_find_lookup(EventLog *log, const LogLookup *question);

/* Sets the clocks to the recorded start. */
void recorded_start_clocks(EventLog *log);

/* Resets the playback to its state before the first program began. */
void recorded_rewind(EventLog *log);

/* Adds a recorded process id to the table that maps them to real ones. The caller fills in the real
 * id. Returns NULL if `seen` is not positive or the table is full. */
LogPid *recorded_add_pid(LogPlayback *playback, int32_t seen);
