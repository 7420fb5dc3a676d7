#include "monitor/eventlog/eventlog.h"

#include "base/hash.h"
#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

_Static_assert(sizeof(LogHeader) < LOG_SEGMENT_SIZE, "the header lies in the first segment");

enum {
    MAX_PROBES = 64,
    BATCH_SIZE = 64 << 10,
    POPULATE_WRITE = 23, /* for madvise, since Linux 5.14 */
};

static char *map_segment(int fd, uint64_t index) {
    long address = sys_call(SYS_mmap, 0, LOG_SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                            index * LOG_SEGMENT_SIZE);
    if (address < 0)
        return NULL;
    /* Keep the log out of core dumps: it holds the variables of other processes. */
    sys_call(SYS_madvise, address, LOG_SEGMENT_SIZE, MADV_DONTDUMP);
    return (char *)address;
}

static void add_name(StrBuffer *buffer, uint64_t nonce) {
    str_add(buffer, "afid-");
    str_add_number(buffer, nonce, 16);
}

/* Programs close descriptors that they do not know, so the log is opened anew for each mapping.
 * The holder's process id may have been reused: the name is checked before anything is opened. */
static char *map_through_holder(const LogAddress *address, uint64_t index) {
    ProcPath path = proc_fd_path(address->holder, address->fd);
    char expected[48];
    StrBuffer buffer = str_buffer(expected, sizeof expected);
    str_add(&buffer, "/memfd:");
    add_name(&buffer, address->nonce);
    char target[64];
    sys_readlink(AT_FDCWD, path.text, target, sizeof target);
    int fd = str_after(target, expected) ? sys_open(AT_FDCWD, path.text, O_RDWR) : -1;
    if (fd < 0)
        return NULL;
    char *segment = map_segment(fd, index);
    sys_close(fd);
    return segment;
}

static void adopt_header(EventLog *log, char *segment) {
    log->segments[0] = segment;
    log->header = (LogHeader *)segment;
}

int eventlog_create(EventLog *log, uint64_t nonce) {
    struct rlimit file_size = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &file_size);
    uint64_t capacity = (uint64_t)LOG_SEGMENT_SIZE * LOG_SEGMENTS;
    if (file_size.rlim_max < capacity)
        capacity = file_size.rlim_max / LOG_SEGMENT_SIZE * LOG_SEGMENT_SIZE;
    if (capacity == 0)
        return -EFBIG;

    char name[32];
    StrBuffer buffer = str_buffer(name, sizeof name);
    add_name(&buffer, nonce);
    int fd = (int)sys_call(SYS_memfd_create, name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return fd;
    const struct rlimit lifted = {file_size.rlim_max, file_size.rlim_max};
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, &lifted);
    long result = sys_call(SYS_ftruncate, fd, capacity);
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, &file_size);
    char *segment = result == 0 ? map_segment(fd, 0) : NULL;
    if (!segment) {
        sys_close(fd);
        return result < 0 ? (int)result : -ENOMEM;
    }
    sys_call(SYS_fcntl, fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    *log = (EventLog){.address = {.holder = (int)sys_call(SYS_getpid), .fd = fd, .nonce = nonce}};
    adopt_header(log, segment);
    log->header->magic = LOG_MAGIC;
    log->header->capacity = capacity;
    log->header->end = sizeof(LogHeader);
    return 0;
}

void eventlog_destroy(EventLog *log) {
    for (size_t i = 0; i < LOG_SEGMENTS; i++)
        if (log->segments[i])
            sys_call(SYS_munmap, log->segments[i], LOG_SEGMENT_SIZE);
    sys_close(log->address.fd);
    log->header = NULL;
}

bool eventlog_attach(EventLog *log, const LogAddress *address) {
    char *segment = map_through_holder(address, 0);
    if (!segment)
        return false;
    const LogHeader *header = (LogHeader *)segment;
    if (header->magic != LOG_MAGIC || (header->flags & LOG_CLOSED)) {
        sys_call(SYS_munmap, segment, LOG_SEGMENT_SIZE);
        return false;
    }
    log->address = *address;
    adopt_header(log, segment);
    return true;
}

