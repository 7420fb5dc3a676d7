#include "overhead/perf/counters.h"
#include "overhead/perf/functions.h"
#include "overhead/profile.h"

#include <link.h>
#include <math.h>

enum {
    DATA_SIZE = 256,
    ROUNDS = 2000,
};

typedef struct {
    struct perf_event_mmap_page head;
    char data[DATA_SIZE];
} FakeRing;

static void test_scaling(void) {
    Counter cycles = {.kind = COUNTER_CYCLES};
    Counter faults = {.kind = COUNTER_PAGE_FAULTS};
    g_assert_cmpfloat(counter_scale(&cycles, (CounterReading){700, 50, 50}), ==, 700);
    g_assert_cmpfloat(counter_scale(&cycles, (CounterReading){700, 200, 50}), ==, 2800);
    CounterReading huge = {UINT64_C(1) << 62, UINT64_C(1) << 42, UINT64_C(1) << 39};
    g_assert_cmpfloat(counter_scale(&cycles, huge), ==, 0x1p65);
    g_assert_true(isnan(counter_scale(&faults, (CounterReading){0, 200, 0})));
    g_assert_true(isnan(counter_scale(&cycles, (CounterReading){0, 200, 200})));
    g_assert_cmpfloat(counter_scale(&faults, (CounterReading){0, 200, 200}), ==, 0);
    g_assert_true(isnan(counter_read(&faults, -1)));
}

static void start_ring(FakeRing *ring, uint64_t position) {
    *ring = (FakeRing){.head = {.data_head = position,
                                .data_tail = position,
                                .data_offset = offsetof(FakeRing, data),
                                .data_size = DATA_SIZE}};
}

static void put_bytes(FakeRing *ring, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        memcpy(&ring->data[ring->head.data_head++ % DATA_SIZE], (const char *)bytes + i, 1);
}

static void put_record(FakeRing *ring, uint32_t type, uint16_t misc, const uint64_t *words,
                       size_t size) {
    struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + size)};
    put_bytes(ring, &header, sizeof header);
    put_bytes(ring, words, size);
}
#define PUT(ring, type, misc, ...)                                                                 \
    put_record(ring, type, misc, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))
#define IDS(first, second) ((uint64_t)(second) << 32 | (first))

static void assert_record(const GArray *records, guint index, RingRecord wanted) {
    const RingRecord *found = &g_array_index(records, RingRecord, index);
    g_assert_cmpint(found->kind, ==, wanted.kind);
    g_assert_true(found->pid == wanted.pid && found->tid == wanted.tid);
    g_assert_true(found->parent == wanted.parent && found->time == wanted.time);
    g_assert_true(found->address == wanted.address && found->size == wanted.size);
    g_assert_cmpuint(found->offset, ==, wanted.offset);
    g_assert_cmpstr(found->path, ==, wanted.path);
}

static void test_records_wrap_around(void) {
    uint64_t path = 0;
    memcpy(&path, "/bin/sh", sizeof path);
    for (uint64_t start = 0; start < 2 * DATA_SIZE; start += sizeof(uint64_t)) {
        FakeRing ring;
        start_ring(&ring, start);
        g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(RingRecord));
        PUT(&ring, PERF_RECORD_SAMPLE, 0, IDS(7, 8), 100, 2, PERF_CONTEXT_USER, 0x4010);
        PUT(&ring, PERF_RECORD_SAMPLE, 0, IDS(7, 8), 101, 0);
        PUT(&ring, PERF_RECORD_MMAP, 0, IDS(7, 8), 0x4000, 0x2000, 0x1000, path, IDS(7, 8), 102);
        PUT(&ring, PERF_RECORD_FORK, 0, IDS(9, 7), IDS(9, 8), 103, IDS(7, 8), 103);
        PUT(&ring, PERF_RECORD_COMM, 0, IDS(9, 9), path, IDS(9, 9), 104);
        ring_drain(&ring.head, records);
        PUT(&ring, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, IDS(9, 9), path, IDS(9, 9), 105);
        PUT(&ring, PERF_RECORD_THROTTLE, 0, 106, 1, 1, IDS(9, 9), 106);
        PUT(&ring, PERF_RECORD_LOST, 0, 1, 42, IDS(9, 9), 107);
        PUT(&ring, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, IDS(9, 9), 108);
        ring_drain(&ring.head, records);
        g_assert_cmpuint(ring.head.data_tail, ==, ring.head.data_head);
        const RingRecord wanted[] = {
            {RING_SAMPLE, 7, 8, .time = 100, .address = 0x4010},
            {RING_SAMPLE, 7, 8, .time = 101},
            {RING_MAPPING, 7, 8, 0, 102, 0x4000, 0x2000, 0x1000, "/bin/sh"},
            {RING_FORK, 9, 9, .parent = 7, .time = 103},
            {RING_EXEC, 9, 9, .time = 105},
            {RING_LOST, 9, 9, .time = 107, .size = 42},
            {RING_SWITCH_OUT, 9, 9, .time = 108},
        };
        g_assert_cmpuint(records->len, ==, G_N_ELEMENTS(wanted));
        for (guint i = 0; i < records->len; i++)
            assert_record(records, i, wanted[i]);
    }
}

