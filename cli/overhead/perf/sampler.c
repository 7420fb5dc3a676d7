#include "overhead/perf/sampler.h"

#include <sys/epoll.h>
#include <sys/mman.h>

#define MAX_RATE_FILE "/proc/sys/kernel/perf_event_max_sample_rate"

enum {
    RING_SIZE = 256 << 10, /* half of what any user may lock for each CPU */
    /* A record that is older than this is sure to be in its ring, so no earlier one can follow. */
    SETTLED_NS = 10 * NS_PER_MS,
};

typedef struct {
    int fd;
    struct perf_event_mmap_page *start;
    size_t size;
} MappedRing;

struct Sampler {
    GArray *rings;
    int poller;
    GArray *pending; /* records that an earlier one from another ring may still overtake */
    SamplerVisit *visit;
    void *context;
};

static struct perf_event_attr attributes_of(const SamplingPlan *plan) {
    struct perf_event_attr attributes = counter_attributes(&plan->counter);
    attributes.sample_period = plan->period;
    ring_choose_format(&attributes);
    return attributes;
}

static int64_t shortest_interval(void) {
    g_autofree char *text = NULL;
    int64_t rate =
        g_file_get_contents(MAX_RATE_FILE, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
    return rate > 0 ? 2 * NS_PER_S / rate : 0;
}

/* A fixed period, since the kernel's own search for a frequency starts anew in each process. */
static bool try_plan(CounterKind kind, SamplingPlan *plan) {
    plan->counter = counter_probe(kind);
    if (plan->counter.obstacle)
        return false;
    double period = counter_rate(&plan->counter) * (double)plan->interval;
    plan->period = period >= 1 ? (uint64_t)period : 0;
    struct perf_event_attr attributes = attributes_of(plan);
    g_auto(Fd) fd = plan->period ? counter_open(&attributes, 0, -1) : -EOPNOTSUPP;
    plan->counter.obstacle = fd < 0 ? -fd : 0;
    return fd >= 0;
}

bool sampler_plan(int64_t interval, SamplingPlan *plan, GError **error) {
    int64_t shortest = shortest_interval();
    plan->interval = MAX(interval, shortest);
    if (try_plan(COUNTER_CYCLES, plan) || try_plan(COUNTER_TASK_CLOCK, plan))
        return true;
    g_autofree char *cause = counter_explain(&plan->counter);
    return FAIL(error, "%s", cause);
}

static void clear_ring(gpointer data) {
    MappedRing *ring = data;
    munmap(ring->start, ring->size);
    close(ring->fd);
}

/* The user's other rings may have taken most of the memory that can be locked. */
static bool map_ring(MappedRing *ring) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t data = MAX(RING_SIZE, page); data >= page; data /= 2) {
        ring->size = page + data;
        ring->start = mmap(NULL, ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
        if (ring->start != MAP_FAILED)
            return true;
    }
    return false;
}

static bool add_ring(Sampler *sampler, const SamplingPlan *plan, int pid, int cpu, GError **error) {
    struct perf_event_attr attributes = attributes_of(plan);
    g_auto(Fd) fd = counter_open(&attributes, pid, cpu);
    if (fd == -ENODEV)
        return true; /* the CPU is offline */
    if (fd < 0)
        return FAIL(error, "perf_event_open: %s", g_strerror(-fd));
    MappedRing ring = {.fd = fd};
    /* The kernel wakes us when a ring is half full. Edge triggering reports its hang-up once. */
    struct epoll_event wanted = {.events = EPOLLIN | EPOLLET};
    if (!map_ring(&ring))
        return FAIL_ERRNO(error, "cannot map a ring buffer (see kernel.perf_event_mlock_kb)");
    ring.fd = g_steal_fd(&fd);
    g_array_append_val(sampler->rings, ring);
    return epoll_ctl(sampler->poller, EPOLL_CTL_ADD, ring.fd, &wanted) == 0 ||
           FAIL_ERRNO(error, "cannot watch a ring buffer");
}

Sampler *sampler_new(const SamplingPlan *plan, int pid, SamplerVisit *visit, void *context,
                     GError **error) {
    g_autoptr(Sampler) sampler = g_new(Sampler, 1);
    *sampler = (Sampler){.rings = g_array_new(FALSE, FALSE, sizeof(MappedRing)),
                         .poller = epoll_create1(EPOLL_CLOEXEC),
                         .pending = g_array_new(FALSE, FALSE, sizeof(RingRecord)),
                         .visit = visit,
                         .context = context};
    g_array_set_clear_func(sampler->rings, clear_ring);
    for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++)
        if (!add_ring(sampler, plan, pid, cpu, error))
            return NULL;
    return g_steal_pointer(&sampler);
}

int sampler_descriptor(const Sampler *sampler) {
    return sampler->poller;
}

static int compare_times(gconstpointer a, gconstpointer b) {
    int64_t left = ((const RingRecord *)a)->time;
    int64_t right = ((const RingRecord *)b)->time;
    return (left > right) - (left < right);
}

static void visit_until(Sampler *sampler, int64_t until) {
    GArray *pending = sampler->pending;
    for (guint i = 0; i < sampler->rings->len; i++)
        ring_drain(g_array_index(sampler->rings, MappedRing, i).start, pending);
    g_array_sort(pending, compare_times);
    guint done = 0;
    for (; done < pending->len && g_array_index(pending, RingRecord, done).time <= until; done++)
        sampler->visit(&g_array_index(pending, RingRecord, done), sampler->context);
    if (done > 0)
        g_array_remove_range(pending, 0, done);
}

void sampler_collect(Sampler *sampler) {
    for (struct epoll_event event; epoll_wait(sampler->poller, &event, 1, 0) > 0;)
        continue;
    visit_until(sampler, clock_now(CLOCK_MONOTONIC) - SETTLED_NS);
}

void sampler_free(Sampler *sampler) {
    visit_until(sampler, INT64_MAX);
    g_array_unref(sampler->rings);
    g_array_unref(sampler->pending);
    fd_clear(&sampler->poller);
    g_free(sampler);
}
