/* Reads the records that the kernel writes to a perf ring buffer. */
#pragma once

#include "util/util.h"

#include <linux/perf_event.h>

typedef enum {
    RING_SAMPLE,
    RING_MAPPING, /* of code */
    RING_EXEC,
    RING_FORK, /* of a process or a thread */
    RING_EXIT,
    RING_SWITCH_IN,
    RING_SWITCH_OUT,
    RING_LOST,
} RingRecordKind;

typedef struct {
    RingRecordKind kind;
    uint32_t pid;
    uint32_t tid;
    uint32_t parent; /* RING_FORK: the process that forked */
    int64_t time;    /* of CLOCK_MONOTONIC */
    /* RING_SAMPLE: where the thread is in user mode, also while the kernel works for it; 0 if that
     * is unknown. RING_MAPPING: the start. */
    uint64_t address;
    uint64_t size;    /* RING_MAPPING: bytes. RING_LOST: records */
    uint64_t offset;  /* RING_MAPPING: in the file */
    const char *path; /* RING_MAPPING: interned */
} RingRecord;

/* Asks for the records and the fields that ring_drain understands. */
void ring_choose_format(struct perf_event_attr *attributes);

/* Appends what is new to `records`, and gives the space back to the kernel. `ring` is the start of
 * the mapping. Records of other kinds, and those that make no sense, are passed over. */
void ring_drain(struct perf_event_mmap_page *ring, GArray *records);
