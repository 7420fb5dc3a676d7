#include "sys_guard.h"

#include "base/stamp.h"
#include "base/sys.h"
#include "find_symbol.h"

#include <pthread.h>
#include <sys/auxv.h>

enum {
    KNOWN_DESCRIPTORS = 64,
    MAX_SPINS = 1 << 30, /* about half a second */
    CLOCK_KIND_BITS = 3, /* in the id of a thread's processor clock */
};

_Atomic int own_filter_count;
static _Atomic int calls_under_way;

/* The answers that were cached just before the first filter. */
static struct {
    int pid;
    int64_t time; /* CLOCK_MONOTONIC */
    int (*read_vdso_clock)(clockid_t, struct timespec *);
    struct stat descriptors[KNOWN_DESCRIPTORS]; /* a mode of 0: unknown */
} known;

static bool is_known(long fd) {
    return fd >= 0 && fd < KNOWN_DESCRIPTORS && known.descriptors[fd].st_mode != 0;
}

/* The coarse clocks never enter the kernel, nor read the cycle counter, which strict mode forbids.
 */
static long read_coarse_clock(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return SYS_WITHHELD;
    if (known.read_vdso_clock)
        known.read_vdso_clock(
            clock == CLOCK_REALTIME ? CLOCK_REALTIME_COARSE : CLOCK_MONOTONIC_COARSE, time);
    if (clock == CLOCK_MONOTONIC && timespec_to_ns(*time) < known.time)
        *time = timespec_from_ns(known.time);
    return 0;
}

static long answer_from_memory(long number, long first, void *second) {
    if (number == SYS_getpid)
        return known.pid;
    if (number == SYS_clock_gettime)
        return read_coarse_clock((clockid_t)first, second);
    if (number != SYS_fstat || !is_known(first))
        return SYS_WITHHELD;
    *(struct stat *)second = known.descriptors[first];
    return 0;
}

long sys_guarded_call6(long number, long a, long b, long c, long d, long e, long f) {
    calls_under_way++;
    long result = own_filter_is_installed() ? answer_from_memory(number, a, (void *)b)
                                            : sys_call6(number, a, b, c, d, e, f);
    calls_under_way--;
    return result;
}

/* getpid may be forbidden. But libc knows the new thread's id, which is that of the process, and
 * encodes it in the id of the thread's clock. */
void sys_guard_forked(void) {
    clockid_t clock = 0;
    calls_under_way = 0;
    if (own_filter_is_installed() && pthread_getcpuclockid(pthread_self(), &clock) == 0)
        known.pid = ~(clock >> CLOCK_KIND_BITS);
}

void sys_guard_note_descriptor(int original, int copy) {
    if (own_filter_is_installed() && copy >= 0 && copy < KNOWN_DESCRIPTORS)
        known.descriptors[copy] =
            is_known(original) ? known.descriptors[original] : (struct stat){0};
}

void sys_guard_cache_answers(void) {
    known.pid = (int)sys_call(SYS_getpid);
    struct timespec now = {0};
    sys_call(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    known.time = timespec_to_ns(now);
    known.read_vdso_clock = getauxval(AT_SYSINFO_EHDR) ? find_libc_symbol("clock_gettime") : NULL;
    for (int fd = 0; fd < KNOWN_DESCRIPTORS; fd++) {
        struct stat file;
        sys_fstat(fd, &file);
        known.descriptors[fd] = file;
    }
}

void sys_guard_raise(bool waits_for_others) {
    own_filter_count++;
    /* Another thread may have passed the guard a moment ago. The wait is limited, because a signal
     * handler can jump out of a call, which then never ends. */
    for (int spins = 0; waits_for_others && calls_under_way > 0 && spins < MAX_SPINS; spins++) {
    }
}

void sys_guard_lower(void) {
    own_filter_count--;
}
