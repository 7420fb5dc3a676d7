#include "overhead/perf/ring.h"

/* A sample starts with this, and every other record ends with it. */
typedef struct {
    uint32_t pid;
    uint32_t tid;
    uint64_t time;
} Origin;

typedef struct {
    uint32_t pid;
    uint32_t tid;
    uint64_t address;
    uint64_t size;
    uint64_t offset;
} MappingBody;

typedef struct {
    uint32_t pid;
    uint32_t parent;
    uint32_t tid;
    uint32_t parent_tid;
} TaskBody;

typedef struct {
    uint64_t id;
    uint64_t count;
} LostBody;

/* The bytes of a record that are yet to be parsed. */
typedef struct {
    const char *at;
    size_t size;
} Unparsed;

void ring_choose_format(struct perf_event_attr *attributes) {
    /* The innermost user frame of the call chain needs no frame pointer, and is there for a sample
     * in the kernel too. */
    attributes->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
    attributes->exclude_callchain_kernel = 1;
    attributes->sample_max_stack = 1;
    attributes->sample_id_all = 1;
    attributes->mmap = attributes->comm = attributes->comm_exec = attributes->task = 1;
    attributes->context_switch = 1;
    attributes->use_clockid = 1;
    attributes->clockid = CLOCK_MONOTONIC;
}

static bool take(Unparsed *rest, void *into, size_t size) {
    if (rest->size < size)
        return false;
    memcpy(into, rest->at, size);
    *rest = (Unparsed){rest->at + size, rest->size - size};
    return true;
}

static bool take_last(Unparsed *rest, void *into, size_t size) {
    if (rest->size < size)
        return false;
    rest->size -= size;
    memcpy(into, rest->at + rest->size, size);
    return true;
}

static bool parse_sample(Unparsed rest, RingRecord *record) {
    uint64_t depth = 0;
    if (!take(&rest, &depth, sizeof depth))
        return false;
    record->kind = RING_SAMPLE;
    for (uint64_t entry; depth-- > 0 && !record->address && take(&rest, &entry, sizeof entry);)
        record->address = entry < PERF_CONTEXT_MAX ? entry : 0;
    return true;
}

static bool parse_mapping(Unparsed rest, RingRecord *record) {
    MappingBody body;
    if (!take(&rest, &body, sizeof body) || !memchr(rest.at, '\0', rest.size))
        return false;
    record->kind = RING_MAPPING;
    record->address = body.address;
    record->size = body.size;
    record->offset = body.offset;
    record->path = g_intern_string(rest.at);
    return true;
}

/* The Origin of a fork names the parent, so the ids are taken from the body. */
static bool parse_task(Unparsed rest, RingRecordKind kind, RingRecord *record) {
    TaskBody body;
    if (!take(&rest, &body, sizeof body))
        return false;
    record->kind = kind;
    record->pid = body.pid;
    record->tid = body.tid;
    record->parent = body.parent;
    return true;
}

static bool parse_lost(Unparsed rest, RingRecord *record) {
    LostBody body;
    if (!take(&rest, &body, sizeof body))
        return false;
    record->kind = RING_LOST;
    record->size = body.count;
    return true;
}

static bool parse(const struct perf_event_header *header, Unparsed rest, RingRecord *record) {
    Origin origin;
    if (!(header->type == PERF_RECORD_SAMPLE ? take : take_last)(&rest, &origin, sizeof origin))
        return false;
    *record = (RingRecord){.pid = origin.pid, .tid = origin.tid, .time = (int64_t)origin.time};
    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        return parse_sample(rest, record);
    case PERF_RECORD_MMAP:
        return parse_mapping(rest, record);
    case PERF_RECORD_FORK:
        return parse_task(rest, RING_FORK, record);
    case PERF_RECORD_EXIT:
        return parse_task(rest, RING_EXIT, record);
    case PERF_RECORD_LOST:
        return parse_lost(rest, record);
    case PERF_RECORD_COMM:
        record->kind = RING_EXEC;
        return header->misc & PERF_RECORD_MISC_COMM_EXEC;
    case PERF_RECORD_SWITCH:
        record->kind =
            header->misc & PERF_RECORD_MISC_SWITCH_OUT ? RING_SWITCH_OUT : RING_SWITCH_IN;
        return true;
    default:
        return false;
    }
}

/* A record may wrap around the end of the ring. */
static void copy_out(const struct perf_event_mmap_page *ring, uint64_t position, void *into,
                     size_t size) {
    const char *data = (const char *)ring + ring->data_offset;
    size_t start = position % ring->data_size;
    size_t first = MIN(size, ring->data_size - start);
    memcpy(into, data + start, first);
    memcpy((char *)into + first, data, size - first);
}

void ring_drain(struct perf_event_mmap_page *ring, GArray *records) {
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header;
    char body[UINT16_MAX];
    for (uint64_t tail = ring->data_tail; head - tail >= sizeof header; tail += header.size) {
        copy_out(ring, tail, &header, sizeof header);
        if (header.size < sizeof header || header.size > MIN(head - tail, ring->data_size))
            break;
        Unparsed rest = {body, header.size - sizeof header};
        copy_out(ring, tail + sizeof header, body, rest.size);
        RingRecord record;
        if (parse(&header, rest, &record))
            g_array_append_val(records, record);
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}
