/* What a run got from its surroundings besides files: time, randomness and identity.
 *
 * Ambient.values is a series of streams, one for each program, thread and source
 * (monitor/eventlog/value_sources.h). Each is an AmbientStream, little-endian, followed by its
 * values without padding. */
#pragma once

#include "util/record.h"

enum {
    AMBIENT_MAX_PROGRAMS = 4096,
    AMBIENT_MAX_STREAMS = 1 << 15,
    AMBIENT_MAX_VALUES = 16 << 20, /* bytes */
};

typedef struct {
    uint64_t thread;  /* its label; 0 for the main thread */
    uint32_t program; /* an index into Ambient.programs */
    uint32_t source;
    uint32_t size; /* of each value */
    uint32_t count;
} AmbientStream;

/* A program that asked for such values. */
typedef struct {
    char *name;
    int64_t arguments; /* recorded_hash_arguments */
    bool is_filtered;  /* it ran under the seccomp monitor, so all of its name share this entry */
} AmbientProgram;
DECLARE_RECORD(AmbientProgram, ambient_program)

typedef struct {
    int64_t seed;        /* of the random bytes that were not recorded */
    GArray *clocks;      /* by clock ID: each clock's reading at the start, or 0 */
    GPtrArray *programs; /* in the order of their start */
    char *values;        /* a content */
    int64_t readings;    /* the number of clock readings in `values` */
    int64_t random_size; /* bytes */
    int64_t pid;         /* 0, like the next two, unless it was asked for */
    int64_t parent;
    char *host;
    char *zone;      /* a content: /etc/localtime; NULL if there was none */
    char *zone_link; /* its target, if it was a symlink */
    char *zone_name; /* the text of /etc/timezone */
} Ambient;
DECLARE_RECORD(Ambient, ambient)

/* Reads the stream at *offset, moves past it, and returns its values. NULL at the end, or at
 * damage. */
const void *ambient_next_stream(GBytes *values, size_t *offset, AmbientStream *stream);

/* The time of day at the start, in nanoseconds since the epoch. */
int64_t ambient_started(const Ambient *ambient);

/* The zone's name for people, as far as it has one; else NULL. */
char *ambient_zone_name(const Ambient *ambient);

#define AMBIENT_ZONE_FILE "/etc/localtime"
#define AMBIENT_ZONE_NAME_FILE "/etc/timezone"

/* The present content of one of those two files; NULL if it is missing or over 1 MB. */
GBytes *ambient_read_zone_file(const char *path);