static void test_nonsense_is_passed_over(void) {
    for (int round = 0; round < ROUNDS; round++) {
        FakeRing ring;
        start_ring(&ring, (uint64_t)g_test_rand_int_range(0, DATA_SIZE));
        uint64_t words[8];
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            words[i] = IDS(g_test_rand_int() | 0x01010101U, g_test_rand_int() | 0x01010101U);
        put_record(&ring, (uint32_t)g_test_rand_int_range(0, PERF_RECORD_MAX), 0, words,
                   (size_t)g_test_rand_int_range(0, sizeof words));
        PUT(&ring, PERF_RECORD_SWITCH, 0, IDS(1, 2), 3);
        struct perf_event_header broken = {PERF_RECORD_SAMPLE, 0, round % 2 ? 0 : DATA_SIZE};
        put_bytes(&ring, &broken, sizeof broken);
        g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(RingRecord));
        ring_drain(&ring.head, records);
        g_assert_cmpuint(records->len, >, 0);
        assert_record(records, records->len - 1, (RingRecord){RING_SWITCH_IN, 1, 2, .time = 3});
        g_assert_cmpint(g_array_index(records, RingRecord, 0).kind, !=, RING_MAPPING);
        g_assert_cmpuint(ring.head.data_tail, ==, ring.head.data_head);
    }
}

static RingRecord mapping(uint32_t pid, uint64_t address, const char *path) {
    return (RingRecord){RING_MAPPING,       pid,           pid,
                        .address = address, .size = 0x100, .path = g_intern_string(path)};
}

static void test_costs_are_split(void) {
    const RingRecord records[] = {
        {RING_EXEC, 1, 1, .time = 0},
        {RING_SAMPLE, 1, 1, .address = 0x9999}, /* the wrapper is being loaded */
        mapping(1, 0x1000, "/no/wrapper"),
        {RING_FORK, 2, 2, .parent = 1},
        {RING_SWITCH_OUT, 1, 1, .time = 100},
        {RING_SWITCH_IN, 2, 2, .time = 150},
        {RING_SAMPLE, 2, 2, .address = 0x1010}, /* still the wrapper */
        {RING_EXEC, 2, 2, .time = 170},
        mapping(2, 0x1000, "/no/program"),
        mapping(2, 0x2000, "/no/preload"),
        {RING_FORK, 2, 3, .parent = 2},
        {RING_SWITCH_IN, 2, 3, .time = 200},
        {RING_EXIT, 2, 3, .time = 500}, /* a thread, which the mappings outlive */
        {RING_SAMPLE, 2, 2, .address = 0x1010},
        {RING_SAMPLE, 2, 2, .address = 0x2000},
        {RING_SAMPLE, 2, 2, .address = 0x20ff},
        {RING_SAMPLE, 2, 2, .address = 0x2100},
        mapping(2, 0x2000, "/no/other"),
        {RING_SAMPLE, 2, 2, .address = 0x2010},
        {RING_EXIT, 2, 2, .time = 1170},
        {RING_SWITCH_IN, 1, 1, .time = 1200},
        {RING_LOST, .size = 5},
        {RING_EXIT, 1, 1, .time = 9000},
    };
    g_autoptr(Profile) profile = profile_new("/no/preload", (const char *[]){"/no/wrapper", NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        profile_add(profile, &records[i]);
    TimeSplit split = profile_split(profile, 10);
    g_autoptr(GArray) spots = split.spots;
    g_assert_cmpmem(split.samples, sizeof split.samples, ((uint64_t[]){3, 2, 2}),
                    sizeof split.samples);
    g_assert_cmpmem(split.time, sizeof split.time, ((int64_t[]){1280, 20, 120}), sizeof split.time);
    g_assert_cmpuint(split.lost, ==, 5);
    g_assert_cmpuint(spots->len, ==, 3);
    g_assert_cmpstr(g_array_index(spots, HotSpot, 0).file, ==, "/no/preload");
}

/* Turns an address in this program into its offset in the file. */
static int find_offset(struct dl_phdr_info *program, size_t size, void *place) {
    (void)size;
    uint64_t address = *(uint64_t *)place - program->dlpi_addr;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            *(uint64_t *)place = address - segment->p_vaddr + segment->p_offset;
    }
    return 1;
}

static void test_functions_are_named(void) {
    uint64_t place = (uintptr_t)test_scaling;
    dl_iterate_phdr(find_offset, &place);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    Functions *functions = functions_read(self);
    g_assert_cmpstr(functions_find(functions, place), ==, "test_scaling");
    g_assert_cmpstr(functions_find(functions, place + 5), ==, "test_scaling");
    g_assert_cmpstr(functions_find(functions, place - 1), !=, "test_scaling");
    g_assert_null(functions_find(functions, 0));
    g_assert_null(functions_find(functions, UINT32_MAX));
    functions_free(functions);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/perf/scaling", test_scaling);
    g_test_add_func("/perf/records-wrap-around", test_records_wrap_around);
    g_test_add_func("/perf/nonsense-is-passed-over", test_nonsense_is_passed_over);
    g_test_add_func("/perf/costs-are-split", test_costs_are_split);
    g_test_add_func("/perf/functions-are-named", test_functions_are_named);
    return g_test_run();
}