LogEvent *eventlog_event(EventLog *log, EventId id) {
    uint64_t offset = (uint64_t)id * LOG_ALIGNMENT;
    uint64_t index = offset / LOG_SEGMENT_SIZE;
    if (index >= LOG_SEGMENTS || offset >= log->header->capacity)
        return NULL;
    char *segment = log->segments[index];
    if (!segment) {
        char *mapped = map_through_holder(&log->address, index);
        if (!mapped)
            return NULL;
        if (atomic_compare_exchange_strong(&log->segments[index], &segment, mapped))
            segment = mapped;
        else
            sys_call(SYS_munmap, mapped, LOG_SEGMENT_SIZE);
    }
    return (LogEvent *)(segment + offset % LOG_SEGMENT_SIZE);
}

/* Once a log is large, its pages are allocated in batches, which costs less than a page fault for
 * each. */
static void populate(LogEvent *event, uint64_t offset, uint64_t size) {
    uint64_t first = (offset + BATCH_SIZE - 1) / BATCH_SIZE * BATCH_SIZE;
    uint64_t end = (offset + size + BATCH_SIZE - 1) / BATCH_SIZE * BATCH_SIZE;
    if (first < end && offset > sizeof(LogHeader) + 4 * BATCH_SIZE)
        sys_call(SYS_madvise, (char *)event + (first - offset), end - first, POPULATE_WRITE);
}

LogEvent *eventlog_reserve(EventLog *log, size_t length, EventId *id) {
    uint64_t size = (sizeof(LogEvent) + length + LOG_ALIGNMENT - 1) / LOG_ALIGNMENT * LOG_ALIGNMENT;
    while (size <= LOG_SEGMENT_SIZE) {
        uint64_t offset = atomic_fetch_add(&log->header->end, size);
        if (offset >= log->header->capacity || offset % LOG_ALIGNMENT != 0)
            break;
        if (offset % LOG_SEGMENT_SIZE + size > LOG_SEGMENT_SIZE)
            continue;
        LogEvent *event = eventlog_event(log, (EventId)(offset / LOG_ALIGNMENT));
        if (!event)
            break;
        populate(event, offset, size);
        event->size = (uint32_t)size;
        atomic_store_explicit(&event->length, (uint32_t)length, memory_order_relaxed);
        event->process = log->address.process;
        if (id)
            *id = (EventId)(offset / LOG_ALIGNMENT);
        return event;
    }
    eventlog_flag(log, LOG_LOST_EVENTS);
    return NULL;
}

void eventlog_publish(LogEvent *event, EventType type) {
    atomic_store_explicit(&event->type, (uint16_t)type, memory_order_release);
}

LogEvent *eventlog_add(EventLog *log, EventType type, int value, const void *bytes, size_t length) {
    LogEvent *event = eventlog_reserve(log, length, NULL);
    if (!event)
        return NULL;
    event->value = value;
    memcpy(event->data, bytes, length);
    eventlog_publish(event, type);
    return event;
}

LogFileSlot *eventlog_file(EventLog *log, const Stamp *stamp, bool add) {
    uint64_t key = hash_bytes(stamp->device, &stamp->inode, sizeof stamp->inode) | 1;
    /* Neighbouring inodes share a page of the table, which saves page faults. */
    uint64_t start = stamp->inode + stamp->device * 7919;
    uint64_t step = key >> 32 | 1;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        LogFileSlot *slot = &log->header->files[(start + probe * step) % LOG_FILE_SLOTS];
        uint64_t found = slot->key;
        if (found == 0 && !add)
            return NULL;
        if (found == 0 && atomic_compare_exchange_strong(&slot->key, &found, key))
            return slot;
        if (found == key)
            return slot;
    }
    return NULL;
}
