#include "model/ambient.h"

#include "monitor/eventlog/value_sources.h"

enum {
    MAX_ZONE_FILE = 1 << 20
};

DEFINE_RECORD(AmbientProgram, ambient_program, FIELD(AmbientProgram, name, NAME),
              FIELD(AmbientProgram, arguments, NUMBER),
              FIELD_AS(AmbientProgram, is_filtered, "sealed", FLAG));

DEFINE_RECORD(Ambient, ambient, FIELD(Ambient, seed, NUMBER), FIELD(Ambient, clocks, NUMBERS),
              FIELD_OF(Ambient, programs, RECORDS, &ambient_program_schema),
              FIELD(Ambient, values, TEXT), FIELD(Ambient, readings, NUMBER),
              FIELD(Ambient, random_size, NUMBER), FIELD(Ambient, pid, NUMBER),
              FIELD(Ambient, parent, NUMBER), FIELD(Ambient, host, TEXT),
              FIELD(Ambient, zone, TEXT), FIELD(Ambient, zone_link, TEXT),
              FIELD(Ambient, zone_name, TEXT));

const void *ambient_next_stream(GBytes *values, size_t *offset, AmbientStream *stream) {
    gsize size = 0;
    const char *bytes = g_bytes_get_data(values, &size);
    if (size - *offset < sizeof *stream)
        return NULL;
    memcpy(stream, bytes + *offset, sizeof *stream);
    size_t start = *offset + sizeof *stream;
    uint64_t length = (uint64_t)stream->size * stream->count;
    if (length > size - start || length > SOURCE_MAX_RANDOM || stream->source >= SOURCES)
        return NULL;
    *offset = start + length;
    return bytes + start;
}

int64_t ambient_started(const Ambient *ambient) {
    return ambient->clocks->len > 0 ? g_array_index(ambient->clocks, int64_t, CLOCK_REALTIME) : 0;
}

char *ambient_zone_name(const Ambient *ambient) {
    const char *below = ambient->zone_link ? strstr(ambient->zone_link, "zoneinfo/") : NULL;
    if (below)
        return g_strdup(below + strlen("zoneinfo/"));
    return ambient->zone_name ? g_strstrip(g_strdup(ambient->zone_name)) : NULL;
}

GBytes *ambient_read_zone_file(const char *path) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    char *bytes = NULL;
    gsize size = 0;
    return S_ISREG(stamp.mode) && stamp.size <= MAX_ZONE_FILE &&
                   g_file_get_contents(path, &bytes, &size, NULL)
               ? g_bytes_new_take(bytes, size)
               : NULL;
}
