#include "overhead/perf/counters.h"

#include "base/sys.h"
#include "run/machine.h"

#include <math.h>

enum {
    SPIN_NS = 2 * NS_PER_MS,
    SPIN_STEPS = 10000, /* between looks at the clock */
};

/* How much of an event is counted where perf may watch only user mode. */
typedef enum {
    USER_MODE_SEES_ALL,
    USER_MODE_SEES_PART,
    USER_MODE_SEES_NOTHING, /* the counter opens, but reads 0 */
} UserModeShare;

static const struct {
    uint32_t type;
    uint32_t config;
    UserModeShare user_mode;
} events[] = {
    [COUNTER_TASK_CLOCK] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, USER_MODE_SEES_ALL},
    [COUNTER_PAGE_FAULTS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, USER_MODE_SEES_PART},
    [COUNTER_CONTEXT_SWITCHES] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
                                  USER_MODE_SEES_NOTHING},
    [COUNTER_CYCLES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, USER_MODE_SEES_PART},
    [COUNTER_INSTRUCTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, USER_MODE_SEES_PART},
    [COUNTER_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, USER_MODE_SEES_PART},
    [COUNTER_BRANCH_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES,
                               USER_MODE_SEES_PART},
};

struct perf_event_attr counter_attributes(const Counter *counter) {
    return (struct perf_event_attr){
        .type = events[counter->kind].type,
        .size = sizeof(struct perf_event_attr),
        .config = events[counter->kind].config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = !counter->sees_kernel,
        .exclude_hv = !counter->sees_kernel,
    };
}

int counter_open(const struct perf_event_attr *attributes, int pid, int cpu) {
    return (int)sys_call(SYS_perf_event_open, attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int try_to_open(const Counter *counter) {
    struct perf_event_attr attributes = counter_attributes(counter);
    g_auto(Fd) fd = counter_open(&attributes, 0, -1);
    return fd < 0 ? -fd : 0;
}

Counter counter_probe(CounterKind kind) {
    Counter counter = {.kind = kind, .sees_kernel = true};
    counter.obstacle = try_to_open(&counter);
    if (counter_is_denied(&counter) && events[kind].user_mode != USER_MODE_SEES_NOTHING) {
        counter.sees_kernel = false;
        counter.obstacle = try_to_open(&counter);
    }
    return counter;
}

bool counter_is_hardware(const Counter *counter) {
    return events[counter->kind].type == PERF_TYPE_HARDWARE;
}

bool counter_is_denied(const Counter *counter) {
    return counter->obstacle == EACCES || counter->obstacle == EPERM;
}

bool counter_is_partial(const Counter *counter) {
    return !counter->sees_kernel && events[counter->kind].user_mode == USER_MODE_SEES_PART;
}

char *counter_explain(const Counter *counter) {
    bool is_absent = counter->obstacle == ENOENT || counter->obstacle == EOPNOTSUPP;
    if (is_absent && counter_is_hardware(counter))
        return g_strdup("this machine has no PMU that counts it");
    return g_strdup_printf("perf_event_open: %s", g_strerror(counter->obstacle));
}

double counter_scale(const Counter *counter, CounterReading reading) {
    /* Some hypervisors offer a PMU that never counts. Every program causes some of these events. */
    if (reading.running == 0 || (reading.count == 0 && counter_is_hardware(counter)))
        return NAN;
    double stretch = (double)reading.enabled / (double)reading.running;
    return (double)reading.count * MAX(stretch, 1);
}

static CounterReading take_reading(int fd) {
    CounterReading reading;
    return fd >= 0 && read(fd, &reading, sizeof reading) == sizeof reading ? reading
                                                                           : (CounterReading){0};
}

double counter_read(const Counter *counter, int fd) {
    return counter_scale(counter, take_reading(fd));
}

double counter_rate(const Counter *counter) {
    struct perf_event_attr attributes = counter_attributes(counter);
    attributes.disabled = attributes.enable_on_exec = 0;
    g_auto(Fd) fd = counter_open(&attributes, 0, -1);
    for (int64_t end = clock_now(CLOCK_THREAD_CPUTIME_ID) + SPIN_NS;
         clock_now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int step = 0; step < SPIN_STEPS; step++)
            continue;
    CounterReading reading = take_reading(fd);
    return counter_scale(counter, reading) / (double)reading.enabled;
}

const char *counter_remedy(const Counter *counter) {
    if (!counter_is_denied(counter))
        return "use a machine, or a virtual one, that has a PMU";
    return machine_is_container() ? "start the container with --cap-add PERFMON"
                                  : "sysctl kernel.perf_event_paranoid=2";
}
